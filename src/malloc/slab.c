#include "slab.h"

enum {
  SLOTS_IN_HOLE = 16, /* a slab takes a hole smaller than it wants only if this many slots fit */
  OPEN_FRAMES = 4     /* at a time. More: faults cost less on average, and the slowest call more */
};

uint32_t class_reciprocal[CLASSES];

void slabs_init(void) {
  for (uint32_t class = 1; class < CLASSES; class ++)
    class_reciprocal[class] =
        (uint32_t)((((uint64_t)1 << 32) + SLOT_DRIFT) / (class * ALIGNMENT) + 1);
}

static SNUG_HOT uint32_t slab_index(const struct slab *slab, const void *slot) {
  return slot_index((uint32_t)((const char *)slot - slab_slot(slab, 0)), slab->inverse);
}

static SNUG_HOT struct link **ring_of(struct slabs *slabs, const struct slab *slab) {
  struct slab_class *class = &slabs->classes[slab->class];
  return slab->is_sparse ? &class->sparse : &class->partial;
}

/* A slab goes to the back, so that more of it is freed before it is used again. */
static SNUG_HOT void slab_enlist(struct slabs *slabs, struct slab *slab, bool is_sparse) {
  slab->is_sparse = is_sparse;
  slabs->sparse_bytes += is_sparse * (size_t)slab->frames * FRAME;
  ring_append(ring_of(slabs, slab), &slab->head.link);
}

static SNUG_HOT void slab_unlist(struct slabs *slabs, struct slab *slab) {
  slabs->sparse_bytes -= slab->is_sparse * (size_t)slab->frames * FRAME;
  ring_remove(ring_of(slabs, slab), &slab->head.link);
}

/* How many slots fit in a slab of `bytes`, each with its bit. */
static uint32_t slots_in(uint32_t bytes, uint32_t size) {
  return (bytes - ALIGNMENT - (uint32_t)sizeof(struct slab) - 8) * 8 / (8 * size + 1);
}

/* Of the sizes near that which the class's demand calls for, the one that wastes least. */
static uint32_t slab_size(const struct slab_class *class, uint32_t size) {
  uint32_t slabs = (uint32_t)at_most(class->slabs, UINT32_MAX);
  uint32_t wanted = slots_wanted(slabs, FRAME, FRAME / 2, MAX_SLAB) / FRAME * FRAME;
  uint32_t best = wanted, best_slots = slots_in(best, size);
  for (uint32_t bytes = wanted - FRAME; 2 * bytes > wanted; bytes -= FRAME) {
    uint32_t slots = slots_in(bytes, size);
    if (slots * best > best_slots * bytes) {
      best = bytes;
      best_slots = slots;
    }
  }
  return best;
}

static uint32_t entry_for(const struct slab *slab, uint32_t frame) {
  uint32_t below = frame ? slot_index(frame * FRAME - ALIGNMENT - slab->first, slab->inverse) : 0;
  uint32_t slot = (uint32_t)(uintptr_t)slab_slot(slab, below);
  /* Rounded down, and one more for the low bits, so that a slot's product is just above. */
  uint32_t phase = slot * class_reciprocal[slab->class] / ENTRY_PHASE - 1;
  return phase * ENTRY_PHASE | frame * 256 | slab->class;
}

static struct slab *slab_make(struct slab_class *class, struct pool *pool, uint32_t size,
                              bool may_grow) {
  struct cut cut = {.size = slab_size(class, size), .alignment = FRAME, .may_grow = may_grow};
  cut.least = at_most(round_up(SLOTS_IN_HOLE * size, FRAME), cut.size);
  size_t committed = pool->committed;
  struct slab *slab = tagged_alloc(pool, &cut);
  if (!slab)
    return NULL;
  uint32_t bytes = tagged_size(slab), slots = slots_in(bytes, size);
  *slab = (struct slab){.head.canary = block_key(slab),
                        .first = (uint16_t)(bytes - ALIGNMENT - slots * size),
                        .inverse = slot_inverse(size),
                        .class = (uint8_t)(size / ALIGNMENT),
                        .frames = (uint8_t)(bytes / FRAME),
                        .is_clean = pool->committed - committed > FRAME};
  memset(slab->free, 0, round_up(slots, SLOTS_PER_WORD) / 8);
  class->slabs++;
  return slab;
}

