/* Places are numbers of granules from the start of the area. */
#include "mixed.h"

static SNUG_HOT size_t slab_start(const struct mixed_slab *slab) {
  return area_offset(slab) / ALIGNMENT - 1;
}

static SNUG_HOT size_t slab_end(const struct mixed_slab *slab) {
  return slab_start(slab) + (size_t)slab->frames * FRAME_GRANULES;
}

static SNUG_HOT struct span span_of(size_t first, size_t end) {
  return (struct span){first * ALIGNMENT, end * ALIGNMENT};
}

static SNUG_HOT void mark_used(struct area *area, size_t first, size_t end) {
  bitmap_fill(free_granules(area), first, end, false);
  bitmap_fill(last_granules(area), first, end - 1, false);
}

static SNUG_HOT void mark_free(struct area *area, size_t first, size_t end) {
  bitmap_fill(free_granules(area), first, end, true);
  bitmap_fill(last_granules(area), first, end, true);
}

static SNUG_HOT size_t bin_for(size_t length) {
  return length < FRAME_GRANULES ? length : FRAME_GRANULES - 1 + length / FRAME_GRANULES;
}

/* Bin 0 stands for none. */
static SNUG_HOT void move_to_bin(struct mixed *mixed, struct mixed_slab *slab, size_t bin) {
  struct bitmap filled = {mixed->filled, 1};
  if (slab->bin) {
    ring_remove(&mixed->bins[slab->bin], &slab->head.link);
    bitmap_fill(filled, slab->bin, slab->bin + 1U, mixed->bins[slab->bin]);
  }
  if ((slab->bin = (uint16_t)bin)) {
    ring_append(&mixed->bins[bin], &slab->head.link);
    bitmap_fill(filled, bin, bin + 1, true);
  }
}

static SNUG_HOT void note_run(struct mixed_slab *slab, size_t first, size_t end) {
  if (first == end)
    return;
  uint16_t *longest = &slab->longest[(first - slab_start(slab)) / FRAME_GRANULES];
  *longest = (uint16_t)at_least(*longest, end - first);
}

/* The granules from `first` to `end` have just become free. Merges them, and tells the pool. */
static SNUG_HOT void add_free(struct mixed *mixed, struct mixed_slab *slab, size_t first,
                              size_t end) {
  struct area *area = area_of(slab);
  size_t run = bitmap_find_last(free_granules(area), slab_start(slab), first, false);
  size_t run_end = bitmap_find(free_granules(area), end, slab_end(slab), false);
  note_run(slab, run, run_end);
  if (bin_for(run_end - run) > slab->bin)
    move_to_bin(mixed, slab, bin_for(run_end - run));
  if (run_end - run >= FRAME_GRANULES)
    pages_give(area, span_of(first, end), span_of(run, run_end));
}

static bool map_bitmaps(const void *slab) {
  size_t start = area_offset(slab) - ALIGNMENT, end = start + tagged_size(slab);
  return area_map(area_of(slab), AREA_BITMAPS + start / BITMAP_SHARE,
                  AREA_BITMAPS + end / BITMAP_SHARE);
}

/* Writes the descriptor of a slab whose blocks are marked, and enters it in the map and a bin. */
static void slab_open(struct mixed *mixed, void *block, size_t used) {
  struct area *area = area_of(block);
  size_t frames = tagged_size(block) / FRAME, size = sizeof(struct mixed_slab) + 2 * frames;
  struct mixed_slab *slab = memset(block, 0, size);
  slab->head.canary = block_key(slab);
  slab->used = (uint16_t)used;
  slab->frames = (uint16_t)frames;
  size_t at = slab_start(slab) + 1 + class_for(size), end = slab_end(slab);
  mark_used(area, slab_start(slab), at);
  while ((at = bitmap_find(free_granules(area), at, end, true)) < end) {
    size_t first = at;
    add_free(mixed, slab, first, at = bitmap_find(free_granules(area), at, end, false));
  }
  for (uint32_t frame = 0; frame < frames; frame++)
    atomic_store_explicit(map_entry(slab) + frame, (frame + 1) << 8, memory_order_release);
}

static void mark_all_free(const void *slab) {
  size_t start = area_offset(slab) / ALIGNMENT - 1;
  mark_free(area_of(slab), start, start + tagged_size(slab) / ALIGNMENT);
}

