/* What `snug inspect` needs to read the heap from another process: where the structures are, and
 * where their fields lie. With offsets in place of shared declarations, one build of the command
 * reads every build of the drop-in that has the same version here.
 *
 * The descriptor is among the library's writable data, where a search for its magic finds it, also
 * in a stripped, static program. Nothing in the drop-in reads it. */
#ifndef SNUG_SAMPLER_DESCRIPTOR_H
#define SNUG_SAMPLER_DESCRIPTOR_H

#include <stdint.h>

#define DESCRIPTOR_MAGIC "snug heap state"

enum {
  DESCRIPTOR_VERSION = 1,
  /* An arena's `large` has a count of blocks and of bytes for each power of two from this one. */
  FIRST_COUNTED_POWER = 11
};

/* All that is counted is 64 bits wide, unless it says otherwise. A ring's link is the address of
 * the next link. */
struct descriptor {
  char magic[16];
  uintptr_t self; /* tells the descriptor from a copy of its magic */
  uint64_t version;

  /* Addresses of variables. */
  uintptr_t arenas, arena_count, caches, limit, peak, refusals, profile;
  uintptr_t direct_buckets, direct_spare;

  /* Offsets of fields, and sizes. */
  struct {
    uint32_t size, used, dirty, committed, lock_waits, areas, taken, large, large_count;
    uint32_t slab_free, slab_class_size, quick_lists, quick_list_count, quick_remote;
  } arena;
  struct {
    uint32_t link, mapped_bytes, mapped, chunks, chunk_size;
  } area;
  struct {
    int32_t top, limit, capacity; /* from its link; a capacity has 16 bits */
  } cache;
  struct {
    uint32_t next, usable;
  } quick_block;
  struct {
    uint32_t bucket_count, next, start, size;
  } direct;
};

#endif
