#include "slab.h"

#include "../heap/slots.h"
#include "budget.h"
#include "pages.h"
#include "report.h"

enum {
  MAX_SLAB = MAX_FRAMES * FRAME,
  SLAB_STEP = FRAME / 2,
  /* A slab takes a hole smaller than it wants only if this many slots fit. */
  SLOTS_IN_HOLE = 16,
  /* A slab with so few used slots lends its other frames. */
  FEW_SLOTS = 4
};

struct slab {
  uintptr_t seal; /* first, where an overflow from the block below arrives */
  struct slab *next, *previous;
  uint32_t words; /* a bit for each word of `free` that is not 0 */
  uint16_t first; /* from here to the first slot */
  uint16_t inverse;
  uint16_t slots, used;
  uint8_t class;
  uint8_t lent; /* a bit for each frame */
  slot_bits free[];
};

uint32_t class_reciprocal[CLASSES];

void slabs_init(void) {
  for (uint32_t class = 1; class < CLASSES; class ++)
    class_reciprocal[class] =
        (uint32_t)((((uint64_t)1 << 32) + SLOT_DRIFT) / (class * ALIGNMENT) + 1);
}

static SNUG_HOT struct slab *slab_checked(struct slab *slab) {
  if (unlikely(slab->seal != ((uintptr_t)slab ^ os_secret)))
    report_misuse(SNUG_CORRUPT_HEAP, slab);
  return slab;
}

static SNUG_HOT char *slab_first(const struct slab *slab) {
  return (char *)slab + slab->first;
}

static SNUG_HOT uint32_t slab_index(const struct slab *slab, const void *slot) {
  return slot_index((uint32_t)((const char *)slot - slab_first(slab)), slab->inverse);
}

static size_t slab_bytes(const struct slab *slab) {
  return ALIGNMENT + slab->first + (size_t)slab->slots * slab->class * ALIGNMENT;
}

/* A slab goes to the back, so that more of it is freed before it is used again. */
static void ring_add(struct slab_class *class, struct slab *slab) {
  struct slab *front = class->partial;
  slab->next = front ? front : slab;
  slab->previous = front ? slab_checked(front)->previous : slab;
  slab->next->previous = slab->previous->next = slab;
  class->partial = slab->next;
}

static void ring_remove(struct slab_class *class, struct slab *slab) {
  slab->next->previous = slab->previous;
  slab->previous->next = slab->next;
  if (class->partial == slab)
    class->partial = slab->next == slab ? NULL : slab->next;
}

/* How many slots fit in a slab of `bytes`, each with its bit. */
static uint32_t slots_in(uint32_t bytes, uint32_t size) {
  return (bytes - ALIGNMENT - (uint32_t)sizeof(struct slab) - 8) * 8 / (8 * size + 1);
}

/* Of the sizes near that which the class's demand calls for, the one that wastes least. */
static uint32_t slab_size(const struct slab_class *class, uint32_t size) {
  uint32_t slabs = (uint32_t)at_most(class->slabs, UINT32_MAX);
  uint32_t wanted = slots_wanted(slabs, FRAME, SLAB_STEP, MAX_SLAB) / FRAME * FRAME;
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
  uint32_t slot = (uint32_t)(uintptr_t)slab_first(slab) + below * slab->class * ALIGNMENT;
  /* Rounded down, and one more for the low bits, so that a slot's product is just above. */
  uint32_t phase = slot * class_reciprocal[slab->class] / ENTRY_PHASE - 1;
  return phase * ENTRY_PHASE | frame << 8 | slab->class;
}

static void slab_enter_in_map(const struct slab *slab, bool present) {
  uint32_t *entry = &area_of(slab)->slab_map[area_offset(slab) / FRAME];
  for (uint32_t frame = 0; frame < slab_bytes(slab) / FRAME; frame++)
    entry[frame] = present ? entry_for(slab, frame) : 0;
}

static SNUG_APART struct slab *slab_make(struct arena *arena, size_t class_index) {
  struct slab_class *class = &arena->classes[class_index];
  uint32_t size = (uint32_t)class_index * ALIGNMENT;
  struct cut cut = {.size = slab_size(class, size), .alignment = FRAME};
  cut.least = (uint32_t)at_most(round_up(SLOTS_IN_HOLE * size, FRAME), cut.size);
  struct slab *slab = arena_cut(arena, &cut);
  if (!slab)
    return NULL;

  uint32_t bytes = tagged_size(slab) / FRAME * FRAME, slots = slots_in(bytes, size);
  uint32_t words = (slots + SLOTS_PER_WORD - 1) / SLOTS_PER_WORD;
  *slab = (struct slab){.seal = (uintptr_t)slab ^ os_secret,
                        .words = (uint32_t)slots_all(words),
                        .first = (uint16_t)(bytes - ALIGNMENT - slots * size),
                        .inverse = slot_inverse(size),
                        .slots = (uint16_t)slots,
                        .class = (uint8_t)class_index};
  memset(slab->free, 0xff, words * sizeof *slab->free);
  slab->free[words - 1] = slots_all(slots - (words - 1) * SLOTS_PER_WORD);
  slab_enter_in_map(slab, true);
  ring_add(class, slab);
  class->slabs++;
  class->slots += slots;
  arena->slab_bytes += tagged_size(slab);
  return slab;
}

/* A bit for each frame that holds the descriptor or a part of a used slot. */
static uint32_t frames_in_use(const struct slab *slab) {
  uint32_t frames = 1, size = slab->class * ALIGNMENT;
  for (uint32_t base = 0; base < slab->slots; base += SLOTS_PER_WORD) {
    slot_bits used = ~slab->free[base / SLOTS_PER_WORD] &
                     slots_all((uint32_t)at_most(slab->slots - base, SLOTS_PER_WORD));
    while (used) {
      uint32_t start = ALIGNMENT + slab->first + (base + slots_take(&used)) * size;
      frames |= 1U << start / FRAME | 1U << (start + size - 1) / FRAME;
    }
  }
  return frames;
}

