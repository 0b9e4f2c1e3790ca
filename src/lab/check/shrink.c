#include "shrink.h"

#include "layout.h"
#include "trace/script.h"

enum {
  SMALLEST_TRIED_SIZE = 8,
  /* What a block's tags and padding usually add to its size. */
  USUAL_OVERHEAD = 16,
};

typedef struct shrinker {
  check_mode mode;
  const trial *original;
  bool had_room; /* the original ran out of heap with room to spare */
  double deadline;
  spectrum *passes;
  GArray *script;  /* the shortest that is known to fail */
  GArray *offsets; /* of int64_t: what its calls returned, as far as they did */
  bool has_changed;
} shrinker;

static bool has_time(const shrinker *self) {
  return mode_work_seconds() < self->deadline;
}

static GArray *up_to_fault(const trial *failure) {
  bool is_in_init = failure->outcome.op == JOB_INIT;
  size_t count = failure->step_count + !failure->outcome.in_checker;
  /* The whole trace is kept for these two faults. Its later operations leave the state that the
   * second round trips on, or show what the read changed. */
  if (failure->outcome.round > 1 || failure->outcome.verdict == VERDICT_UNWRITTEN_READ)
    count = failure->source->op_count;
  else if (is_in_init)
    count = 1;
  return script_of(failure->source, MIN(count, failure->source->op_count));
}

static bool is_acceptable(const shrinker *self, const trial *run) {
  const trial *original = self->original;
  /* With the short timeout, a slow call can be mistaken for a loop. */
  if (!trial_has_fault(run) ||
      (run->outcome.verdict == VERDICT_HUNG && original->outcome.verdict != VERDICT_HUNG))
    return false;
  /* Any heap runs out if enough is asked of it. A shorter trace that runs out shows the same fault
   * only if it too had room left, or asks for no more than the original. */
  if (!run->outcome.has_run_out)
    return true;
  return self->had_room ? layout_unused_gap(run).end != 0
                        : original->outcome.has_run_out &&
                              run->source->peak_bytes <= original->source->peak_bytes;
}

static void keep(shrinker *self, const trial *failure) {
  g_clear_pointer(&self->script, g_array_unref);
  self->script = up_to_fault(failure);
  g_array_set_size(self->offsets, 0);
  for (size_t i = 0; i < failure->step_count; i++)
    g_array_append_val(self->offsets, failure->steps[i].offset);
  self->has_changed = true;
}

/* Takes the candidate, and keeps it if it fails. */
static bool try_script(shrinker *self, GArray *candidate) {
  g_autoptr(trace) source = script_trace(candidate, "", self->mode.subject->rules);
  g_array_unref(candidate);
  if (source->op_count == 0 || !has_time(self))
    return false;
  g_autoptr(trial) run = mode_examine(self->mode, source);
  spectrum_add(self->passes, run);
  if (!is_acceptable(self, run))
    return false;
  keep(self, run);
  return true;
}

static script_call *call_at(GArray *script, unsigned index) {
  return &g_array_index(script, script_call, index);
}

static void remove_runs(shrinker *self, unsigned length) {
  for (unsigned start = 0; start < self->script->len && has_time(self);) {
    GArray *candidate = g_array_copy(self->script);
    g_array_remove_range(candidate, start, MIN(length, candidate->len - start));
    if (!try_script(self, candidate))
      start += length;
  }
}

/* In a long trace, the cause is most often near the fault. */
static void keep_last_calls(shrinker *self) {
  for (unsigned kept = 2; kept < self->script->len / 2; kept *= 2) {
    GArray *candidate = g_array_copy(self->script);
    try_script(self, g_array_remove_range(candidate, 0, candidate->len - kept));
  }
}

/* The heap bytes that a call's block takes: the distance to the next call's block if that lies
 * right after it, or else an estimate. */
static uint32_t room_of(const shrinker *self, unsigned index) {
  const int64_t *offsets = (const int64_t *)self->offsets->data;
  uint32_t size = call_at(self->script, index)->size;
  int64_t stride = index + 1 < self->offsets->len ? offsets[index + 1] - offsets[index] : 0;
  return stride >= size && stride <= size + 4 * USUAL_OVERHEAD ? (uint32_t)stride
                                                               : size + USUAL_OVERHEAD;
}

/* Tries to replace two allocations in a row by one of their joint size. That works where they only
 * serve to move later blocks to a certain address. */
static void join_blocks(shrinker *self) {
  for (unsigned i = 1; i < self->script->len && has_time(self); i++) {
    const script_call *second = call_at(self->script, i), *first = second - 1;
    if (first->kind != TRACE_MALLOC || second->kind != TRACE_MALLOC ||
        (uint64_t)first->size + second->size > TRACE_MAX_SIZE / 2)
      continue;
    GArray *candidate = g_array_copy(self->script);
    call_at(candidate, i - 1)->size = room_of(self, i - 1) + second->size;
    if (try_script(self, g_array_remove_index(candidate, i)))
      i--;
  }
}

static bool try_size(shrinker *self, unsigned index, uint32_t size) {
  if (index >= self->script->len || size >= call_at(self->script, index)->size)
    return false;
  GArray *candidate = g_array_copy(self->script);
  call_at(candidate, index)->size = size;
  return try_script(self, candidate);
}

static void simplify_sizes(shrinker *self) {
  for (unsigned i = 0; i < self->script->len && has_time(self); i++) {
    if (try_size(self, i, SMALLEST_TRIED_SIZE))
      continue;
    uint32_t size = 1u << (g_bit_storage(call_at(self->script, i)->size - 1) - 1);
    while (size > SMALLEST_TRIED_SIZE && try_size(self, i, size))
      size /= 2;
  }
}

trace *shrink(check_mode mode, const trial *failure, double seconds, spectrum *passes) {
  mode.has_short_timeout = true;
  mode.heap_limit = failure->request.heap_limit;
  shrinker self = {.mode = mode,
                   .original = failure,
                   .had_room = layout_unused_gap(failure).end != 0,
                   .deadline = mode_work_seconds() + seconds,
                   .passes = passes,
                   .offsets = g_array_new(FALSE, FALSE, sizeof(int64_t))};
  keep(&self, failure);
  keep_last_calls(&self);
  do {
    self.has_changed = false;
    for (unsigned length = self.script->len / 2; length > 0;
         length = MIN(length, self.script->len) / 2)
      remove_runs(&self, length);
    join_blocks(&self);
    /* It takes large blocks to fill a heap. */
    if (!failure->outcome.has_run_out)
      simplify_sizes(&self);
  } while (self.has_changed && has_time(&self));
  trace *result = script_trace(self.script, "the short trace", mode.subject->rules);
  g_array_unref(self.script);
  g_array_unref(self.offsets);
  return result;
}
