#include "pages.h"

#include "arena.h"
#include "settings.h"

#define HUGE_PAGE (2 * MIB)

#ifndef X_HUGE
#define X_HUGE 16
#endif
#ifndef X_SLOW
#define X_SLOW 1000000
#endif
/* Pages are brought in ahead of need, for fewer faults and a little memory that is
 * resident early: 1/64 of the arena at a time, up to a limit, and then a huge page. */
#define HUGE_ARENA (X_HUGE * MIB)
#define MAX_SMALL_STEP (128 * KIB)
enum {
  PREPARE_SHARE = 64,
  SLOW_HUGE_PAGE_NS = X_SLOW, /* more than 512 faults cost on any machine of today */
  MAX_HUGE_PAUSE = 63
};

static uint32_t page_down(uint32_t offset) {
  return offset >> os_page_shift;
}

static uint32_t page_up(uint32_t offset) {
  return page_down(offset + (uint32_t)os_page() - 1);
}

static char *page_at(struct area *area, uint32_t page) {
  return (char *)area + ((size_t)page << os_page_shift);
}

static size_t run_bytes(struct run run) {
  return (size_t)(run.end - run.first) << os_page_shift;
}

/* The bits of word `at` that belong to a run that is not empty. */
static uint64_t run_bits(struct run run, uint32_t at) {
  uint64_t bits = at == run.first / 64 ? ~(uint64_t)0 << run.first % 64 : ~(uint64_t)0;
  return at == run.end / 64 ? bits & ~(~(uint64_t)0 << run.end % 64) : bits;
}

static SNUG_HOT void set_idle(struct area *area, struct run run, bool idle) {
  for (uint32_t at = run.first / 64; run.first < run.end && at * 64 < run.end; at++) {
    uint64_t changed = run_bits(run, at) & (idle ? ~area->idle[at] : area->idle[at]);
    if (!changed)
      continue;
    size_t count = (size_t)__builtin_popcountll(changed);
    area->idle[at] ^= changed;
    area->idle_pages += idle ? count : 0 - count;
    area->arena->idle += (idle ? count : 0 - count) << os_page_shift;
  }
}

/* The first page of the run that is idle, or that is not; or the run's end. */
static SNUG_HOT uint32_t find_first(const struct area *area, struct run run, bool idle) {
  for (uint32_t at = run.first / 64; run.first < run.end && at * 64 < run.end; at++) {
    uint64_t bits = run_bits(run, at) & (idle ? area->idle[at] : ~area->idle[at]);
    if (bits)
      return at * 64 + lowest_bit(bits);
  }
  return run.end;
}

/* Just past the last such page; or the run's first. */
static uint32_t find_last(const struct area *area, struct run run, bool idle) {
  for (uint32_t at = (run.end + 63) / 64; run.first < run.end && at-- > run.first / 64;) {
    uint64_t bits = run_bits(run, at) & (idle ? area->idle[at] : ~area->idle[at]);
    if (bits)
      return at * 64 + 64 - (uint32_t)__builtin_clzll(bits);
  }
  return run.first;
}

/* The pages that a block has to itself, whether it is used or free. */
static struct run inner_pages(uint32_t block, uint32_t next) {
  return (struct run){page_up(block + LINK_BYTES), page_down(next - 2 * TAG_BYTES)};
}

void pages_forget(struct area *area, uint32_t start, uint32_t end) {
  set_idle(area, (struct run){page_down(start), page_up((uint32_t)at_most(end, AREA_BYTES))},
           false);
}

void pages_lend(struct area *area, uint32_t start, uint32_t end) {
  set_idle(area, (struct run){page_up(start), page_down(end)}, true);
}

void pages_take(struct area *area, uint32_t block, uint32_t next, struct cut *cut) {
  if (cut->size > DENSE_BLOCK) {
    struct run dirty = inner_pages(block, next);
    dirty.first = find_first(area, dirty, true);
    cut->dirty = page_at(area, dirty.first);
    cut->dirty_end = page_at(area, find_last(area, dirty, true));
  }
  pages_forget(area, block - 2 * TAG_BYTES, next + LINK_BYTES);
}

void pages_give(struct area *area, uint32_t block, uint32_t next, uint32_t free,
                uint32_t free_end) {
  struct run run = inner_pages(free, free_end);
  run.first = (uint32_t)at_least(run.first, page_down(block - 2 * TAG_BYTES));
  run.end = (uint32_t)at_most(run.end, page_up(next + LINK_BYTES));
  set_idle(area, run, true);
}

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

uint32_t pages_wanted(const struct area *area, uint32_t free) {
  return run_to_prepare(area, free).end << os_page_shift;
}

/* A huge page usually costs a tenth of the small ones that it replaces. It can
 * cost several times more, where the kernel must compact memory or a virtual
 * machine must get it from its host. Then small pages are used for a while, and
 * twice as long each time. Huge pages are on only for this moment, so the kernel
 * never fills a purged hole in order to make one. */
static void fault_huge_page(struct arena *arena, char *start) {
  if (arena->huge_pause) {
    arena->huge_pause--;
    return;
  }
  os_allow_huge_pages(start, HUGE_PAGE, true);
  uint64_t before = os_nanoseconds();
  *(volatile char *)start = 0;
  bool slow = os_nanoseconds() - before > SLOW_HUGE_PAGE_NS;
  os_allow_huge_pages(start, HUGE_PAGE, false);
  arena->huge_backoff = slow ? at_most(2 * arena->huge_backoff + 1, MAX_HUGE_PAUSE) : 0;
  arena->huge_pause = arena->huge_backoff;
}

void pages_prepare(struct area *area, uint32_t free, uint32_t free_end) {
  struct run run = run_to_prepare(area, free);
  run.end = (uint32_t)at_most(run.end, inner_pages(free, free_end).end);
  if (run.first >= run.end)
    return;
  if (run_bytes(run) == HUGE_PAGE)
    fault_huge_page(area->arena, page_at(area, run.first));
  os_populate(page_at(area, run.first), run_bytes(run));
  set_idle(area, run, true);
  area->prepared = (struct run){page_down(free), run.end};
}

/* Gives back the pages of the slab map, around a purged run, that are all zeros. */
static void purge_slab_map(struct area *area, struct run run) {
  size_t entries = os_page() / sizeof *area->slab_map, frames = os_page() / FRAME;
  for (size_t at = run.first * frames / entries * entries; at < run.end * frames; at += entries) {
    uint32_t *page = &area->slab_map[at];
    if (!*page && !memcmp(page, page + 1, os_page() - sizeof *page))
      os_purge(page, os_page());
  }
}

static size_t purge_within(struct area *area, struct run rest, size_t pages) {
  size_t purged = 0;
  while (purged < pages && area->idle_pages) {
    rest.end = find_last(area, rest, true);
    struct run run = {find_last(area, rest, false), rest.end};
    if (run.first == run.end)
      break;
    if (run.end - run.first > pages - purged)
      run.first = run.end - (uint32_t)(pages - purged);
    rest.end = run.first;
    if (!os_purge(page_at(area, run.first), run_bytes(run)))
      continue;
    set_idle(area, run, false);
    purged += run.end - run.first;
    if (run_bytes(run) >= MIB)
      purge_slab_map(area, run);
  }
  return purged;
}

size_t pages_purge(struct area *area, size_t pages, enum purge what) {
  struct run spared = what == PURGE_HOLES ? area->prepared : (struct run){0, 0};
  size_t purged = purge_within(area, (struct run){spared.end, page_down(area->segment.end)}, pages);
  return purged + purge_within(area, (struct run){0, spared.first}, pages - purged);
}