/* Lends exactly the frames in `lent`. Those that change have no used slot, so
 * nobody is reading their entries. */
static SNUG_APART void slab_lend(struct arena *arena, struct slab *slab, uint32_t lent) {
  struct area *area = area_of(slab);
  uint32_t start = area_offset(slab) - ALIGNMENT, frames = (uint32_t)slab_bytes(slab) / FRAME;
  lent &= (1U << frames) - 1;
  for (uint32_t frame = 1, run = 1; frame < frames; frame++) {
    /* 1 to lend, -1 to take back, or 0. */
    size_t change = (size_t)(lent >> frame & 1) - (slab->lent >> frame & 1);
    uint32_t end = start + (frame + 1) * FRAME;
    run = lent >> frame & 1 ? run : frame + 1;
    if (!change)
      continue;
    area->slab_map[start / FRAME + frame] += (uint32_t)change * LENT_FRAME;
    arena->used -= change * FRAME;
    arena->slab_bytes -= change * FRAME;
    if (change == 1)
      pages_lend(area, start + run * FRAME, end);
    else
      pages_forget(area, end - FRAME, end);
  }
  slab->lent = (uint8_t)lent;
}

/* Takes back the lent frames. The slots of one that was purged need their keys again. */
static SNUG_APART void slab_reclaim(struct arena *arena, struct slab *slab) {
  size_t size = (size_t)slab->class * ALIGNMENT;
  char *frame = (char *)slab - ALIGNMENT, *slot = slab_first(slab);
  for (uint32_t lent = slab->lent; lent; lent >>= 1) {
    frame += FRAME;
    if (lent & 1 && !block_has_key(slot))
      for (; slot < frame; slot += size)
        *block_key_at(slot) = block_key(slot);
    else if (slot < frame)
      slot += (size_t)(frame - slot + (ptrdiff_t)size - 1) / size * size;
  }
  slab_lend(arena, slab, 0);
}

static SNUG_APART void slab_release(struct arena *arena, struct slab *slab) {
  if (slab->lent)
    slab_lend(arena, slab, 0);
  struct slab_class *class = &arena->classes[slab->class];
  ring_remove(class, slab);
  slab_enter_in_map(slab, false);
  class->slabs--;
  class->slots -= slab->slots;
  arena->slab_bytes -= tagged_size(slab);
  arena_release(arena, slab);
}

/* Fills the array downwards from `top` to `floor`, or until the slab is full. */
static SNUG_HOT void **slab_take(struct slab *slab, void **top, void **floor) {
  size_t size = (size_t)slab->class * ALIGNMENT;
  size_t count = at_most((size_t)(top - floor), (size_t)slab->slots - slab->used);
  slab->used = (uint16_t)(slab->used + count);
  for (floor = top - count; top != floor;) {
    uint32_t at = lowest_bit(slab->words);
    char *base = slab_first(slab) + at * size * SLOTS_PER_WORD;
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

size_t slabs_take(struct arena *arena, size_t class_index, void **end, size_t count) {
  struct slab_class *class = &arena->classes[class_index];
  void **top = end, **floor = end - count;
  arena_enter(arena);
  /* A new slab only for a call that would get nothing without one. */
  while (top != floor && (class->partial || (top == end && slab_make(arena, class_index)))) {
    struct slab *slab = slab_checked(class->partial);
    if (unlikely(slab->lent)) {
      if (top != end || !budget_allows(slab_bytes(slab)))
        break;
      slab_reclaim(arena, slab);
    }
    top = slab_take(slab, top, floor);
    if (!slab->words)
      ring_remove(class, slab);
  }
  class->taken += (size_t)(end - top);
  arena_leave(arena);
  return (size_t)(end - top);
}

/* Frees the run of slots from `slots` on that lie in `slab`; returns its end. */
static SNUG_HOT void **slab_give(struct slab *slab, void **slots, void **end) {
  char *first = slab_first(slab);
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
  words |= 1U << at;
  slab->words = words;
  return slots;
}

size_t slabs_give(void **slots, size_t count) {
  size_t runs = 0;
  /* One arena at a time; the slots of the others gather at the front. */
  for (void **end = slots + count, **others; end != slots; end = others) {
    struct arena *arena = area_of(*slots)->arena;
    others = slots;
    arena_enter(arena);
    for (void **at = slots; at != end;) {
      if (area_of(*at)->arena != arena) {
        *others++ = *at++;
        continue;
      }
      struct slab *slab = slab_checked(slab_of(*at));
      struct slab_class *class = &arena->classes[slab->class];
      if (!slab->words)
        ring_add(class, slab);
      size_t freed = (size_t)(slab_give(slab, at, end) - at);
      slab->used = (uint16_t)(slab->used - freed);
      class->taken -= freed;
      at += freed;
      runs++;
      if (unlikely(slab->used <= FEW_SLOTS)) {
        if (slab->used)
          slab_lend(arena, slab, ~frames_in_use(slab));
        else
          slab_release(arena, slab);
      }
    }
    arena_leave(arena);
  }
  return runs;
}

bool slab_slot_is_free(const void *pointer) {
  struct arena *arena = area_of(pointer)->arena;
  arena_enter(arena);
  const struct slab *slab = slab_checked(slab_of(pointer));
  uint32_t index = slab_index(slab, pointer);
  bool is_free = slab->free[index / SLOTS_PER_WORD] & slot_bit(index);
  arena_leave(arena);
  return is_free;
}
