/* The engine's instance for the full form: tagged blocks, indexed by the bins. */
#ifndef SNUG_DEFAULT_TAGGED_H
#define SNUG_DEFAULT_TAGGED_H

#include "state.h"

#include "../engine.h"

static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size) {
  bins_add(segment, &full_of(segment)->bins, block, size);
}

static SNUG_HOT void index_remove(struct segment *segment, uint32_t block) {
  bins_remove(segment, &full_of(segment)->bins, block);
}

static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size) {
  return bins_find(segment, &full_of(segment)->bins, size);
}

static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing) {
  return heap_extend(heap_of(segment), missing);
}

static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting) {
  (void)segment, (void)setting;
  return false;
}

#endif
