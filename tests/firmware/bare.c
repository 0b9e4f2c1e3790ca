/* The shadow model under every strategy. It needs no libc, and on RISC-V and WebAssembly has none.
 */
#include "heap/model.h"

#if !__STDC_HOSTED__
/* All that the heap needs of a libc. */
void *memmove(void *to, const void *from, size_t size) {
  for (size_t done = 0; done < size; done++) {
    size_t at = (uintptr_t)to < (uintptr_t)from ? done : size - 1 - done;
    ((char *)to)[at] = ((const char *)from)[at];
  }
  return to;
}

void *memcpy(void *to, const void *from, size_t size) {
  return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
  while (size)
    ((char *)to)[--size] = (char)byte;
  return to;
}
#endif

/* Returns 0, or one more than the seed that failed. */
int run_model(void);
int run_model(void) {
  int seed = 0;
  for (; seed < 2 * RIG_STRATEGIES * RIG_SOURCES; seed++) {
    snug_heap_config config = {.strategy = rig_strategies[seed % RIG_STRATEGIES].strategy};
    config.settings = config.strategy ? (unsigned)seed % RIG_SETTINGS : 0;
    config.alignment = seed % 2 ? 4 : 0;
    if (!rig_open(config, (enum rig_source)(seed % RIG_SOURCES), 1 << 17, (size_t)seed) ||
        model_run_seeded((uint32_t)seed, 400))
      return seed + 1;
  }
  return 0;
}

#if __STDC_HOSTED__
int main(void) {
  return run_model();
}
#elif defined(__riscv)
/* Under qemu-user, which takes Linux's system call for exit. */
void _start(void) {
  __asm__ volatile("mv a0, %0; li a7, 93; ecall" : : "r"(run_model()) : "a0", "a7");
}
#endif
