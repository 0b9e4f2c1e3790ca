#include "prepare.h"

#include "idle.h"
#include "pages.h"
#include "settings.h"

#define HUGE_PAGE (2 * MIB)

/* Pages are brought in ahead of need, for fewer faults and a little memory that is
 * resident early: 1/64 of the arena at a time, up to a limit, and then a huge page. */
#define HUGE_ARENA (16 * MIB)
#define MAX_SMALL_STEP (128 * KIB)
enum {
  PREPARE_SHARE = 64,
  SLOW_HUGE_PAGE_NS = 1000000, /* more than 512 faults cost on any machine of today */
  MAX_HUGE_PAUSE = 63,
  SMALL_NS_LIFE = 32, /* in huge pages. More: fewer fresh measurements, and a stale one lasts */
  /* A large block is brought in whole only after the program has filled so many in
   * a row, as told by their last bytes, which are left for it to touch. */
  FILLED_IN_A_ROW = 3,
  PROBE_BYTES = 2 * LARGEST_PAGE
};

/* From the first clean page within one dense block of `free`, to a multiple of
 * the step. Staying that far ahead keeps the engine from touching a huge page's
 * range first, which would leave it with small pages. */
static struct run run_to_prepare(const struct area *area, uint32_t free) {
  size_t used = area->arena->used, step = at_most(used / PREPARE_SHARE, MAX_SMALL_STEP);
  step = used >= HUGE_ARENA && settings.huge_pages ? HUGE_PAGE : step;
  struct run ahead = {page_up(free + LINK_BYTES),
                      page_down((uint32_t)at_most(free + DENSE_BLOCK + 2 * FRAME, AREA_BYTES))};
  uint32_t first = step < DENSE_BLOCK ? ahead.end : find_first(area, ahead, false);
  if (first >= ahead.end)
    return (struct run){0, 0};
  uint32_t pages = 1U << highest_bit(page_down((uint32_t)step) | 1);
  return (struct run){first, (uint32_t)round_up(first + 1, pages)};
}

uint32_t prepare_wanted(const struct area *area, uint32_t free) {
  return run_to_prepare(area, free).end << os_page_shift;
}

/* Huge pages are on only for this moment, so the kernel never fills a purged hole in order to
 * make one. */
static void fault_huge_page(char *start) {
  os_allow_huge_pages(start, HUGE_PAGE, true);
  *(volatile char *)start = 0;
  os_allow_huge_pages(start, HUGE_PAGE, false);
}

/* A huge page usually costs a tenth of the small ones that it replaces. It can
 * cost several times more, where the kernel must compact memory or a virtual
 * machine must get it from its host. Then small pages are used for a while, and
 * twice as long each time, unless they prove as slow. */
static void bring_in_huge(struct arena *arena, char *start) {
  uint64_t before = os_nanoseconds();
  if (!arena->huge_pause)
    fault_huge_page(start);
  os_populate(start, HUGE_PAGE);
  uint64_t spent = os_nanoseconds() - before;
  if (arena->huge_pause) {
    arena->small_ns = spent;
    arena->huge_pause = 2 * spent < arena->huge_ns ? arena->huge_pause - 1 : 0;
    return;
  }
  arena->huge_ns = spent;
  arena->small_ns -= arena->small_ns / SMALL_NS_LIFE;
  bool slow = spent > at_least(SLOW_HUGE_PAGE_NS, 2 * arena->small_ns);
  arena->huge_pause = arena->huge_backoff =
      slow ? at_most(2 * arena->huge_backoff + 1, MAX_HUGE_PAUSE) : 0;
}

static void bring_in(struct area *area, struct run run) {
  if (run_bytes(run) == HUGE_PAGE)
    bring_in_huge(area->arena, page_at(area, run.first));
  else
    os_populate(page_at(area, run.first), run_bytes(run));
}

void prepare_ahead(struct area *area, uint32_t free, uint32_t free_end) {
  struct run run = run_to_prepare(area, free);
  run.end = (uint32_t)at_most(run.end, inner_pages(free, free_end).end);
  if (run.first >= run.end)
    return;
  bring_in(area, run);
  set_idle(area, run, true);
  area->prepared = (struct run){page_down(free), run.end};
}

/* Whether the program has written to all of the pages last left to it as a probe. */
static bool probe_was_filled(const struct arena *arena) {
  return os_resident(arena->probe, PROBE_BYTES) == PROBE_BYTES;
}

void prepare_large(struct area *area, uint32_t block, uint32_t next) {
  struct arena *arena = area->arena;
  struct run inner = inner_pages(block, next);
  uint32_t probe = page_down(PROBE_BYTES), huge = page_down(HUGE_PAGE);
  struct run tail = {inner.end - probe, inner.end};
  if (arena->probe)
    arena->filled = probe_was_filled(arena) ? arena->filled + 1 : 0;
  arena->probe = find_first(area, tail, true) == tail.end ? page_at(area, tail.first) : NULL;
  if (arena->filled < FILLED_IN_A_ROW || !settings.huge_pages)
    return;
  /* Each run of clean pages, cut where a huge page could start. */
  struct run rest = {inner.first, tail.first};
  while ((rest.first = find_first(area, rest, false)) < rest.end) {
    struct run run = {rest.first, (uint32_t)at_most(round_up(rest.first + 1, huge), rest.end)};
    rest.first = run.end = find_first(area, run, true);
    bring_in(area, run);
  }
}
