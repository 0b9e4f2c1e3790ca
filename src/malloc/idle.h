/* Runs of an area's pages, and their idle bits: for pages.c and prepare.c. */
#ifndef SNUG_IDLE_H
#define SNUG_IDLE_H

#include "arena.h"

static inline uint32_t page_down(uint32_t offset) {
  return offset >> os_page_shift;
}

static inline uint32_t page_up(uint32_t offset) {
  return page_down(offset + (uint32_t)os_page() - 1);
}

static inline char *page_at(struct area *area, uint32_t page) {
  return (char *)area + ((size_t)page << os_page_shift);
}

static inline size_t run_bytes(struct run run) {
  return (size_t)(run.end - run.first) << os_page_shift;
}

/* The bits of word `at` that belong to a run that is not empty. */
static inline uint64_t run_bits(struct run run, uint32_t at) {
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
static inline uint32_t find_last(const struct area *area, struct run run, bool idle) {
  for (uint32_t at = (run.end + 63) / 64; run.first < run.end && at-- > run.first / 64;) {
    uint64_t bits = run_bits(run, at) & (idle ? area->idle[at] : ~area->idle[at]);
    if (bits)
      return at * 64 + 64 - (uint32_t)__builtin_clzll(bits);
  }
  return run.first;
}

/* The pages that a block has to itself, whether it is used or free. */
static inline struct run inner_pages(uint32_t block, uint32_t next) {
  return (struct run){page_up(block + LINK_BYTES), page_down(next - 2 * TAG_BYTES)};
}

#endif