bool slabs_grow(struct slabs *slabs, struct pool *pool, size_t class_index, bool may_grow) {
  struct slab_class *class = &slabs->classes[class_index];
  uint32_t size = (uint32_t)class_index * ALIGNMENT;
  struct slab *slab = class->opening ? class->opening : slab_make(class, pool, size, may_grow);
  if (!slab)
    return false;
  /* A new slab's tags have cost a fault already, so that call opens no further frame. */
  uint32_t first = slab->open, step = !slab->is_clean ? MAX_FRAMES : first ? OPEN_FRAMES : 1;
  uint32_t open = (uint32_t)at_most(first + step, slab->frames);
  uint32_t slots = (open * FRAME - ALIGNMENT - slab->first + size - 1) / size;
  /* This is no guess: keys are about to be written to each of these pages. */
  if (slab->is_clean && open > first + 1 && os_page == FRAME)
    os_prefault((char *)slab - ALIGNMENT + first * FRAME, (open - first) * FRAME);
  uintptr_t secret = os_secret, end = (uintptr_t)slab_slot(slab, slots);
#pragma GCC unroll 4
  for (uintptr_t slot = (uintptr_t)slab_slot(slab, slab->slots); slot < end; slot += size)
    ((uintptr_t *)slot)[1] = slot ^ secret;
  for (; slab->open < open; slab->open++)
    relaxed_store(map_entry(slab) + slab->open, entry_for(slab, slab->open));
  bitmap_fill(free_slots(slab), slab->slots, slots, true);
  slab->words = (uint32_t)word_mask(slab->slots / SLOTS_PER_WORD, (slots - 1) / SLOTS_PER_WORD + 1);
  class->slots += slots - slab->slots;
  class->free += slots - slab->slots;
  class->opening = open < slab->frames ? slab : NULL;
  slab->slots = (uint16_t)slots;
  slab_enlist(slabs, slab, false);
  return true;
}

void slab_retire(struct slabs *slabs, struct slab *slab) {
  struct slab_class *class = &slabs->classes[slab->class];
  slab_unlist(slabs, slab);
  class->opening = class->opening == slab ? NULL : class->opening;
  class->slabs--;
  class->slots -= slab->slots;
  class->free -= (size_t)(slab->slots - slab->used);
}

void slab_free(struct slab_head *head) {
  for (size_t frame = tagged_size(head) / FRAME; frame--;)
    relaxed_store(map_entry(head) + frame, 0);
  tagged_free(head);
}

/* Fills the array downwards from `top` to `floor`, or until the slab is full. */
static SNUG_HOT void **slab_take(struct slab *slab, void **top, void **floor) {
  size_t size = (size_t)slab->class * ALIGNMENT;
  size_t count = at_most((size_t)(top - floor), (size_t)slab->slots - slab->used);
  slab->used = (uint16_t)(slab->used + count);
  for (floor = top - count; top != floor;) {
    uint32_t at = lowest_bit(slab->words);
    char *base = slab_slot(slab, at * SLOTS_PER_WORD);
    slot_bits free = slab->free[at];
    if (!~free && top - floor >= SLOTS_PER_WORD) {
      /* As in a fresh slab. The compiler stores several at once. */
      top -= SLOTS_PER_WORD;
      base += SLOTS_PER_WORD * size;
      for (size_t each = 0; each < SLOTS_PER_WORD; each++)
        top[each] = base -= size;
      free = 0;
    }
    while (free && top != floor)
      *--top = base + slots_take(&free) * size;
    slab->free[at] = free;
    slab->words ^= (uint32_t)!free << at;
  }
  return top;
}

