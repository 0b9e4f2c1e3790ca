/* The default strategy: the engine over bins, with slabs in front of it. The
 * layout is described in snug.h. */
#include "snug.h"

#include "../engine.h"

#ifndef X_BASE
#define X_BASE 16
#endif
#ifndef X_PER
#define X_PER 8
#endif
#ifndef X_STEP
#define X_STEP 64
#endif
#ifndef X_ALL
#define X_ALL 1
#endif
enum {
  /* A heap that grows has one list and no slabs until it holds this many
   * blocks, so that a small one pays for no table. */
  BLOCKS_FOR_TABLE = 2 * BIN_CANDIDATES,
  /* A fixed heap spends at most 1/64 of itself on bins, and has slabs for the
   * slots of which it could hold 512. */
  BINS_SHARE = 64,
  SLOTS_FOR_CLASS = 512,
  /* A class gets slabs once it has this many tagged blocks, and one more for
   * each byte of its size: about when their tags outweigh a half-empty slab. */
  BASE_DEMAND = X_BASE,
  /* Tagged blocks that follow a slab's release, so that one block allocated and
   * freed in a loop does not make and release a slab each time. */
  DEMAND_HYSTERESIS = 4,
  SLAB_STEP = X_STEP, /* each slab of a class is this much larger than the last */
  MAP_STEP = 512      /* bytes of a new map filled in one call: bounds that call's time */
};

static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size) {
  bins_add(segment, &tuned_of(segment)->bins, block, size);
}

static SNUG_HOT void index_remove(struct segment *segment, uint32_t block) {
  bins_remove(segment, &tuned_of(segment)->bins, block);
}

static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size) {
  return bins_find(segment, &tuned_of(segment)->bins, size);
}

static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing) {
  return snug_segment_extend(heap_of(segment), missing);
}

static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting) {
  (void)segment, (void)setting;
  return false;
}

/* Blocks for the strategy's own use. */

static SNUG_APART uint32_t overhead_alloc(struct segment *segment, uint32_t bytes) {
  uint32_t block = engine_alloc(segment, engine_size_for(segment, bytes));
  if (block)
    heap_of(segment)->overhead += block_size(segment, block);
  return block;
}

static SNUG_APART void overhead_free(struct segment *segment, uint32_t block) {
  if (block) {
    heap_of(segment)->overhead -= block_size(segment, block);
    engine_discard(segment, block);
  }
}

/* The table: the slabs' classes, and the heads of the bins. */

struct table_shape {
  uint32_t max_slot, bins, shift;
};

static struct table_shape table_shape(uint32_t size) {
  uint32_t max_slot = size / SLOTS_FOR_CLASS < MAX_SLOT ? size / SLOTS_FOR_CLASS & ~7U : MAX_SLOT;
  uint32_t shift = 0;
  while (4 * bin_of(size, shift) > size / BINS_SHARE)
    shift++;
  struct table_shape shape = {FULL_BUILD ? max_slot : 0, bin_of(size, shift) + 1, shift};
  return shape;
}

static uint32_t table_heads(struct table_shape shape) {
  return shape.max_slot ? (uint32_t)sizeof(struct slab_table) + shape.max_slot : 0;
}

static uint32_t table_bytes(struct table_shape shape) {
  return table_heads(shape) + 4 * shape.bins;
}

static void table_install(struct segment *segment, uint32_t table, struct table_shape shape) {
  struct tuned *tuned = tuned_of(segment);
  tuned->table = table;
  tuned->max_slot = shape.max_slot & ~segment->mask;
  memset(slab_table(segment), 0, table_heads(shape));
  bins_init(segment, &tuned->bins, table + table_heads(shape), shape.bins, shape.shift);
}

/* The largest table that fits between the control block and the first block. */
static struct table_shape builtin_shape(uint32_t fixed_size) {
  struct table_shape one_list = {0, 1, 16};
  return FULL_BUILD && !fixed_size ? one_list : table_shape(fixed_size ? fixed_size : UINT32_MAX);
}

