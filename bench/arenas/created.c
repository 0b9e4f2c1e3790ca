/* Usage: bench_created TRACE. Races a created heap, a region heap and, if it is installed, one of
 * mimalloc's first-class heaps. Making and dropping a heap is on the clock; the region heap's
 * memory is in place before. Utilization is the peak payload over the most that RSS rose, in a
 * replay that fills every block. */
#include "../race.h"

#include "trace/read.h"
#include "trace/region_allocator.h"

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <snug/os.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* RSS is read this often, and at the peak payload. A created heap's never falls, so what is missed
 * in between favours only mimalloc. */
enum { READINGS = 200 };

static void *start_created(G_GNUC_UNUSED const void *settings) {
  static snug_heap *heap;
  snug_heap_destroy(heap);
  return heap = snug_heap_create(NULL);
}

/* mimalloc is opened at run time, so that it does not also become this program's malloc. */
static struct {
  void *(*create)(void);
  void (*destroy)(void *heap);
  void *(*malloc)(void *heap, size_t size);
  void (*free)(void *pointer);
  void *(*realloc)(void *heap, void *pointer, size_t size);
} mi;

static bool open_mimalloc(void) {
  void *library = dlopen("libmimalloc.so", RTLD_NOW | RTLD_LOCAL);
  return library && (mi.create = dlsym(library, "mi_heap_new")) &&
         (mi.destroy = dlsym(library, "mi_heap_destroy")) &&
         (mi.malloc = dlsym(library, "mi_heap_malloc")) && (mi.free = dlsym(library, "mi_free")) &&
         (mi.realloc = dlsym(library, "mi_heap_realloc"));
}

static void *start_mimalloc(G_GNUC_UNUSED const void *settings) {
  static void *heap;
  if (heap)
    mi.destroy(heap);
  return heap = mi.create();
}

static void *malloc_mimalloc(void *heap, size_t size) {
  return mi.malloc(heap, size);
}

static void free_mimalloc(G_GNUC_UNUSED void *heap, void *pointer) {
  mi.free(pointer);
}

static void *realloc_mimalloc(void *heap, void *pointer, size_t size) {
  return mi.realloc(heap, pointer, size);
}

static void run_mimalloc(void *heap, const trace *source, void **blocks);

static const allocator mimalloc = {.start = start_mimalloc,
                                   .malloc = malloc_mimalloc,
                                   .free = free_mimalloc,
                                   .realloc = realloc_mimalloc,
                                   .run = run_mimalloc};

static void run_mimalloc(void *heap, const trace *source, void **blocks) {
  allocator_run(&mimalloc, heap, source, blocks);
}

/* The process's anonymous memory. This file counts pages, where /proc/self/status estimates. */
static size_t resident_bytes(void) {
  char text[2048] = "";
  int file = open("/proc/self/smaps_rollup", O_RDONLY);
  const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, "\nAnonymous:") : NULL;
  if (!line)
    err(EXIT_FAILURE, "cannot read /proc/self/smaps_rollup");
  close(file);
  return 1024 * strtoul(strchr(line, ':') + 1, NULL, 10);
}

/* The allocator has served one small heap before, so what it needs once a process is left out. */
static size_t peak_rise(const trace *source, const allocator *subject) {
  g_autofree void **blocks = g_new(void *, source->slot_count);
  explicit_bzero(blocks, source->slot_count * sizeof *blocks);
  subject->malloc(subject->start(subject->settings), 1);
  size_t before = resident_bytes(), peak = before;
  void *heap = subject->start(subject->settings);
  for (size_t at = 0; at < source->op_count; at++) {
    trace_op op = source->ops[at];
    void *block = blocks[op.slot] = allocator_call(subject, heap, op, &blocks[op.slot]);
    if (block)
      memset(block, 1, op.size);
    if (at == source->peak_op ||
        (source->op_count - 1 - at) % (source->op_count / READINGS + 1) == 0) {
      size_t now = resident_bytes();
      peak = MAX(peak, now);
    }
  }
  return peak - before + (size_t)getpagesize(); /* the small heap's page is used again */
}

/* Each allocator gets a process in which it has no pages yet. */
static double utilization(const trace *source, const allocator *subject) {
  size_t *rise =
      mmap(NULL, sizeof *rise, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t child = rise == MAP_FAILED ? -1 : fork();
  if (child == 0) {
    *rise = peak_rise(source, subject);
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status)
    errx(EXIT_FAILURE, "cannot measure the memory for %s", source->path);
  return (double)source->peak_bytes / (double)*rise;
}

int main(int argc, char **argv) {
  g_autoptr(trace) source = race_open(argc, argv);
  snug_heap_config config = {0};
  allocator region = region_allocator(&config), created = region;
  created.start = start_created;
  racer racers[3] = {{"snug, created", &created, utilization(source, &created)},
                     {"snug, region", &region, 0}};
  size_t count = 2;
  if (open_mimalloc())
    racers[count++] = (racer){"mimalloc", &mimalloc, utilization(source, &mimalloc)};
  race_run(source, racers, count);
  return EXIT_SUCCESS;
}
