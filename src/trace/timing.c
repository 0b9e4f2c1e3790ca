#include "timing.h"

#include "memlib.h"

#include <stdlib.h>

enum {
  /* More samples find a quieter moment, and take longer on a short trace. */
  MAX_SAMPLES = 255,
  /* A shorter trace is run several times per sample, so that reading the clock does not count. */
  MIN_OPS_PER_SAMPLE = 2000,
};

double timing_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Returns the seconds per run, or 0 if the allocator does not start. */
static double take_sample(const trace *source, const allocator *subject, void **blocks) {
  size_t runs = subject->stop ? 1 : 1 + MIN_OPS_PER_SAMPLE / (source->op_count + 1);
  void *heap = NULL;
  double start = 0;
  for (size_t run = 0; run < runs; run++) {
    memset(blocks, 0, source->slot_count * sizeof *blocks);
    if (run == 0)
      start = timing_clock(CLOCK_MONOTONIC);
    mem_reset_brk();
    heap = subject->start(subject->settings);
    if (!heap)
      return 0;
    if (subject->run)
      subject->run(heap, source, blocks);
    else
      allocator_run(subject, heap, source, blocks);
  }
  double seconds = timing_clock(CLOCK_MONOTONIC) - start;
  if (subject->stop)
    subject->stop(heap, blocks, source->slot_count);
  return seconds / (double)runs;
}

static int compare_seconds(const void *a, const void *b) {
  double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

timing timing_measure(const trace *source, const allocator *subject, double budget) {
  void **blocks = malloc(source->slot_count * sizeof *blocks);
  if (!blocks)
    return (timing){0};
  double samples[MAX_SAMPLES], deadline = timing_clock(CLOCK_MONOTONIC) + budget;
  size_t count = 0;
  do
    samples[count++] = take_sample(source, subject, blocks);
  while (count < MAX_SAMPLES && timing_clock(CLOCK_MONOTONIC) < deadline);
  free(blocks);
  qsort(samples, count, sizeof *samples, compare_seconds);
  return (timing){.best = samples[0], .median = samples[(count - 1) / 2]};
}