enum { BUILTIN_TABLE = offsetof(struct tuned, blocks) + sizeof(uint32_t) };

uint32_t snug_default_control_bytes(uint32_t fixed_size) {
  return BUILTIN_TABLE + table_bytes(builtin_shape(fixed_size));
}

void snug_default_reset(snug_heap *heap) {
  struct segment *segment = &heap->segment;
  struct tuned *tuned = tuned_of(segment);
  tuned->map = tuned->mapped = tuned->blocks = 0;
  table_install(segment, BUILTIN_TABLE, builtin_shape(heap->sourced ? 0 : segment->end));
}

/* Free blocks never touch, so there are no more of them to move than `blocks`. */
static SNUG_COLD void table_make(struct segment *segment) {
  struct table_shape shape = table_shape(UINT32_MAX);
  uint32_t table = overhead_alloc(segment, table_bytes(shape));
  if (!table)
    return;
  uint32_t block = list_next(segment, BUILTIN_TABLE);
  table_install(segment, table, shape);
  for (uint32_t next; block; block = next) {
    next = list_next(segment, block);
    index_add(segment, block, block_size(segment, block));
  }
}

static SNUG_HOT void count_new_block(struct segment *segment) {
  struct tuned *tuned = tuned_of(segment);
  /* A source that refuses the table is asked again for as many blocks more. */
  if (unlikely(++tuned->blocks - BLOCKS_FOR_TABLE < BLOCKS_FOR_TABLE) && FULL_BUILD &&
      tuned->table == BUILTIN_TABLE && tuned->heap.grows)
    table_make(segment);
}

static SNUG_COLD void table_drop(struct segment *segment) {
  overhead_free(segment, tuned_of(segment)->table);
  snug_default_reset(heap_of(segment));
}

static SNUG_HOT void count_freed_block(struct segment *segment) {
  if (unlikely(!--tuned_of(segment)->blocks && tuned_of(segment)->table != BUILTIN_TABLE) &&
      FULL_BUILD)
    table_drop(segment);
}

/* The map. */

/* Takes one step towards a map that reaches `offset`, and says if it does now. */
static SNUG_APART bool map_extend(struct segment *segment, uint32_t offset) {
  struct tuned *tuned = tuned_of(segment);
  struct slab_table *table = slab_table(segment);
  if (!table->next_map) {
    uint32_t entries = offset / GRANULE + offset / GRANULE / 4 + 16;
    table->next_map = overhead_alloc(segment, entries * (uint32_t)sizeof(map_entry));
    table->filled = 0;
    if (!table->next_map)
      return false;
  }
  uint32_t old = map_entries(segment, tuned->map), entries = map_entries(segment, table->next_map);
  uint32_t from = table->filled, to = entries - from < MAP_STEP ? entries : from + MAP_STEP;
  memset(map_at(segment, table->next_map) + from, 0, (to - from) * sizeof(map_entry));
  if (from < old)
    memcpy(map_at(segment, table->next_map) + from, map_at(segment, tuned->map) + from,
           ((to < old ? to : old) - from) * sizeof(map_entry));
  table->filled = to;
  if (to < entries)
    return false;
  overhead_free(segment, tuned->map);
  tuned->map = table->next_map;
  tuned->mapped = entries > UINT32_MAX / GRANULE ? UINT32_MAX : (entries - 1) * GRANULE;
  table->next_map = 0;
  return offset <= tuned->mapped;
}

static void map_drop(struct segment *segment) {
  struct tuned *tuned = tuned_of(segment);
  overhead_free(segment, tuned->map);
  overhead_free(segment, slab_table(segment)->next_map);
  tuned->map = tuned->mapped = slab_table(segment)->next_map = 0;
}

