#include "sizing.h"

enum {
  /* Failures are looked for up to this fraction above the smallest size. A wider range spreads
   * the same probes thinner. */
  WATCHED_FRACTION = 4,
  /* The margin is this fraction: more survives more change in the program, and wastes memory. */
  MARGIN_FRACTION = 10,
  /* The suggestion is rounded up to this many significant bits. */
  ROUND_BITS = 6,
};

/* Below, a size is a count of steps. */

static bool completes(const sizing_problem *problem, uint64_t size) {
  return size <= problem->limit / problem->step &&
         problem->completes(problem->context, size * problem->step);
}

/* A size that completes where the one below it does not; 0 if even the limit fails. */
static uint64_t find_edge(const sizing_problem *problem, uint64_t fails) {
  uint64_t limit = problem->limit / problem->step, works = fails;
  for (uint64_t stride = 1 + fails / WATCHED_FRACTION; works == fails; stride *= 2) {
    if (fails >= limit)
      return 0;
    works = stride < limit - fails ? fails + stride : limit;
    if (!completes(problem, works))
      fails = works;
  }
  while (works - fails > 1) {
    uint64_t middle = fails + (works - fails) / 2;
    *(completes(problem, middle) ? &works : &fails) = middle;
  }
  return works;
}

/* The distance of probe `k` from the edge, for k from 1 to `probes`, which is at most `range`.
 * Probes are densest near the edge, where surprises are likeliest. */
static uint64_t distance(uint64_t k, uint64_t probes, uint64_t range) {
  return k + (range - probes) * k / probes * k / probes;
}

/* The size furthest from `edge`, within `range` in `direction`, whose outcome is `wanted`; or 0. */
static uint64_t probe(const sizing_problem *problem, uint64_t edge, uint64_t range, int direction,
                      bool wanted) {
  uint64_t probes = range < problem->probes ? range : problem->probes;
  for (uint64_t k = probes; k > 0; k--) {
    uint64_t size = edge + (uint64_t)direction * distance(k, probes, range);
    if (size <= problem->limit / problem->step && completes(problem, size) == wanted)
      return size;
  }
  return 0;
}

static uint64_t round_up(uint64_t size) {
  uint64_t unit = 1;
  while (size / unit >> ROUND_BITS)
    unit *= 2;
  return (size + unit - 1) / unit * unit;
}

sizing sizing_search(const sizing_problem *problem) {
  uint64_t step = problem->step, too_small = problem->too_small / step;
  uint64_t edge = find_edge(problem, too_small);
  if (!edge)
    return (sizing){0};
  uint64_t untried = edge - too_small - 1;
  uint64_t lower = probe(problem, edge, untried, -1, true);
  uint64_t smallest = lower ? lower : edge;
  uint64_t failure = probe(problem, edge, edge / WATCHED_FRACTION, +1, false);
  if (!failure && lower)
    failure = edge - 1;

  uint64_t suggested = failure ? failure : smallest;
  for (;;) {
    suggested = round_up(suggested + suggested / MARGIN_FRACTION + 1);
    if (suggested > problem->limit / step)
      suggested = 0;
    if (!suggested || completes(problem, suggested))
      break;
    failure = failure > suggested ? failure : suggested;
  }
  return (sizing){.smallest = smallest * step,
                  .is_exact = untried <= problem->probes,
                  .last_failure = failure * step,
                  .suggested = suggested * step};
}
