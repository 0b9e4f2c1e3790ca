/* The shadow model under every strategy, with no libc: for Cortex-M0 and WebAssembly. */
#include "heap/model.h"

#ifdef __wasm__
enum { PAGE = 65536 };

/* All that the heap needs of a libc. With -mbulk-memory, each is one instruction. */
void *memcpy(void *to, const void *from, size_t size) {
  return __builtin_memcpy(to, from, size);
}

void *memmove(void *to, const void *from, size_t size) {
  return __builtin_memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
  return __builtin_memset(to, byte, size);
}

/* Hands out the memory in which the module grows, which comes in whole pages. */
static void *grow(void *context, size_t bytes) {
  static size_t end;
  size_t size = __builtin_wasm_memory_size(0) * PAGE;
  (void)context;
  end = end ? end : size;
  if (bytes > size - end &&
      __builtin_wasm_memory_grow(0, (bytes - (size - end) + PAGE - 1) / PAGE) == SIZE_MAX)
    return NULL;
  end += bytes;
  return (void *)(end - bytes);
}

static bool grows_with_the_module(void) {
  static const snug_heap_config config = {.grow = grow};
  snug_heap *heap = snug_heap_init(NULL, 0, &config);
  for (size_t size = 1; size < 100 * PAGE; size *= 3)
    if (!snug_heap_calloc(heap, 1, size))
      return false;
  return !snug_heap_check(heap).invariant;
}
#endif

/* Returns 0, or one more than the seed that failed. */
int run_model(void);
int run_model(void) {
  int seed = 0;
  for (; seed < 2 * RIG_STRATEGIES * RIG_SOURCES; seed++) {
    snug_heap_config config = {.strategy = rig_strategies[seed % RIG_STRATEGIES].strategy};
    config.settings = config.strategy ? (unsigned)seed % RIG_SETTINGS : 0;
    if (!rig_open(config, (enum rig_source)(seed % RIG_SOURCES), 1 << 17, (size_t)seed) ||
        model_run_seeded((uint32_t)seed, 2000))
      return seed + 1;
  }
#ifdef __wasm__
  if (!grows_with_the_module())
    return seed + 1;
#endif
  return 0;
}

#if __STDC_HOSTED__
int main(void) {
  return run_model();
}
#endif