/* Enters the slab whose slots begin at `block`, or takes it out. */
static void map_write(struct segment *segment, uint32_t block, uint32_t slab, bool present) {
  uint32_t next_map = slab_table(segment)->next_map;
  map_entry *map = map_at(segment, tuned_of(segment)->map);
  map_entry *copy = next_map ? map_at(segment, next_map) : map;
  for (uint32_t entry = (block + GRANULE - 1) / GRANULE; entry * GRANULE < slab; entry++)
    map[entry] = copy[entry] = (map_entry)(present ? (slab - entry * GRANULE) / 8 : 0);
}

/* Tagged blocks. A small one counts towards its class's demand; it is marked if
 * its tag makes it larger than a slot. */

static SNUG_HOT uint32_t demand_for_slabs(uint32_t slot_size) {
  return BASE_DEMAND + slot_size * X_PER / 8;
}

static SNUG_HOT uint32_t tagged_adopt(struct segment *segment, uint32_t block) {
  if (block) {
    heap_count_used(heap_of(segment), block_size(segment, block));
    count_new_block(segment);
  }
  return block;
}

static SNUG_HOT void tagged_release(struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block);
  uint32_t slot_size = size - (block_is_marked(segment, block) ? segment->mask + 1 : 0);
  if (slot_size - 1 < largest_slot(segment) && class_of(segment, slot_size)->demand)
    class_of(segment, slot_size)->demand--;
  heap_of(segment)->used -= size;
  engine_free(segment, block);
  count_freed_block(segment);
}

/* Slabs. */

static SNUG_HOT uint32_t slot_alloc(struct segment *segment, uint32_t slab, uint32_t slot_size) {
  struct slab *descriptor = slab_at(segment, slab);
  uint32_t offset = slab - (descriptor->slots - slots_take(&descriptor->free)) * slot_size;
  if (!descriptor->free)
    list_remove(segment, slab);
  heap_count_used(heap_of(segment), slot_size);
  return offset;
}

/* Gives a block for a request of `bytes` in a class that has no free slot: the
 * first slot of a new slab or, while the map does not reach, a tagged block. */
static SNUG_APART uint32_t slab_make(struct segment *segment, uint32_t slot_size, size_t bytes) {
  struct size_class *class = class_of(segment, slot_size);
  uint32_t least = (GRANULE + slot_size - 1) / slot_size;
  uint32_t slots = slots_wanted(class->slabs, GRANULE, SLAB_STEP, MAX_SPAN) / slot_size;
  slots = slots < least ? least : slots < SLOTS_PER_WORD ? slots : SLOTS_PER_WORD;

  /* A hole too small for the slab that is wanted still beats growing the heap. */
  uint32_t block = index_find(segment, engine_size_for(segment, least * slot_size + SLAB_BYTES));
  uint32_t own = engine_size_for(segment, SLAB_BYTES);
  if (block && block_size(segment, block) - own < slots * slot_size)
    slots = (block_size(segment, block) - own) / slot_size;
  block = engine_cut(segment, block, slots * slot_size + own);
  if (!block)
    return 0;

  uint32_t slab = block + slots * slot_size;
  if (slab > tuned_of(segment)->mapped && !map_extend(segment, slab)) {
    engine_shrink(segment, block, engine_size_for(segment, bytes));
    return tagged_adopt(segment, block);
  }
  struct slab *descriptor = slab_at(segment, slab);
  descriptor->free = slots_all(slots);
  descriptor->inverse = slot_inverse(slot_size);
  descriptor->eighths = (uint8_t)(slot_size / 8);
  descriptor->slots = (uint8_t)slots;
  list_insert(segment, class_head(segment, slot_size), slab);
  map_write(segment, block, slab, true);
  class->slabs++;
  slab_table(segment)->slabs++;
  tuned_of(segment)->blocks++;
  heap_of(segment)->overhead += block_size(segment, block) - slots * slot_size;
  return slot_alloc(segment, slab, slot_size);
}

