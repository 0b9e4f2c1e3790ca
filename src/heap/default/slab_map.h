/* Making and writing the map that state.h describes. */
#ifndef SNUG_DEFAULT_SLAB_MAP_H
#define SNUG_DEFAULT_SLAB_MAP_H

#include "table.h"

/* A new map is filled this many entries at a time, which bounds a call's work.
 * Until it is full, requests that would make a slab get tagged blocks. */
enum { MAP_STEP = 512 };

/* Takes one step towards a map that reaches `offset`, and says if it does now. */
static SNUG_APART bool map_extend(struct segment *segment, uint32_t offset) {
  struct full_heap *full = full_of(segment);
  struct slab_table *table = slab_table(segment);
  if (!table->next_map) {
    table->next_map = overhead_alloc(segment, (offset / GRANULE + offset / GRANULE / 4 + 16) *
                                                  (uint32_t)sizeof(map_entry));
    table->filled = 0;
    if (!table->next_map)
      return false;
  }
  uint32_t old = map_entries(segment, full->map), entries = map_entries(segment, table->next_map);
  uint32_t from = table->filled, to = entries - from < MAP_STEP ? entries : from + MAP_STEP;
  memset(map_at(segment, table->next_map) + from, 0, (to - from) * sizeof(map_entry));
  if (from < old)
    memcpy(map_at(segment, table->next_map) + from, map_at(segment, full->map) + from,
           ((to < old ? to : old) - from) * sizeof(map_entry));
  table->filled = to;
  if (to < entries)
    return false;
  overhead_free(segment, full->map);
  full->map = table->next_map;
  full->mapped = map_reach(entries);
  table->next_map = 0;
  return offset <= full->mapped;
}

/* Enters the slab whose slots begin at `block`, or takes it out. */
static SNUG_HOT void map_write(struct segment *segment, uint32_t block, uint32_t slab,
                               bool present) {
  uint32_t next_map = slab_table(segment)->next_map;
  map_entry *map = map_at(segment, full_of(segment)->map);
  map_entry *copy = next_map ? map_at(segment, next_map) : map;
  for (uint32_t entry = (block + GRANULE - 1) / GRANULE; entry * GRANULE < slab; entry++)
    map[entry] = copy[entry] = present ? map_value(entry, slab) : 0;
}

#endif