_Static_assert(sizeof(struct mixed_slab) + 2 * MAX_FRAMES <= sizeof(struct slab) + 8,
               "the new descriptor must fit in place of the old");

bool mixed_convert(struct mixed *mixed, struct slabs *slabs, struct slab *slab) {
  if (slab->used && !map_bitmaps(slab))
    return false;
  slab_retire(slabs, slab);
  if (!slab->used) {
    slab_free(&slab->head);
    return true;
  }
  mark_all_free(slab);
  for (size_t at = 0; (at = bitmap_find(free_slots(slab), at, slab->slots, false)) < slab->slots;) {
    size_t first = area_offset(slab_slot(slab, at++)) / ALIGNMENT;
    mark_used(area_of(slab), first, first + slab->class);
  }
  slab_open(mixed, slab, (size_t)slab->used * slab->class);
  return true;
}

bool mixed_make(struct mixed *mixed, struct pool *pool, bool may_grow) {
  struct cut cut = {MAX_MIXED_SLAB, FRAME, .least = MAX_MIXED_SLAB, .may_grow = may_grow};
  void *slab = tagged_alloc(pool, &cut);
  if (slab && map_bitmaps(slab)) {
    mark_all_free(slab);
    slab_open(mixed, slab, 0);
    return true;
  }
  if (slab)
    tagged_free(slab);
  return false;
}

/* Cuts blocks from the runs that start in one frame, and measures what is left of them. */
static SNUG_HOT void **frame_take(struct mixed_slab *slab, size_t frame, size_t length, size_t step,
                                  void **top, void **floor) {
  struct area *area = area_of(slab);
  struct bitmap free = free_granules(area);
  size_t at = slab_start(slab) + frame * FRAME_GRANULES, end = at + FRAME_GRANULES;
  if (frame)
    at = bitmap_find(free, at - 1, end, false);
  slab->longest[frame] = 0;
  while ((at = bitmap_find(free, at, end, true)) < end) {
    size_t run_end = bitmap_find(free, at, slab_end(slab), false), run = at;
    for (size_t block; top != floor && (block = round_up(at, step)) + length <= run_end;) {
      note_run(slab, at, block);
      mark_used(area, block, at = block + length);
      slab->used = (uint16_t)(slab->used + length);
      if (run_end - run >= FRAME_GRANULES)
        pages_take(area, span_of(block, at));
      *--top = block_set_key(area_at(area, block * ALIGNMENT));
    }
    note_run(slab, at, run_end);
    at = run_end;
  }
  return top;
}

/* The slab whose longest run is the shortest that fits goes first, as in a best fit. */
void **mixed_take(struct mixed *mixed, size_t size, size_t alignment, void **top, void **floor) {
  size_t length = size / ALIGNMENT, step = at_least(alignment / ALIGNMENT, 1);
  size_t bin = bin_for(length);
  while (top != floor && (bin = bitmap_find((struct bitmap){mixed->filled, 1}, bin, MIXED_BINS,
                                            true)) < MIXED_BINS) {
    struct mixed_slab *slab = slab_at(mixed->bins[bin], 0);
    void **before = top;
    size_t longest = 0;
    for (size_t frame = 0; frame < slab->frames; frame++) {
      if (slab->longest[frame] >= length && top != floor)
        top = frame_take(slab, frame, length, step, top, floor);
      longest = at_least(longest, slab->longest[frame]);
    }
    /* A bin's runs may be a little short, or badly aligned. Then only longer ones are tried. */
    bool has_failed = top == before && bin_for(longest) == bin;
    if (has_failed || bin_for(longest) != bin)
      move_to_bin(mixed, slab, bin_for(longest));
    if (has_failed)
      bin = at_least(bin + 1, bin_for(length + step - 1));
  }
  return top;
}

size_t mixed_give(struct mixed *mixed, void *block) {
  uint32_t entry = slab_entry(block);
  struct mixed_slab *slab = slab_at(block, (entry >> 8) - 1);
  size_t size = mixed_checked_size(block, entry), first = area_offset(block) / ALIGNMENT;
  if ((slab->used = (uint16_t)(slab->used - size / ALIGNMENT))) {
    mark_free(area_of(block), first, first + size / ALIGNMENT);
    add_free(mixed, slab, first, first + size / ALIGNMENT);
  } else {
    move_to_bin(mixed, slab, 0);
    slab_free(&slab->head);
  }
  return size;
}