static SNUG_APART void slab_release(struct segment *segment, uint32_t slab) {
  const struct slab *descriptor = slab_at(segment, slab);
  uint32_t slot_size = slab_slot_size(descriptor), block = slab - slab_span(descriptor);
  struct size_class *class = class_of(segment, slot_size);
  uint32_t calm = demand_for_slabs(slot_size) - DEMAND_HYSTERESIS;
  class->demand = (uint16_t)(class->demand < calm ? class->demand : calm);
  class->slabs--;
  list_remove(segment, slab);
  map_write(segment, block, slab, false);
  heap_of(segment)->overhead += slab - block;
  overhead_free(segment, block);
  if (!--slab_table(segment)->slabs)
    map_drop(segment);
  count_freed_block(segment);
}

/* Finds the bit of the live slot at `offset`, or returns what is wrong with it. */
static SNUG_HOT int slot_find(const struct segment *segment, uint32_t slab, uint32_t offset,
                              uint64_t *bit) {
  const struct slab *descriptor = slab_at(segment, slab);
  uint32_t from_first = offset + slab_span(descriptor) - slab;
  uint32_t index = slot_index(from_first, descriptor->inverse);
  *bit = slot_bit(index);
  if (unlikely(index * slab_slot_size(descriptor) != from_first))
    return SNUG_INVALID_POINTER;
  return unlikely(descriptor->free & *bit) ? SNUG_DOUBLE_FREE : 0;
}

static SNUG_HOT void slot_release(struct segment *segment, uint32_t slab, uint32_t offset,
                                  uint64_t bit) {
  struct slab *descriptor = slab_at(segment, slab);
  uint32_t slot_size = slab_slot_size(descriptor);
  uint64_t was_free = descriptor->free;
  bool emptied = (was_free | bit) == slots_all(descriptor->slots);
  descriptor->free = was_free | bit;
  heap_of(segment)->used -= slot_size;
  /* Once the slab is gone, a second free of the next slot reads a tag here. */
  block_erase(segment, offset + slot_size);
  if (!was_free)
    list_insert(segment, class_head(segment, slot_size), slab);
  else if (unlikely(emptied))
    slab_release(segment, slab);
}

/* The smallest slot of `slot_size` or more that is free, for a heap that is full. */
static SNUG_COLD uint32_t slot_alloc_larger(struct segment *segment, uint32_t slot_size) {
  for (; slot_size <= largest_slot(segment); slot_size += 8)
    if (class_of(segment, slot_size)->partial)
      return slot_alloc(segment, class_of(segment, slot_size)->partial, slot_size);
  return 0;
}

/* The strategy's calls. */

static SNUG_HOT uint32_t slot_size_for(const struct segment *segment, size_t bytes) {
  return (((uint32_t)bytes - 1) | segment->mask) + 1;
}

/* For a request that no slab of its class can serve. */
static SNUG_HOT uint32_t tagged_alloc(struct segment *segment, size_t bytes) {
  uint32_t size = engine_size_for(segment, bytes), slot_size = slot_size_for(segment, bytes);
  bool small = bytes - 1 < largest_slot(segment);
  if (small && (X_ALL || size > slot_size) &&
      class_of(segment, slot_size)->demand >= demand_for_slabs(slot_size)) {
    uint32_t offset = slab_make(segment, slot_size, bytes);
    if (offset)
      return offset;
  }
  uint32_t block = engine_alloc(segment, size);
  if (unlikely(!block))
    return slot_alloc_larger(segment, slot_size ? slot_size : 8);
  if (small) {
    class_of(segment, slot_size)->demand++;
    block_mark(segment, block, size > slot_size);
  }
  return tagged_adopt(segment, block);
}

static SNUG_HOT uint32_t partial_slab_for(const struct segment *segment, size_t bytes) {
  bool small = bytes - 1 < largest_slot(segment);
  return small ? class_of(segment, slot_size_for(segment, bytes))->partial : 0;
}

