/* A program to profile and to inspect. Its first argument names what it does. */
#include <snug/malloc.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { LEAK = 60 * 1000 * 1000, CHURN = 40, THREADS = 4 };

/* It is linked with the drop-in in some tests, and has it preloaded in the others. */
#pragma weak snug_malloc_start_profile
#pragma weak snug_malloc_get_stats

static size_t block_size = 100, leak_size = LEAK;
static const char *way = "malloc";
static void *volatile kept;

static APART void *xmalloc(size_t size) {
  void *block = *way == 'c'   ? calloc(1, size)
                : *way == 'a' ? aligned_alloc(64, size)
                : *way == 'r' ? realloc(malloc(size / 2), size)
                              : malloc(size);
  if (!block)
    abort();
  return block;
}

static inline __attribute__((always_inline)) void leak_one(void) {
  kept = xmalloc(block_size); /* the leak */
}

static APART void use_briefly(void) {
  free(xmalloc(block_size));
  kept = NULL;
}

static APART void *serve(void *unused) {
  for (size_t leaked = 0; leaked < leak_size; leaked += block_size) {
    for (int each = 0; each < CHURN; each++)
      use_briefly();
    leak_one();
  }
  return unused;
}

static APART void **fill(size_t count, size_t size) {
  void **blocks = calloc(count, sizeof *blocks);
  for (size_t each = 0; each < count; each++)
    blocks[each] = memset(xmalloc(size), 1, size);
  return blocks;
}

static void drain(void **blocks, size_t count, size_t spared) {
  for (size_t each = 0; each < count; each++)
    if (!spared || each % spared)
      free(blocks[each]);
  free(blocks);
}

/* Prints a line, and waits for one. It does not allocate. */
static void pause_at(const char *line) {
  char answer;
  if (write(STDOUT_FILENO, line, strlen(line)) < 0 || read(STDIN_FILENO, &answer, 1) <= 0)
    _exit(0);
}

static void hold_every_kind(void) {
  for (size_t size = 8; size < 3000000; size += size / 3)
    drain(fill(40, size), 40, 3);
  snug_malloc_stats stats;
  snug_malloc_get_stats(&stats);
  char line[256];
  snprintf(line, sizeof line, "%zu %zu %zu %zu %zu %zu\n", stats.live, stats.cached, stats.idle,
           stats.mapped, stats.direct, stats.classes[2].live);
  pause_at(line);
}

static void hold(const char *what) {
  enum { COUNT = 200000, SIZE = 200 };
  if (!strcmp(what, "live")) {
    kept = fill(COUNT, SIZE);
  } else if (!strcmp(what, "sparse")) {
    drain(fill(COUNT, SIZE), COUNT, 8);
  } else if (!strcmp(what, "mapped")) {
    kept = mmap(NULL, LEAK, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  } else if (!strcmp(what, "refused")) {
    for (int each = 0; each < 3; each++)
      kept = malloc(LEAK);
  } else {
    hold_every_kind();
  }
  pause_at("ready\n");
  serve(NULL);
  pause_at("grown\n");
}

static void run_threads_and_fork(void) {
  pthread_t threads[THREADS];
  leak_size /= THREADS;
  for (int each = 0; each < THREADS; each++)
    pthread_create(&threads[each], NULL, serve, NULL);
  for (int each = 0; each < 20; each++) {
    if (!fork()) {
      kept = fill(10, 100000);
      _exit(0);
    }
    wait(NULL);
    dlclose(dlopen("libm.so.6", RTLD_NOW));
  }
  for (int each = 0; each < THREADS; each++)
    pthread_join(threads[each], NULL);
}

/* Each library in turn, which the loader puts where the one before was. */
static void call_plugins(char **paths) {
  for (; *paths; paths++) {
    void *plugin = dlopen(*paths, RTLD_NOW);
    kept = ((void *(*)(void))dlsym(plugin, "entry"))();
    dlclose(plugin);
  }
}

int main(int argc, char **argv) {
  const char *task = argv[1];
  if (!strcmp(task, "hold")) {
    hold(argv[2]);
  } else if (!strcmp(task, "threads")) {
    run_threads_and_fork();
  } else if (!strcmp(task, "plugins")) {
    call_plugins(argv + 2);
  } else if (!strcmp(task, "phases")) {
    drain(fill(8000, 10000), 8000, 0);
    serve(NULL);
  } else if (!strcmp(task, "start")) {
    drain(fill(1000, block_size), 1000, 0);
    if (snug_malloc_start_profile(0, "/no/such/folder") != EIO ||
        snug_malloc_start_profile(65536, ".") || snug_malloc_start_profile(0, NULL) != EALREADY)
      return 1;
    serve(NULL);
  } else {
    block_size = argc > 2 ? strtoul(argv[2], NULL, 10) : block_size;
    way = argc > 3 ? argv[3] : way;
    leak_size = argc > 4 ? strtoul(argv[4], NULL, 10) : leak_size;
    serve(NULL);
    if (!strcmp(task, "die"))
      raise(SIGKILL);
  }
  return 0;
}
