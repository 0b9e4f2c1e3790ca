/* Walks every block of an arena, works out from them all that the arena has counted or indexed, and
 * compares. */
#include "check.h"

struct tally {
  size_t used, dirty, committed, dirty_chunks, sparse_bytes, listed_slabs, binned_slabs;
  size_t taken[CLASSES];
  struct slab_class classes[CLASSES];
};

static void count_block(struct tally *tally, size_t usable, size_t blocks) {
  tally->used += blocks * round_up(usable, ALIGNMENT);
  if (usable <= MAX_SLOT)
    tally->taken[usable / ALIGNMENT] += blocks;
}

/* Bytes that hold something lie in pages that are committed and not dirty. */
static void check_in_use(struct area *area, size_t start, size_t end) {
  size_t past = round_up(end, os_page) / FRAME;
  ASSERT(pages_are_committed(area, (struct span){start, end}));
  ASSERT(bitmap_find(dirty_frames(area), round_down(start, os_page) / FRAME, past, true) == past);
}

static void check_uniform(struct slab *slab, struct tally *tally) {
  size_t free = 0, start = area_offset(slab);
  ASSERT(slab->frames == tagged_size(slab) / FRAME);
  check_in_use(area_of(slab), start, start - ALIGNMENT + (size_t)slab->frames * FRAME);
  for (size_t index = 0; index < slab->slots; index++) {
    char *slot = slab_slot(slab, index);
    ASSERT(entry_has_slot(slab_entry(slot), slot, class_reciprocal) && slab_of(slot) == slab);
    ASSERT((slab->words >> index / 64 & 1) == (slab->free[index / 64] != 0));
    free += bitmap_get(free_slots(slab), index);
    ASSERT(!bitmap_get(free_slots(slab), index) || block_has_key(slot));
  }
  ASSERT(slab->used + free == slab->slots);
  count_block(tally, (size_t)slab->class * ALIGNMENT, slab->used);
  tally->classes[slab->class].slabs++;
  tally->classes[slab->class].slots += slab->slots;
  tally->classes[slab->class].free += free;
  tally->listed_slabs += free > 0;
  tally->sparse_bytes += free && slab->is_sparse ? tagged_size(slab) : 0;
}

static void check_mixed(struct mixed_slab *slab, struct tally *tally) {
  struct area *area = area_of(slab);
  size_t start = area_offset(slab) / ALIGNMENT - 1, used = 0;
  size_t end = start + (size_t)slab->frames * FRAME_GRANULES;
  ASSERT(slab->frames == tagged_size(slab) / FRAME);
  for (size_t at = start, next; at < end; at = next) {
    size_t frame = (at - start) / FRAME_GRANULES;
    ASSERT(slab_entry(area_at(area, at * ALIGNMENT)) == (frame + 1) << 8);
    if (bitmap_get(free_granules(area), at)) {
      next = bitmap_find(free_granules(area), at, end, false);
      ASSERT(bitmap_find(last_granules(area), at, next, false) == next);
      ASSERT(slab->longest[frame] >= next - at && slab->bin >= at_most(next - at, FRAME_GRANULES));
      continue;
    }
    next = bitmap_find(last_granules(area), at, end, true) + 1;
    ASSERT(next <= end && bitmap_find(free_granules(area), at, next, true) == next);
    check_in_use(area, at * ALIGNMENT, next * ALIGNMENT);
    count_block(tally, (next - at) * ALIGNMENT, at != start);
    used += at == start ? 0 : next - at;
  }
  ASSERT(used == slab->used);
  tally->binned_slabs += slab->bin > 0;
}

static size_t binned_blocks(struct area *area) {
  size_t count = area->bins.newest != 0;
  for (uint32_t bin = 0; bin < BIN_COUNT; bin++)
    for (uint32_t block = bin_head(&area->bins, bin); (block = list_next(&area->segment, block));) {
      ASSERT(bin_of(block_size(&area->segment, block), 0) == bin);
      ASSERT(area->bins.filled[bin / 64] >> bin % 64 & 1);
      count++;
    }
  return count;
}