void **slabs_take(struct slabs *slabs, size_t class_index, void **top, void **floor) {
  struct slab_class *class = &slabs->classes[class_index];
  void **start = top;
  while (top != floor && (class->partial || (top == start && class->sparse))) {
    struct slab *slab = slab_at(class->partial ? class->partial : class->sparse, 0);
    top = slab_take(slab, top, floor);
    if (!slab->words || slab->is_sparse) {
      slab_unlist(slabs, slab);
      if (slab->words)
        slab_enlist(slabs, slab, false);
    }
  }
  class->free -= (size_t)(start - top);
  return top;
}

/* Sets the bits of the run of slots from `slots` on that lie in `slab`; gives its end. */
static SNUG_HOT void **slab_give(struct slab *slab, void **slots, void **end) {
  char *first = slab_slot(slab, 0);
  uint32_t span = (uint32_t)slab->slots * slab->class * ALIGNMENT, inverse = slab->inverse;
  uint32_t words = slab->words;
  size_t offset = (size_t)((char *)*slots - first);
  if (unlikely(offset >= span))
    report_misuse(SNUG_DOUBLE_FREE, *slots);
  /* Neighbours share a word, which stays in a register meanwhile. */
  uint32_t at = slot_index((uint32_t)offset, inverse) / SLOTS_PER_WORD;
  uint64_t free = slab->free[at];
  do {
    uint32_t index = slot_index((uint32_t)offset, inverse);
    if (index / SLOTS_PER_WORD != at) {
      slab->free[at] = free;
      words |= 1U << at;
      free = slab->free[at = index / SLOTS_PER_WORD];
    }
    if (unlikely(free & slot_bit(index)))
      report_misuse(SNUG_DOUBLE_FREE, *slots);
    free |= slot_bit(index);
  } while (++slots != end && (offset = (uintptr_t)*slots - (uintptr_t)first) < span);
  slab->free[at] = free;
  slab->words = words | 1U << at;
  return slots;
}

/* An empty slab is freed, unless its class would have to make a new one for the next request. */
static SNUG_APART void slab_thin_out(struct slabs *slabs, struct slab *slab) {
  if (!slab->used && slabs->classes[slab->class].free > slab->slots) {
    slab_retire(slabs, slab);
    slab_free(&slab->head);
  } else if (!slab->is_sparse && (!slab->used || slab_has_free_page(slab))) {
    slab_unlist(slabs, slab);
    slab_enlist(slabs, slab, true);
  }
}

void **slabs_give(struct slabs *slabs, void **slots, void **end) {
  struct slab *slab = slab_of(*slots);
  if (!slab->words)
    slab_enlist(slabs, slab, false);
  end = slab_give(slab, slots, end);
  size_t was_used = slab->used;
  slab->used = (uint16_t)(was_used - (size_t)(end - slots));
  slabs->classes[slab->class].free += (size_t)(end - slots);
  /* The search for a free page is repeated only when the used slots fall below a power of two. */
  if (unlikely((was_used ^ slab->used) > slab->used))
    slab_thin_out(slabs, slab);
  return end;
}

bool slab_slot_is_free(const void *slot) {
  struct slab *slab = slab_of(slot);
  return bitmap_get(free_slots(slab), slab_index(slab, slot));
}

bool slab_has_free_page(struct slab *slab) {
  uintptr_t end = (uintptr_t)slab_slot(slab, slab->slots);
  for (uintptr_t page = round_up((uintptr_t)slab, os_page); page + os_page <= end;
       page += os_page) {
    size_t size = (size_t)slab->class * ALIGNMENT, offset = page - (uintptr_t)slab_slot(slab, 0);
    size_t past = (offset + os_page + size - 1) / size;
    if (bitmap_find(free_slots(slab), offset / size, past, false) == past)
      return true;
  }
  return false;
}
