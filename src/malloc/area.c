/* The engine, compiled for the drop-in, and the address space under it. */
#include "area.h"

#include "pages.h"
#include "prepare.h"
#include "report.h"

#include "../heap/engine.h"

/* An area grows by 1/8 of itself, in multiples of this: fewer system calls, for
 * more address space that is not yet in use. */
#define GROWTH_STEP (256 * KIB)

/* The kernel places mappings downwards from the stack. Starting this many areas
 * below them leaves the first areas room to grow. */
enum { AREA_DISTANCE = 64, AREA_ATTEMPTS = 64 };

_Atomic uintptr_t area_table[AREA_SLOTS];

static SNUG_HOT struct area *area_from(const struct segment *segment) {
  return (struct area *)segment;
}

/* The newest free block is on no list. It links to itself, so that a write to it shows too. */
static SNUG_HOT void check_free_block(const struct segment *segment, uint32_t block) {
  if (unlikely(!list_is_sound(segment, block) || !block_size_is_sound(segment, block) ||
               *block_footer_before(segment, block + block_size(segment, block)) !=
                   block_size(segment, block)))
    report_misuse(SNUG_CORRUPT_HEAP, segment_at(segment, block));
}

static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size) {
  struct bins *bins = &area_from(segment)->bins;
  if (bins->newest)
    check_free_block(segment, bins->newest);
  bins_add(segment, bins, block, size);
  list_write(segment, block, block);
  list_write(segment, (size_t)block + 4, block);
}

static SNUG_HOT void index_remove(struct segment *segment, uint32_t block) {
  check_free_block(segment, block);
  bins_remove(segment, &area_from(segment)->bins, block);
}

static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size) {
  return bins_find(segment, &area_from(segment)->bins, size);
}

/* The engine never grows an area by itself: its arena tries the others first. */
static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing) {
  (void)segment, (void)missing;
  return false;
}

static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting) {
  (void)segment, (void)setting;
  return false;
}

static void area_set_end(struct area *area, size_t end) {
  area->segment.end = (uint32_t)end;
  relaxed_store(&area->mapped, (uint32_t)end);
}

static bool area_map_to(struct area *area, size_t end) {
  struct segment *segment = &area->segment;
  if (end > AREA_BYTES || !os_map_at(segment_at(segment, segment->end), end - segment->end))
    return false;
  area_set_end(area, end);
  return true;
}

/* Maps the area up to `needed` at least. */
static bool area_reach(struct area *area, size_t needed) {
  size_t end = area->segment.end, ample = round_up(at_least(needed, end + end / 8), GROWTH_STEP);
  return needed <= end ||
         (needed <= AREA_BYTES && (area_map_to(area, at_most(ample, AREA_BYTES)) ||
                                   area_map_to(area, round_up(needed, os_page()))));
}

/* Areas are placed one below the other, passing over what is taken. */
static struct area *area_place(size_t size) {
  static _Atomic uintptr_t last_number;
  char *probe = os_map(size);
  if (!probe)
    return NULL;
  os_unmap(probe, size);
  uintptr_t none = 0, highest = (uintptr_t)probe >> AREA_SHIFT;
  atomic_compare_exchange_strong(&last_number, &none,
                                 highest > 2 * AREA_DISTANCE ? highest - AREA_DISTANCE : highest);
  for (uintptr_t attempt = 0; attempt < AREA_ATTEMPTS; attempt++) {
    /* The steps lengthen, to get past a large reservation. */
    uintptr_t step = (uintptr_t)1 << attempt / 4;
    uintptr_t number = atomic_fetch_sub(&last_number, step) - step;
    if (!relaxed_load(&area_table[number % AREA_SLOTS]) &&
        os_map_at((void *)(number << AREA_SHIFT), size))
      return (struct area *)(number << AREA_SHIFT);
  }
  relaxed_store(&last_number, 0);
  return NULL;
}

/* The most of the top that a cut can take. */
static size_t cut_reach(const struct cut *cut) {
  return (size_t)cut->size + cut->alignment + MIN_BLOCK;
}

