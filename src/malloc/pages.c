#include "pages.h"

#include "arena.h"
#include "settings.h"

#define HUGE_PAGE (2 * MIB)

#ifndef X_SHARE
#define X_SHARE 16
#endif
/* Pages are brought in ahead by up to 1/16 of the arena's size at a time: fewer
 * faults, for memory that is resident early. From 32 MiB on, that is a huge page. */
enum { PREPARE_SHARE = X_SHARE };

/* Page numbers from `first` up to `end`. */
struct run {
  uint32_t first, end;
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
  size_t step = at_most(area->arena->used / PREPARE_SHARE, HUGE_PAGE);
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

void pages_prepare(struct area *area, uint32_t free, uint32_t free_end) {
  struct run run = run_to_prepare(area, free);
  run.end = (uint32_t)at_most(run.end, inner_pages(free, free_end).end);
  if (run.first >= run.end)
    return;
  /* Huge pages are on only for this moment, so the kernel never fills a hole
   * that was purged in order to make one. */
  char *start = page_at(area, run.first);
  bool huge = run_bytes(run) == HUGE_PAGE && settings.huge_pages;
  if (huge) {
    os_allow_huge_pages(start, HUGE_PAGE, true);
    *(volatile char *)start = 0;
    os_allow_huge_pages(start, HUGE_PAGE, false);
  }
  os_populate(start, run_bytes(run));
  set_idle(area, run, true);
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

size_t pages_purge(struct area *area, size_t pages) {
  size_t purged = 0;
  struct run rest = {0, page_down(area->segment.end)};
  while (purged < pages && area->idle_pages && (rest.end = find_last(area, rest, true))) {
    struct run run = {find_last(area, rest, false), rest.end};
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
