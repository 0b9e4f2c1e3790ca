/* Bitmaps, which may be interleaved with other data. Each has one writer at a time, and some are
 * read without a lock, so words are loaded and stored whole. Ranges exclude their end. */
#ifndef SNUG_BITMAP_H
#define SNUG_BITMAP_H

#include "base.h"

struct bitmap {
  uint64_t *words;
  size_t stride; /* from one word to the next, in words */
};

/* The word that holds bit `at`, inverted unless `value` is true. */
static SNUG_HOT uint64_t bitmap_word(struct bitmap map, size_t at, bool value) {
  uint64_t bits = __atomic_load_n(&map.words[at / 64 * map.stride], __ATOMIC_RELAXED);
  return value ? bits : ~bits;
}

static SNUG_HOT bool bitmap_get(struct bitmap map, size_t at) {
  return bitmap_word(map, at, true) >> at % 64 & 1;
}

/* The first bit of the next word. */
static SNUG_HOT size_t next_word(size_t at) {
  return (at | 63) + 1;
}

/* The bits of a range that are in the word of its first. */
static SNUG_HOT uint64_t word_mask(size_t first, size_t end) {
  uint64_t bits = ~(uint64_t)0 << first % 64;
  return end < next_word(first) ? bits & ~(~(uint64_t)0 << end % 64) : bits;
}

static SNUG_HOT void bitmap_fill(struct bitmap map, size_t first, size_t end, bool value) {
  for (; first < end; first = next_word(first)) {
    uint64_t bits = bitmap_word(map, first, value) | word_mask(first, end);
    __atomic_store_n(&map.words[first / 64 * map.stride], value ? bits : ~bits, __ATOMIC_RELAXED);
  }
}

/* The first bit of the range that has this value, or the range's end. */
static SNUG_HOT size_t bitmap_find(struct bitmap map, size_t first, size_t end, bool value) {
  for (; first < end; first = next_word(first)) {
    uint64_t bits = bitmap_word(map, first, value) >> first % 64;
    if (bits)
      return at_most(first + lowest_bit(bits), end);
  }
  return end;
}

/* Just past the last such bit, or the range's first. */
static SNUG_HOT size_t bitmap_find_last(struct bitmap map, size_t first, size_t end, bool value) {
  for (; end > first; end = round_down(end - 1, 64)) {
    uint64_t bits = bitmap_word(map, end - 1, value) << (0 - end) % 64;
    if (bits)
      return at_least(end - (size_t)__builtin_clzll(bits), first);
  }
  return first;
}

#endif
