#include "tagged.h"

#include "../heap/engine.h"

static SNUG_HOT struct bins *bins_of(struct segment *segment) {
  return &area_of(segment)->bins;
}

/* The newest free block is on no list. It links to itself, so that a write to it shows too. */
static SNUG_HOT void check_free_block(const struct segment *segment, uint32_t block) {
  if (unlikely(!list_is_sound(segment, block) || !block_size_is_sound(segment, block) ||
               *block_footer_before(segment, block + block_size(segment, block)) !=
                   block_size(segment, block)))
    report_misuse(SNUG_CORRUPT_HEAP, segment_at(segment, block + TAG_BYTES));
}

static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size) {
  if (bins_of(segment)->newest)
    check_free_block(segment, bins_of(segment)->newest);
  bins_add(segment, bins_of(segment), block, size);
  list_write(segment, block, block);
  list_write(segment, (size_t)block + 4, block);
}

static SNUG_HOT void index_remove(struct segment *segment, uint32_t block) {
  check_free_block(segment, block);
  bins_remove(segment, bins_of(segment), block);
}

static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size) {
  return bins_find(segment, bins_of(segment), size);
}

/* A segment spans its area from the start; its memory is mapped just before each cut. */
static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing) {
  (void)segment, (void)missing;
  return false;
}

static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting) {
  (void)segment, (void)setting;
  return false;
}

enum { SEGMENT = offsetof(struct area, segment) };

/* A used block with the footer before it and the links after it, where free neighbours write. */
static SNUG_HOT struct span used_span(size_t block, size_t next) {
  return (struct span){SEGMENT + block - 2 * TAG_BYTES, SEGMENT + next + LINK_BYTES};
}

/* The bytes of a free block, or of the top, that hold nothing. */
static SNUG_HOT struct span unused_span(const struct segment *segment, uint32_t block) {
  size_t next = block + block_size(segment, block);
  return (struct span){used_span(block, block).end,
                       block == segment->top ? AREA_BITMAPS : used_span(next, next).start};
}

static SNUG_HOT bool is_usable(struct area *area, struct span span, bool may_grow) {
  return span.end <= area->segment.end &&
         (may_grow ? area_map(area, span.start, span.end) : pages_are_committed(area, span));
}

static SNUG_HOT void *set_canary(struct segment *segment, uint32_t block) {
  void *pointer = segment_at(segment, block + TAG_BYTES);
  *segment_word(segment, block) = tagged_canary(pointer);
  return pointer;
}

/* Cuts from a free block, or from the top if that is 0. A slab takes a smaller hole rather than
 * leave that unused. */
static SNUG_HOT void *cut_from(struct area *area, uint32_t hole, struct cut *cut, uint32_t phase) {
  struct segment *segment = &area->segment;
  uint32_t start = hole ? hole : segment->top, size = (uint32_t)cut->size;
  uint32_t gap =
      cut->alignment > ALIGNMENT ? engine_gap(segment, start, (uint32_t)cut->alignment, phase) : 0;
  if (cut->least && hole)
    size = (uint32_t)at_most(size, round_down(block_size(segment, hole) - gap, FRAME));
  struct span span = used_span(start + gap, (size_t)start + gap + size);
  if (!is_usable(area, span, cut->may_grow))
    return NULL;
  uint32_t block = engine_drop_front(segment, engine_cut(segment, hole, gap + size), gap);
  if (cut->is_zeroed)
    cut->committed = pages_committed_part(area, span);
  pages_take(area, span);
  return set_canary(segment, block);
}

/* The same for as many of the blocks as fit. They are cut as one, and then get their tags. */
static SNUG_APART void *cut_row(struct area *area, uint32_t hole, struct cut *cut) {
  struct segment *segment = &area->segment;
  uint32_t size = (uint32_t)cut->size, block = hole ? hole : segment->top;
  size_t count = at_most(cut->extra + 1, hole ? block_size(segment, hole) / size : SIZE_MAX);
  struct span span = used_span(block, block + count * size);
  if (!is_usable(area, span, cut->may_grow))
    return NULL;
  /* This is no guess: a tag is about to be written to each of these pages. */
  size_t page = round_down(span.start, os_page);
  if (count > 1 && size <= os_page && !pages_are_committed(area, span))
    os_prefault(area_at(area, page), span.end - page);
  engine_cut(segment, hole, (uint32_t)count * size);
  pages_take(area, span);
  cut->extra = count - 1;
  for (uint32_t each = block; count--; each += size) {
    block_set_used(segment, each, size, true);
    set_canary(segment, each);
  }
  return segment_at(segment, block + TAG_BYTES);
}

