#include "investigate.h"

#include "evidence.h"
#include "listing.h"
#include "shrink.h"
#include "trace/script.h"

/* Takes the trace, and makes it the reproducer if the mode shows a fault on it. */
static bool adopt(finding *self, mode_kind kind, trace *candidate) {
  check_mode mode = self->mode;
  mode.kind = kind;
  trial *run = mode_examine(mode, candidate);
  bool fails = trial_has_fault(run);
  trial *old_run = fails ? self->failure : run;
  trace *old_trace = fails ? self->reproducer : candidate;
  if (fails) {
    self->mode = mode;
    self->failure = run;
    self->reproducer = candidate;
  }
  g_clear_pointer(&old_run, trial_free);
  g_clear_pointer(&old_trace, trace_free);
  return fails;
}

static trace *copy(const trace *source, const lab_rules *rules) {
  g_autoptr(GArray) script = script_of(source, source->op_count);
  return script_trace(script, source->path, rules);
}

static char *describe_discovery(const trial *failure) {
  const trace *source = failure->source;
  if (failure->outcome.op == JOB_INIT || failure->step_count == source->op_count ||
      !g_file_test(source->path, G_FILE_TEST_EXISTS))
    return g_strdup(source->path);
  return g_strdup_printf("%s, at line %u", source->path, source->origins[failure->step_count].line);
}

/* It takes a long trace to fill a heap. This finds a lower limit at which a short one shows the
 * same waste: the size of the heap when it first grew although half of it was one gap with room. */
static uint64_t lower_limit(const trial *failure) {
  enum { LEAST_LIMIT = 16 << 10, MAX_OPS = 2000 };
  for (size_t op = 1; op < MIN(failure->step_count, MAX_OPS); op++) {
    uint64_t size = failure->steps[op - 1].heap_size;
    if (size < LEAST_LIMIT || failure->steps[op].heap_size == size)
      continue;
    layout_span gap = layout_gap_for(failure, op, size);
    if (2 * (uint64_t)(gap.end - gap.start) >= size)
      return size;
  }
  return failure->request.heap_limit;
}

/* The probes cannot follow blocks that fill a large heap, so this scales them down with its limit.
 */
static void scale_down(finding *self) {
  enum { DIVISOR = 64 };
  g_autoptr(GArray) script = script_of(self->reproducer, self->reproducer->op_count);
  for (unsigned i = 0; i < script->len; i++) {
    uint32_t *size = &g_array_index(script, script_call, i).size;
    *size -= *size / DIVISOR * (DIVISOR - 1);
  }
  check_mode small = self->mode;
  small.kind = MODE_PROBED;
  small.heap_limit /= DIVISOR;
  g_autoptr(trace) scaled = script_trace(script, self->reproducer->path, small.subject->rules);
  g_autoptr(trial) run = mode_examine(small, scaled);
  if (!layout_unused_gap(run).end)
    return;
  self->mode.heap_limit = small.heap_limit;
  adopt(self, MODE_PROBED, g_steal_pointer(&scaled));
}

/* A second run also finds the first one's bytes in the heap. If a single run depends on memory that
 * it never wrote, that explains the fault better than any variable does. */
static void try_single_run(finding *self) {
  bool ran_twice = self->mode.runs_twice;
  self->mode.runs_twice = false;
  if (!adopt(self, MODE_UNWRITTEN, copy(self->reproducer, self->mode.subject->rules)))
    self->mode.runs_twice = ran_twice;
}

finding *investigate(check_mode mode, const trial *failure, double seconds) {
  bool shrinks = seconds > 0;
  finding *self = g_new0(finding, 1);
  self->mode = mode;
  self->mode.heap_limit = failure->request.heap_limit;
  self->passes = spectrum_new();
  self->bits = mode.subject->bits;
  self->discovery = describe_discovery(failure);
  const lab_rules *rules = mode.subject->rules;
  g_autoptr(trial) smaller = NULL;
  if (shrinks && failure->step_count > LISTING_MAX_OPS && layout_unused_gap(failure).end) {
    mode.heap_limit = lower_limit(failure);
    smaller = mode_examine(mode, failure->source);
    failure = layout_unused_gap(smaller).end ? smaller : failure;
    self->mode.heap_limit = failure->request.heap_limit;
  }
  if (!(shrinks && adopt(self, mode.kind, shrink(mode, failure, seconds, self->passes))) &&
      !adopt(self, mode.kind, copy(failure->source, rules))) {
    finding_free(self);
    return NULL;
  }
  /* A short trace is within the probes' reach, and they may see the fault sooner. */
  mode_kind probed = mode.runs_twice ? MODE_RESTARTED : MODE_PROBED;
  if (mode.kind == MODE_OPTIMIZED && adopt(self, probed, copy(self->reproducer, rules)) && shrinks)
    adopt(self, probed, shrink(self->mode, self->failure, seconds / 2, self->passes));
  if (self->mode.kind == MODE_OPTIMIZED && shrinks && layout_unused_gap(self->failure).end)
    scale_down(self);
  if (self->failure->outcome.round > 1)
    try_single_run(self);
  evidence_gather(self, failure);
  return self;
}
