#include "fixed_heap.h"

#include "fault.h"
#include "memlib.h"
#include "region_allocator.h"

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
  snug_heap_config config;
  allocator subject;
  uint64_t size;
  void **blocks;
} fixed_heap;

static void *start_fixed(const void *settings) {
  const fixed_heap *self = settings;
  return snug_heap_init(mem_sbrk((intptr_t)self->size), self->size, &self->config);
}

static bool completes(void *context, uint64_t size) {
  fixed_heap *self = context;
  self->size = size;
  mem_reset_brk();
  void *heap = start_fixed(self);
  memset(self->blocks, 0, self->source->slot_count * sizeof *self->blocks);
  for (size_t i = 0; heap && i < self->source->op_count; i++) {
    trace_op op = self->source->ops[i];
    void **slot = &self->blocks[op.slot];
    *slot = allocator_call(&self->subject, heap, op, slot);
    if (!*slot && op.slot && op.kind != TRACE_FREE && (op.size || op.kind != TRACE_REALLOC))
      return false;
  }
  return heap != NULL;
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
      .limit = memlib_limit(),
      .step = alignment * (is_coarse ? 1 + source->peak_bytes / COARSE_FRACTION / alignment : 1),
      .probes = is_coarse ? COARSE_PROBES : (unsigned)CLAMP(probes, MIN_PROBES, MAX_PROBES),
  };
}

bool fixed_heap_is_slow(const trace *source, const strategy_choice *choice) {
  return choice->cost != SEARCH_FEW &&
         (uint64_t)source->op_count * source->slot_count > SLOW_REPLAY_WORK;
}

sizing fixed_heap_size(const trace *source, const strategy_choice *choice, size_t alignment) {
  g_autofree void **blocks = g_new(void *, source->slot_count);
  fixed_heap heap = {.source = source, .config = choice->config, .blocks = blocks};
  heap.config.alignment = alignment;
  heap.subject = region_allocator(&heap.config);
  heap.config.grow = NULL;
  heap.subject.start = start_fixed;
  heap.subject.settings = &heap;

  sizing_problem problem = plan_search(&heap, choice->cost == SEARCH_ALL);
  sizing found = sizing_search(&problem);
  found.is_exact &= problem.step == alignment;
  if (!found.smallest)
    note("%s does not complete in %zu bytes", choice->name, memlib_limit());
  return found.smallest && verify(&heap, found.smallest, choice->name) ? found : (sizing){0};
}
