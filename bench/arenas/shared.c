/* Usage: bench_shared TRACE. Races an attached heap and, if it was built in, Boost.Interprocess's
 * default allocator, in shared memory and under one robust mutex that nobody else holds.
 * Utilization is the peak payload over the smallest buffer in which the trace completes. */
#include "../race.h"
#include "boost_adapter.h"

#include "trace/memlib.h"
#include "trace/read.h"
#include "trace/region_allocator.h"
#include "trace/sizing.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SIZE_STEP = 16, SIZE_PROBES = 8 };

static struct {
  pthread_mutex_t *mutex;
  char *buffer;
  size_t size; /* of the next heap */
} shared;

void shared_lock(G_GNUC_UNUSED void *context) {
  pthread_mutex_lock(shared.mutex);
}

void shared_unlock(G_GNUC_UNUSED void *context) {
  pthread_mutex_unlock(shared.mutex);
}

static void *map_shared(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    err(EXIT_FAILURE, "cannot map shared memory");
  return memory;
}

static void open_shared(size_t size) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(shared.mutex = map_shared(sizeof(pthread_mutex_t)), &kind);
  shared.buffer = map_shared(size);
}

static void *start_attached(const void *config) {
  static snug_heap *heap;
  snug_heap_detach(heap);
  bool is_made = snug_heap_init(shared.buffer, shared.size, config);
  return heap = is_made ? snug_heap_attach(shared.buffer, shared.size, config) : NULL;
}

static allocator attached_allocator(snug_heap_config *config) {
  allocator subject = region_allocator(config);
  subject.start = start_attached;
  config->grow = NULL;
  config->lock = shared_lock;
  config->unlock = shared_unlock;
  return subject;
}

static void *start_boost(G_GNUC_UNUSED const void *settings) {
  return boost_start(shared.buffer, shared.size);
}

static void run_boost(void *heap, const trace *source, void **blocks);

static const allocator boost = {.start = start_boost,
                                .malloc = boost_malloc,
                                .free = boost_free,
                                .realloc = boost_realloc,
                                .run = run_boost};

static void run_boost(void *heap, const trace *source, void **blocks) {
  allocator_run(&boost, heap, source, blocks);
}

struct attempt {
  const trace *source;
  const allocator *subject;
  void **blocks;
};

static bool completes(void *context, uint64_t size) {
  const struct attempt *attempt = context;
  shared.size = size;
  return allocator_completes(attempt->subject, attempt->source, attempt->blocks);
}

static double utilization(const trace *source, const allocator *subject) {
  g_autofree void **blocks = g_new(void *, source->slot_count);
  struct attempt attempt = {source, subject, blocks};
  sizing_problem problem = {completes,      &attempt,  source->peak_bytes,
                            memlib_limit(), SIZE_STEP, SIZE_PROBES};
  uint64_t smallest = sizing_search(&problem).smallest;
  if (!smallest)
    errx(EXIT_FAILURE, "%s does not complete in %zu bytes", source->path, memlib_limit());
  return (double)source->peak_bytes / (double)smallest;
}

int main(int argc, char **argv) {
  g_autoptr(trace) source = race_open(argc, argv);
  open_shared(memlib_limit());
  snug_heap_config usual = {0}, close = {.alignment = 8};
  allocator attached = attached_allocator(&usual), packed = attached_allocator(&close);
  racer racers[3] = {{"snug", &attached, utilization(source, &attached)},
                     {"snug, aligned to 8", &packed, utilization(source, &packed)}};
  size_t count = 2;
  if (boost_start)
    racers[count++] = (racer){"Boost.Interprocess", &boost, utilization(source, &boost)};
  shared.size = memlib_limit();
  race_run(source, racers, count);
  return EXIT_SUCCESS;
}