uint32_t snug_default_alloc(snug_heap *heap, size_t bytes, uint32_t alignment) {
  struct segment *segment = &heap->segment;
  if (alignment)
    return tagged_adopt(segment,
                        engine_alloc_aligned(segment, engine_size_for(segment, bytes), alignment));
  uint32_t slab = partial_slab_for(segment, bytes);
  return slab ? slot_alloc(segment, slab, slot_size_for(segment, bytes))
              : tagged_alloc(segment, bytes);
}

static SNUG_APART void *malloc_tagged(snug_heap *heap, size_t size) {
  uint32_t offset = size <= SNUG_HEAP_MAX_REQUEST ? tagged_alloc(&heap->segment, size) : 0;
  return offset ? segment_at(&heap->segment, offset) : snug_general_alloc(heap, size, 1);
}

void *snug_heap_malloc(snug_heap *heap, size_t size) {
  struct segment *segment = &heap->segment;
  if (unlikely(!FULL_BUILD || !heap->plain))
    return snug_general_alloc(heap, size, 1);
  uint32_t slab = partial_slab_for(segment, size);
  if (!slab)
    return malloc_tagged(heap, size);
  return segment_at(segment, slot_alloc(segment, slab, slot_size_for(segment, size)));
}

void snug_default_release(snug_heap *heap, uint32_t offset) {
  struct segment *segment = &heap->segment;
  uint32_t slab = slab_holding(segment, offset);
  uint64_t bit;
  if (!slab)
    tagged_release(segment, offset);
  else if (!slot_find(segment, slab, offset, &bit))
    slot_release(segment, slab, offset, bit);
}

static SNUG_APART void free_tagged(snug_heap *heap, void *pointer) {
  size_t offset = segment_offset(&heap->segment, pointer);
  if (unlikely(block_misuse(&heap->segment, offset)))
    snug_general_free(heap, pointer);
  else
    tagged_release(&heap->segment, (uint32_t)offset);
}

void snug_heap_free(snug_heap *heap, void *pointer) {
  struct segment *segment = &heap->segment;
  size_t offset = segment_offset(segment, pointer);
  if (!unlikely(!FULL_BUILD || !heap->plain)) {
    uint32_t slab = slab_holding(segment, offset);
    uint64_t bit;
    if (!slab) {
      free_tagged(heap, pointer);
      return;
    }
    if (!slot_find(segment, slab, (uint32_t)offset, &bit)) {
      slot_release(segment, slab, (uint32_t)offset, bit);
      return;
    }
  }
  snug_general_free(heap, pointer);
}

int snug_default_usable(const snug_heap *heap, size_t offset, size_t *usable) {
  const struct segment *segment = &heap->segment;
  uint32_t slab = slab_holding(segment, offset);
  uint64_t bit;
  int misuse =
      slab ? slot_find(segment, slab, (uint32_t)offset, &bit) : block_misuse(segment, offset);
  if (!misuse)
    *usable = slab ? slab_slot_size(slab_at(segment, slab))
                   : engine_usable(segment, block_size(segment, (uint32_t)offset));
  return misuse;
}

uint32_t snug_default_resize(snug_heap *heap, uint32_t offset, size_t bytes, bool may_slide) {
  struct segment *segment = &heap->segment;
  uint32_t slab = slab_holding(segment, offset);
  if (slab)
    return bytes <= slab_slot_size(slab_at(segment, slab)) ? offset : 0;
  uint32_t before = block_size(segment, offset);
  uint32_t block = engine_resize(segment, offset, engine_size_for(segment, bytes), may_slide);
  if (block)
    heap_count_used(heap, block_size(segment, block) - before);
  return block;
}

size_t snug_default_largest(const snug_heap *heap) {
  const struct segment *segment = &heap->segment;
  size_t largest = engine_largest(segment, bins_largest(segment, &tuned_of(segment)->bins));
  for (uint32_t slot_size = largest_slot(segment); slot_size > largest; slot_size -= 8)
    if (class_of(segment, slot_size)->partial)
      return slot_size;
  return largest;
}
