#include "habits.h"

#include "lab/check/cases.h"
#include "lab/check/mode.h"
#include "lab/check/tags.h"
#include "trace/script.h"

enum { TINY_REQUESTS = 5, SMALL_REQUESTS = 400 };

static void watch_neighbours(habits *self, solution *subject) {
  g_autoptr(trace) source = cases_training(subject->rules);
  g_autoptr(trial) run = mode_journal((check_mode){.subject = subject}, source);
  if (run->outcome.verdict != VERDICT_PASSED)
    return;
  int64_t moved = run->steps[source->op_count - 1].offset;
  int64_t below = run->steps[1].offset, above = run->steps[3].offset;
  self->copies_always =
      !subject->lacks_realloc && (moved < MIN(below, above) || moved > MAX(below, above));
  tag_format format = tags_learn(run);
  self->has_used_footers = format.has_footer[true];
  self->has_lists = format.has_lists;
}

static int64_t least_of(int64_t least, int64_t value) {
  return value && (!least || value < least) ? value : least;
}

static void watch_growth(habits *self, solution *subject) {
  g_autoptr(GArray) script = script_new();
  for (uint32_t id = 0; id < TINY_REQUESTS + SMALL_REQUESTS; id++)
    script_add(script, TRACE_MALLOC, id, id < TINY_REQUESTS ? 1 : HABITS_SMALL_REQUEST);
  g_autoptr(trace) source = script_trace(script, "", subject->rules);
  g_autoptr(trial) run =
      mode_examine((check_mode){.kind = MODE_OPTIMIZED, .subject = subject}, source);
  for (size_t op = 1; op < run->step_count; op++) {
    const job_step *step = &run->steps[op];
    if (op < TINY_REQUESTS)
      self->least_block = least_of(self->least_block, ABS(step->offset - step[-1].offset));
    else
      self->growth_step =
          least_of(self->growth_step, (int64_t)(step->heap_size - step[-1].heap_size));
  }
}

habits habits_of(solution *subject) {
  habits self = {0};
  watch_neighbours(&self, subject);
  watch_growth(&self, subject);
  return self;
}