struct area *area_create(struct arena *arena, const struct cut *cut) {
  size_t first = round_up(sizeof(struct area), os_page());
  size_t end = round_up(first + ALIGNMENT + cut_reach(cut), GROWTH_STEP);
  struct area *area = area_place(end);
  if (!area)
    return NULL;
  area->arena = arena;
  area->segment.first = area->segment.top = (uint32_t)first + ALIGNMENT;
  area->segment.mask = ALIGNMENT - 1;
  area_set_end(area, end);
  bins_init(&area->segment, &area->bins, offsetof(struct area, heads), BIN_COUNT, 0);

  uintptr_t none = 0, address = (uintptr_t)area;
  if (atomic_compare_exchange_strong(&area_table[(address >> AREA_SHIFT) % AREA_SLOTS], &none,
                                     address | (AREA_BYTES - 1)))
    return area;
  os_unmap(area, end);
  return NULL;
}

void area_trim(struct area *area) {
  struct segment *segment = &area->segment;
  size_t end = round_up(segment->top + LINK_BYTES, os_page());
  uint32_t old_end = segment->end;
  if (end >= old_end)
    return;
  /* First, since another thread's direct block may be mapped there at once. */
  area_set_end(area, end);
  if (os_unmap(segment_at(segment, (uint32_t)end), old_end - end))
    pages_forget(area, (uint32_t)end, old_end);
  else
    area_set_end(area, old_end);
}

/* Where the free memory that starts at `block` ends: at once, if it is used. */
static uint32_t free_end(const struct segment *segment, uint32_t block) {
  return block == segment->top ? segment->end + LINK_BYTES
                               : block + engine_free_after(segment, block);
}

/* A slab starts just past the start of a frame, so that its slots can end at the
 * end of one. It takes a smaller hole rather than leave that unused. */
static uint32_t cut_slab(struct segment *segment, const struct cut *cut) {
  uint32_t hole = engine_find_aligned(segment, cut->least, FRAME, ALIGNMENT), size = cut->size;
  if (hole) {
    uint32_t room = block_size(segment, hole) - engine_gap(segment, hole, FRAME, ALIGNMENT);
    size = (uint32_t)at_most(size, room / FRAME * FRAME);
  }
  return engine_cut_aligned(segment, hole, size, FRAME, ALIGNMENT);
}

void *area_alloc(struct area *area, struct cut *cut, bool may_grow) {
  struct segment *segment = &area->segment;
  if (may_grow && !area_reach(area, segment->top + cut_reach(cut)))
    return NULL;
  uint32_t block = cut->least       ? cut_slab(segment, cut)
                   : cut->alignment ? engine_alloc_aligned(segment, cut->size, cut->alignment)
                                    : engine_alloc(segment, cut->size);
  if (!block)
    return NULL;
  uint32_t next = block + block_size(segment, block);
  if (unlikely(cut->size >= LARGE_BLOCK) && !cut->zeroed)
    prepare_large(area, block, next);
  pages_take(area, block, next, cut);
  uint32_t wanted = cut->size <= DENSE_BLOCK ? prepare_wanted(area, next) : 0;
  if (unlikely(wanted)) {
    if (next == segment->top)
      area_reach(area, wanted);
    prepare_ahead(area, next, free_end(segment, next));
  }
  return segment_at(segment, block);
}

static uint32_t checked_block(const void *pointer) {
  int misuse = block_misuse(&area_of(pointer)->segment, area_offset(pointer));
  if (unlikely(misuse))
    report_misuse((snug_misuse)misuse, pointer);
  return area_offset(pointer);
}

uint32_t area_free(void *pointer) {
  struct segment *segment = &area_of(pointer)->segment;
  uint32_t block = checked_block(pointer), size = block_size(segment, block);
  uint32_t merged = engine_free(segment, block);
  pages_give(area_of(pointer), block, block + size, merged, free_end(segment, merged));
  return size;
}

uint32_t area_resize(void *pointer, uint32_t size, bool may_grow) {
  struct area *area = area_of(pointer);
  struct segment *segment = &area->segment;
  uint32_t block = checked_block(pointer), had = block_size(segment, block);
  if (may_grow && block + had == segment->top)
    area_reach(area, (size_t)block + size);
  engine_resize(segment, block, size, false);

  uint32_t next = block + block_size(segment, block);
  if (next < block + had)
    pages_give(area, next, block + had, next, free_end(segment, next));
  else
    pages_forget(area, block + had, next + LINK_BYTES);
  return had;
}
