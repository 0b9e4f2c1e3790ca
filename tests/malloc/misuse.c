/* Commits the fault that its argument names, on whichever malloc it runs, and then goes on
 * allocating. With no argument, lists the faults. It prints the address that it misuses. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALL = 48, MEDIUM = 4000, LARGE = 100000, HUGE = 300 << 20, MANY = 2000 };

static size_t size;
static char *volatile block, *volatile below, *volatile above;
static void *others[MANY];

static void *announced(void *pointer) {
  printf("%p\n", pointer);
  return pointer;
}

static void twice(void) {
  free(announced(block));
  free(block);
}

static void twice_around_another(void) {
  free(announced(block));
  free(above);
  free(block);
}

static void twice_around_many(void) {
  free(announced(block));
  for (size_t each = 0; each < MANY; each++)
    free(others[each]);
  free(block);
}

static pthread_barrier_t turn;

static void *free_and_sleep(void *unused) {
  pthread_barrier_wait(&turn);
  free(block);
  pthread_barrier_wait(&turn);
  pause();
  return unused;
}

static void twice_in_two_threads(void) {
  pthread_t thread;
  pthread_barrier_init(&turn, NULL, 2);
  pthread_create(&thread, NULL, free_and_sleep, NULL);
  free(announced(block));
  for (int each = 0; each < 2; each++)
    pthread_barrier_wait(&turn);
}

static void resize_freed(void) {
  free(announced(block));
  block = realloc(block, size + 1);
}

static void misaligned(void) {
  free(announced(block + 1));
}

static void inside(void) {
  free(announced(block + 16));
}

static void on_stack(void) {
  _Alignas(16) char local[64] = "";
  free(announced(local + 32));
}

static void in_static(void) {
  static _Alignas(16) char data[64];
  free(announced(data + 32));
}

static void from_mmap(void) {
  char *pages = mmap(NULL, 2 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  free(announced(pages + (1 << 16)));
}

static void underflow(void) {
  memset(block - 8, 'A', 8);
  free(announced(block));
}

static void overflow(void) {
  memset(block + size, 'A', 32);
  free(block);
  free(above);
}

static void write_to_freed(void) {
  free(block);
  memset(block, 'A', 8);
}

static void erase_and_free_again(void) {
  free(block);
  memset(block, 0, 16);
  free(block);
}

static const struct fault {
  const char *name;
  void (*commit)(void);
  size_t size;
} faults[] = {
    {"Double free, 48 B", twice, SMALL},
    {"Double free, 4 kB", twice, MEDIUM},
    {"Double free, 100 kB", twice, LARGE},
    {"Double free, 300 MiB", twice, HUGE},
    {"Double free around another free, 48 B", twice_around_another, SMALL},
    {"Double free around another free, 100 kB", twice_around_another, LARGE},
    {"Double free around 2,000 frees, 48 B", twice_around_many, SMALL},
    {"Double free around 2,000 frees, 4 kB", twice_around_many, MEDIUM},
    {"Double free from another thread, 48 B", twice_in_two_threads, SMALL},
    {"Double free from another thread, 4 kB", twice_in_two_threads, MEDIUM},
    {"Realloc of a freed block, 48 B", resize_freed, SMALL},
    {"Realloc of a freed block, 4 kB", resize_freed, MEDIUM},
    {"Free of a misaligned pointer, 48 B", misaligned, SMALL},
    {"Free of a misaligned pointer, 4 kB", misaligned, MEDIUM},
    {"Free inside a block, 48 B", inside, SMALL},
    {"Free inside a block, 4 kB", inside, MEDIUM},
    {"Free inside a block, 300 MiB", inside, HUGE},
    {"Free of a local variable", on_stack, SMALL},
    {"Free of a static variable", in_static, SMALL},
    {"Free of a pointer from mmap", from_mmap, SMALL},
    {"Write before a block, 4 kB", underflow, MEDIUM},
    {"Write past a block, 4 kB", overflow, MEDIUM},
    {"Write past a block, 100 kB", overflow, LARGE},
    {"Write to a freed block, 100 kB", write_to_freed, LARGE},
    {"Write past a block, 48 B", overflow, SMALL},
    {"Write to a freed block, 48 B", write_to_freed, SMALL},
    {"Double free after zeroing the freed block, 48 B", erase_and_free_again, SMALL},
};

static char *filled(void) {
  return memset(malloc(size), 'x', size < MEDIUM ? size : MEDIUM);
}

/* The block lies between two live ones, in a heap that has been in use. */
static void commit(const struct fault *fault) {
  size = fault->size;
  for (size_t each = 0; each < MANY && size <= MEDIUM; each++)
    others[each] = filled();
  below = filled();
  block = filled();
  above = filled();
  filled();
  fault->commit();
  for (int each = 0; each < 3; each++)
    filled();
}

int main(int count, char **arguments) {
  setvbuf(stdout, NULL, _IONBF, 0);
  for (size_t each = 0; each < sizeof faults / sizeof *faults; each++) {
    if (count == 1)
      puts(faults[each].name);
    else if (!strcmp(arguments[1], faults[each].name))
      commit(&faults[each]);
  }
  return 0;
}
