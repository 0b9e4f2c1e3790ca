#include "pages.h"

#include "idle.h"

/* A smaller hole is not worth a system call, unless the allowance demands it. */
#define MIN_HOLE (16 * KIB)

void pages_forget(struct area *area, uint32_t start, uint32_t end) {
  set_idle(area, (struct run){page_down(start), page_up((uint32_t)at_most(end, AREA_BYTES))},
           false);
}

void pages_lend(struct area *area, uint32_t start, uint32_t end) {
  set_idle(area, (struct run){page_up(start), page_down(end)}, true);
}

void pages_take(struct area *area, uint32_t block, uint32_t next, struct cut *cut) {
  if (cut->zeroed) {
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

/* Gives back the pages of the slab map, around a purged run, that are all zeros. */
static void purge_slab_map(struct area *area, struct run run) {
  size_t entries = os_page() / sizeof *area->slab_map, frames = os_page() / FRAME;
  for (size_t at = run.first * frames / entries * entries; at < run.end * frames; at += entries) {
    uint32_t *page = &area->slab_map[at];
    if (!*page && !memcmp(page, page + 1, os_page() - sizeof *page))
      os_purge(page, os_page());
  }
}

static void purge_within(struct area *area, struct run rest, size_t bytes, size_t least,
                         struct purged *total) {
  while (total->returned < bytes && area->idle_pages) {
    rest.end = find_last(area, rest, true);
    struct run run = {find_last(area, rest, false), rest.end};
    if (run.first == run.end)
      break;
    bool is_short = run_bytes(run) < least;
    if (run_bytes(run) > bytes - total->returned && !is_short)
      run.first = run.end - page_up((uint32_t)(bytes - total->returned));
    rest.end = run.first;
    if (is_short)
      continue;
    if (!os_purge(page_at(area, run.first), run_bytes(run))) {
      total->refused += run_bytes(run);
      continue;
    }
    set_idle(area, run, false);
    total->returned += run_bytes(run);
    if (run_bytes(run) >= MIB)
      purge_slab_map(area, run);
  }
}

void pages_purge(struct area *area, size_t bytes, enum purge what, struct purged *total) {
  struct run spared = what == PURGE_HOLES ? area->prepared : (struct run){0, 0};
  struct run above = {spared.end, page_down(area->segment.end)}, below = {0, spared.first};
  size_t least = what == PURGE_HOLES ? MIN_HOLE : 0;
  purge_within(area, above, bytes, least, total);
  purge_within(area, below, bytes, least, total);
}