/* A slab starts just past the start of a frame. */
static SNUG_HOT void *cut_in(struct area *area, struct cut *cut) {
  uint32_t least = (uint32_t)(cut->least ? cut->least : cut->size);
  uint32_t phase = (cut->least ? ALIGNMENT : 0U) - TAG_BYTES;
  /* In a close fit it would soon have to move again. */
  if (cut->is_growing)
    least = (uint32_t)at_least(least,
                               at_most(8 * cut->size, bins_largest(&area->segment, &area->bins)));
  uint32_t hole = cut->alignment > ALIGNMENT
                      ? engine_find_aligned(&area->segment, least, (uint32_t)cut->alignment, phase)
                      : engine_find(&area->segment, least);
  for (;; hole = 0) {
    void *block = cut->extra ? cut_row(area, hole, cut) : NULL;
    if (!block && (block = cut_from(area, hole, cut, phase)))
      cut->extra = 0;
    if (block || !hole)
      return block;
  }
}

static bool add_area(struct pool *pool) {
  struct area *area = area_create();
  if (!area)
    return false;
  struct segment *segment = &area->segment;
  area->pool = pool;
  segment->first = segment->top = sizeof *area;
  segment->end = AREA_BITMAPS;
  segment->mask = ALIGNMENT - 1;
  bins_init(segment, &area->bins, offsetof(struct area, heads) - SEGMENT, BIN_COUNT, 0);
  pages_take(area, used_span(segment->top, segment->top));
  ring_append(&pool->areas, &area->link);
  return true;
}

/* The area that served the last request is at the front. If an empty area cannot grow, a new one
 * would do no better. */
void *tagged_alloc(struct pool *pool, struct cut *cut) {
  bool may_add = cut->may_grow;
  RING_EACH(link, pool->areas) {
    struct area *area = (struct area *)((char *)link - offsetof(struct area, link));
    void *block = cut_in(area, cut);
    if (block) {
      pool->areas = link;
      return block;
    }
    may_add &= area->segment.top != area->segment.first;
  }
  return may_add && add_area(pool) ? tagged_alloc(pool, cut) : NULL;
}

static SNUG_HOT uint32_t checked_block(const void *pointer) {
  int misuse = block_misuse(&area_of(pointer)->segment, tagged_block(pointer));
  if (unlikely(misuse))
    report_misuse((snug_misuse)misuse, pointer);
  return tagged_block(pointer);
}

size_t tagged_free(void *pointer) {
  struct area *area = area_of(pointer);
  struct segment *segment = &area->segment;
  uint32_t block = checked_block(pointer), size = block_size(segment, block);
  uint32_t merged = engine_free(segment, block);
  pages_give(area, used_span(block, block + size), unused_span(segment, merged));
  return size;
}

bool tagged_resize(void *pointer, size_t size, bool may_grow) {
  struct area *area = area_of(pointer);
  struct segment *segment = &area->segment;
  uint32_t block = checked_block(pointer), next = block + block_size(segment, block);
  uint32_t new_next = block + (uint32_t)size;
  if (new_next > next &&
      ((next != segment->top && new_next > next + engine_free_after(segment, next)) ||
       !is_usable(area, used_span(next, new_next), may_grow)))
    return false;
  engine_resize(segment, block, (uint32_t)size, false);
  ASSERT(block_size(segment, block) == size);
  set_canary(segment, block);
  if (new_next < next)
    pages_give(area, used_span(new_next, next), unused_span(segment, new_next));
  else
    pages_take(area, used_span(next, new_next));
  return true;
}
