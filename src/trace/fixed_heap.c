#include "fixed_heap.h"

#include "fault.h"
#include "memlib.h"

#include "io/message.h"

#include <inttypes.h>

enum {
  /* The probes on each side of the answer share this much work, counted in blocks visited: more
   * finds rarer surprises, and takes longer. */
  PROBE_WORK = 200000000,
  /* A replay that may visit more blocks than this is slow: more keeps the lists in the table for
   * longer traces, and makes the user wait for them. */
  SLOW_REPLAY_WORK = 100000000,
  /* The work of a call that walks no list. */
  CALL_WORK = 50,
  MIN_PROBES = 12,
  MAX_PROBES = 2048,
  /* A list that is too slow for MIN_PROBES gets fewer. The sizes that it is tried at are then this
   * fraction of the peak apart. */
  COARSE_PROBES = 2,
  COARSE_FRACTION = 128,
};

/* A heap in the first `size` bytes of memlib. */
typedef struct fixed_heap {
  const trace *source;
  const heap_build *build;
  snug_heap_config config;
  size_t extra; /* bytes that the heap needs here, and does not on the target */
  allocator subject;
  uint64_t size;
  void **blocks;
} fixed_heap;

static void *start_fixed(const void *settings) {
  const fixed_heap *self = settings;
  size_t size = self->size + self->extra;
  return self->build->init(mem_sbrk((intptr_t)size), size, &self->config);
}

static bool completes(void *context, uint64_t size) {
  fixed_heap *self = context;
  self->size = size;
  mem_reset_brk();
  return allocator_completes(&self->subject, self->source, self->blocks);
}

/* Replays at `size` with every check. */
static bool verify(fixed_heap *self, uint64_t size, const char *name) {
  self->size = size;
  replay_fault fault = replay_verify(self->source, &self->subject, self->config.alignment);
  if (fault.kind == REPLAY_OK)
    return true;
  g_autofree char *text = fault_text(self->source, &fault);
  note("%s failed in %" PRIu64 " bytes: %s", name, size, text);
  return false;
}

static sizing_problem plan_search(fixed_heap *heap, bool is_linear) {
  const trace *source = heap->source;
  size_t alignment = heap->config.alignment;
  size_t call_work = is_linear ? source->slot_count : MIN(source->slot_count, CALL_WORK);
  size_t probes = PROBE_WORK / source->op_count / call_work;
  bool is_coarse = is_linear && probes < MIN_PROBES;
  return (sizing_problem){
      .completes = completes,
      .context = heap,
      .too_small = source->peak_bytes,
      .limit = MIN(memlib_limit(), heap->build->largest_buffer) - heap->extra,
      .step = alignment * (is_coarse ? 1 + source->peak_bytes / COARSE_FRACTION / alignment : 1),
      .probes = is_coarse ? COARSE_PROBES : (unsigned)CLAMP(probes, MIN_PROBES, MAX_PROBES),
  };
}

bool fixed_heap_is_slow(const trace *source, const strategy_choice *choice) {
  return choice->cost != SEARCH_FEW &&
         (uint64_t)source->op_count * source->slot_count > SLOW_REPLAY_WORK;
}

/* The same strategy, as that build has it. */
static const snug_strategy *strategy_in(const heap_build *build, const char *name) {
  const named_strategy *each = build->strategies;
  while (strcmp(each->name, name) != 0)
    each++;
  return each->strategy;
}

sizing fixed_heap_size(const trace *source, const strategy_choice *choice,
                       const heap_target *target) {
  const heap_build *build = target->build;
  g_autofree void **blocks = g_new(void *, source->slot_count);
  fixed_heap heap = {.source = source, .build = build, .config = choice->config, .blocks = blocks};
  heap.config.strategy = strategy_in(build, choice->name);
  heap.config.alignment = target->alignment;
  heap.extra = target->pointer_size == 4 ? build->wide_pointer_cost(&heap.config) : 0;
  heap.subject = build->calls(&heap.config);
  heap.config.grow = NULL;
  heap.subject.start = start_fixed;
  heap.subject.settings = &heap;

  sizing_problem problem = plan_search(&heap, choice->cost == SEARCH_ALL);
  sizing found = sizing_search(&problem);
  found.is_exact &= problem.step == target->alignment;
  if (!found.smallest)
    note("%s does not complete in %" PRIu64 " bytes", choice->name, problem.limit + heap.extra);
  return found.smallest && verify(&heap, found.smallest, choice->name) ? found : (sizing){0};
}