/* Tagged blocks are only summed, since the allocator's own are among them. */
static size_t check_blocks(struct area *area, struct tally *tally) {
  struct segment *segment = &area->segment;
  size_t free_blocks = 0, tagged = 0;
  bool follows_used = true;
  for (uint32_t block = segment->first, next; block != segment->top; block = next) {
    word *pointer = segment_at(segment, block + TAG_BYTES);
    size_t start = area_offset(pointer);
    ASSERT(block_size_is_sound(segment, block) &&
           block_follows_used(segment, block) == follows_used);
    next = block + block_size(segment, block);
    check_in_use(area, start - 3 * TAG_BYTES, start + TAG_BYTES);
    if (!block_is_used(segment, block)) {
      ASSERT(follows_used && list_is_sound(segment, block));
      ASSERT(*block_footer_before(segment, next) == next - block);
      free_blocks++;
    } else if (pointer[-1] != tagged_canary(pointer)) {
      report_misuse(SNUG_CORRUPT_HEAP, pointer);
    } else if (!slab_entry(pointer)) {
      check_in_use(area, start, start + next - block - TAGGED_OVERHEAD);
      tagged += next - block;
    } else if (entry_is_mixed(slab_entry(pointer))) {
      check_mixed(slab_at(pointer, 0), tally);
    } else {
      check_uniform(slab_at(pointer, 0), tally);
    }
    follows_used = block_is_used(segment, block);
  }
  ASSERT(follows_used && free_blocks == binned_blocks(area));
  return tagged;
}

static void check_chunks(struct area *area, struct tally *tally) {
  for (size_t at = sizeof *area; at < area->ever_used_end; at += CHUNK) {
    const struct chunk *chunk = &area->chunks[at / CHUNK];
    ASSERT(!(chunk->dirty & ~chunk->committed) && (!chunk->committed || area_is_mapped(area, at)));
    tally->dirty += (size_t)__builtin_popcountll(chunk->dirty) * FRAME;
    tally->committed += (size_t)__builtin_popcountll(chunk->committed) * FRAME;
    tally->dirty_chunks += chunk->dirty != 0;
  }
}

static size_t ring_length(struct link *ring) {
  size_t length = 0;
  RING_EACH(link, ring) {
    ASSERT(link->next->previous == link);
    length++;
  }
  return length;
}

static void check_quick(const struct quick *quick) {
  size_t weight = 0, blocks = 0;
  for (size_t index = 0; index < QUICK_LISTS; index++)
    for (const struct quick_block *each = quick->lists[index]; each; each = quick_next(each)) {
      ASSERT(block_has_key(each) && quick_index(each->usable) == index);
      ASSERT(quick->filled[index / 64] >> index % 64 & 1);
      weight += block_weight(each->usable);
      blocks++;
    }
  ASSERT(weight == quick->weight && blocks == quick->blocks);
}

void arena_check(struct arena *arena) {
  struct tally tally = {0};
  size_t tagged = 0, listed_slabs = 0, binned_slabs = 0;
  RING_EACH(link, arena->pool.areas) {
    ASSERT(area_of(link)->pool == &arena->pool);
    tagged += check_blocks(area_of(link), &tally);
    check_chunks(area_of(link), &tally);
  }
  ASSERT(tally.used <= arena->used && arena->used <= tally.used + tagged);
  ASSERT(tally.dirty == arena->pool.dirty && tally.committed == arena->pool.committed);
  ASSERT(tally.dirty_chunks == ring_length(arena->pool.coldest));
  for (size_t index = 1; index < CLASSES; index++) {
    const struct slab_class *class = &arena->slabs.classes[index], *found = &tally.classes[index];
    ASSERT(class->slabs == found->slabs && class->slots == found->slots);
    ASSERT(class->free == found->free && arena->taken[index] >= tally.taken[index]);
    listed_slabs += ring_length(class->partial) + ring_length(class->sparse);
  }
  ASSERT(listed_slabs == tally.listed_slabs && tally.sparse_bytes == arena->slabs.sparse_bytes);
  for (size_t bin = 0; bin < MIXED_BINS; bin++) {
    ASSERT(!arena->mixed.bins[bin] == !(arena->mixed.filled[bin / 64] >> bin % 64 & 1));
    binned_slabs += ring_length(arena->mixed.bins[bin]);
  }
  ASSERT(binned_slabs == tally.binned_slabs);
  check_quick(&arena->quick);
}
