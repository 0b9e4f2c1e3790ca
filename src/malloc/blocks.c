#include "blocks.h"

#include "sampler/holes.h"

enum {
  /* The most slabs mixed for one request. More: less growth, for a slower worst case. */
  MIX_ATTEMPTS = 4,
  SHORT_BLOCK = 3 * FRAME, /* up to this size, a copy costs about as much as a merge and a cut */
  SCATTERED_RUN = 4        /* blocks are scattered if fewer than this in a row share a slab */
};

/* A request on its way. The blocks found so far lie from `top` up to `end`. */
struct order {
  struct request *request;
  size_t size; /* of a block with no tag */
  void **top, **floor, **end;
};

static SNUG_HOT bool is_served(const struct order *order) {
  return order->top != order->end;
}

static SNUG_HOT bool fits_slot(const struct order *order) {
  return order->size <= MAX_SLOT && !(order->size & (order->request->alignment - 1));
}

/* Whether a tag would push the next such block a whole step of the alignment further, and that step
 * is a share of the block worth saving. */
static SNUG_HOT bool shuns_tag(const struct order *order) {
  size_t bytes = order->request->bytes, alignment = order->request->alignment;
  return alignment >= bytes / WASTE_SHARE && bytes > MAX_SLOT &&
         bytes + alignment <= MAX_MIXED_SLAB / 2 &&
         round_up(bytes, alignment) < bytes + TAGGED_OVERHEAD;
}

static SNUG_HOT bool note_taken(struct arena *arena, struct order *order, void **top) {
  arena_count_blocks(arena, order->size, (size_t)(order->top - top));
  order->top = top;
  return is_served(order);
}

static SNUG_HOT bool take_slots(struct arena *arena, struct order *order) {
  return note_taken(arena, order,
                    slabs_take(&arena->slabs, order->size / ALIGNMENT, order->top, order->floor));
}

static bool take_mixed(struct arena *arena, struct order *order) {
  return order->size < MAX_MIXED_SLAB &&
         note_taken(arena, order,
                    mixed_take(&arena->mixed, order->size, order->request->alignment, order->top,
                               order->floor));
}

static SNUG_HOT bool take_tagged(struct arena *arena, struct order *order, bool may_grow) {
  struct request *request = order->request;
  struct cut cut = {.size = tagged_size_for(request->bytes),
                    .alignment = request->alignment,
                    .may_grow = may_grow,
                    .is_growing = request->is_growing,
                    .is_zeroed = request->is_zeroed};
  for (void *block; order->top != order->floor && (block = tagged_alloc(&arena->pool, &cut));) {
    *--order->top = block_set_key(block);
    arena_count_blocks(arena, tagged_usable(cut.size), 1);
    request->committed = cut.committed;
  }
  return is_served(order);
}

/* While requests repeat one size, blocks are cut in rows that double up to a slab's size. All but
 * the first wait on their quick list, within the arena's slack. */
static SNUG_HOT bool take_row(struct arena *arena, struct order *order, bool may_grow) {
  struct cut cut = {.size = arena->row_size, .may_grow = may_grow};
  size_t usable = tagged_usable(cut.size);
  cut.extra = at_most(at_most(arena->row_blocks, MAX_SLAB / cut.size - 1),
                      arena_slack(arena) / block_weight(usable));
  char *block = tagged_alloc(&arena->pool, &cut);
  if (!block)
    return false;
  arena->row_blocks += cut.extra + 1;
  arena_count_blocks(arena, usable, cut.extra + 1);
  for (size_t each = cut.extra; each; each--)
    quick_push(&arena->quick, block + each * cut.size, usable);
  *--order->top = block_set_key(block);
  return true;
}

static SNUG_HOT bool suits_row(const struct request *request) {
  return request->alignment == ALIGNMENT && !request->is_zeroed && !request->is_growing &&
         !usage_is_limited();
}

/* Cuts the block from the engine, or a slab for it. */
static bool take_new(struct arena *arena, struct order *order, bool may_grow) {
  if (fits_slot(order))
    return slabs_grow(&arena->slabs, &arena->pool, order->size / ALIGNMENT, may_grow) &&
           take_slots(arena, order);
  if (shuns_tag(order))
    return mixed_make(&arena->mixed, &arena->pool, may_grow) && take_mixed(arena, order);
  size_t size = tagged_size_for(order->request->bytes);
  if (size == arena->row_size && suits_row(order->request))
    return take_row(arena, order, may_grow);
  if (!take_tagged(arena, order, may_grow))
    return false;
  arena->row_size = size <= MAX_SLAB / 2 ? size : 0;
  arena->row_blocks = 0;
  return true;
}

/* Whether it is worth cutting slots from the engine's holes, each with a tag. */
static bool has_many_holes(const struct arena *arena) {
  size_t holes = arena_holes(arena);
  for (size_t class = 1; holes && class < CLASSES; class ++)
    holes = excess(holes, arena->slabs.classes[class].free * class * ALIGNMENT);
  return holes;
}

static bool take_committed(struct arena *arena, struct order *order) {
  if (fits_slot(order) && take_slots(arena, order))
    return true;
  /* Mixed slabs are slower, but if they were passed over, each phase would leave more of them. */
  bool prefers_mixed = shuns_tag(order) || arena_holes(arena);
  do
    if (prefers_mixed ? take_mixed(arena, order) || take_new(arena, order, false)
                      : take_new(arena, order, false) || take_mixed(arena, order))
      return true;
  while (quick_weight(&arena->quick) > arena_slack(arena) &&
         (arena_evict(arena, order->size) || arena_evict(arena, 0)));
  if (fits_slot(order) && has_many_holes(arena) && take_tagged(arena, order, false))
    return true;
  for (size_t attempt = 0; attempt < MIX_ATTEMPTS + order->size / MAX_SLAB; attempt++)
    if (!arena_mix(arena) || take_mixed(arena, order))
      break;
  return is_served(order);
}

/* An arena whose free memory does not fit gives back as much, since this one is about to grow. */
static bool take_from_neighbours(struct arena *arena, struct order *order) {
  size_t probes = 1 + order->size / FRAME, missing = fits_slot(order) ? MAX_SLAB : order->size;
  for (struct arena *other;
       !is_served(order) && (other = arena_enter_neighbour(arena, order->size, &probes));) {
    quick_collect(&other->quick);
    if (!take_committed(other, order)) {
      missing = arena_make_room(other, missing, false);
      arena->neighbour++;
    }
    arena_leave(other);
  }
  return is_served(order);
}

/* A block of the quick lists that did not suit is merged, or such blocks would pile up under those
 * that do. */
static bool take_quick(struct arena *arena, struct order *order) {
  const struct request *request = order->request;
  quick_collect(&arena->quick);
  if (request->bytes <= MAX_SLOT || !arena->quick.blocks)
    return false;
  void *block =
      request->is_growing ? NULL : quick_pop(&arena->quick, request->bytes, request->alignment);
  if (block) {
    *--order->top = block;
    return true;
  }
  if (arena->quick.lists[quick_index(request->bytes)])
    arena_evict(arena, request->bytes);
  /* Merging large blocks costs little beside their use, and they decide where others fit. */
  while (arena_evict(arena, 2 * CHUNK))
    ;
  return false;
}

static SNUG_HOT bool arena_allows(const struct arena *arena, size_t more) {
  return usage_allows(arena->used - arena->reported + more);
}

size_t blocks_take(struct arena *arena, struct request *request, void **top, size_t count) {
  struct order order = {request, round_up(at_least(request->bytes, 1), ALIGNMENT), top, 0, top};
  arena_enter(arena);
  order.floor = top - (arena_allows(arena, count * order.size) ? count : 1);
  if (!take_quick(arena, &order) && arena_allows(arena, order.size) &&
      !take_committed(arena, &order) && !take_from_neighbours(arena, &order) &&
      !take_new(arena, &order, true)) {
    /* A block may fit where a slab does not. */
    order.floor = top - 1;
    take_tagged(arena, &order, true);
  }
  arena_leave(arena);
  return (size_t)(top - order.top);
}

/* Frees the blocks of one arena, and gathers the others at the front; gives their end. */
static void **give_to(struct arena *arena, void **blocks, void **end, size_t *runs) {
  void **others = blocks;
  while (blocks != end) {
    size_t class = entry_class(slab_entry(*blocks));
    if (arena_of(*blocks) != arena) {
      *others++ = *blocks++;
      continue;
    }
    ++*runs;
    if (class) {
      void **next = slabs_give(&arena->slabs, blocks, end);
      arena_count_blocks(arena, class * ALIGNMENT, (size_t)(blocks - next));
      blocks = next;
    } else {
      arena_release(arena, *blocks++);
    }
  }
  return others;
}

bool blocks_give(void **blocks, size_t count) {
  size_t runs = 0;
  bool is_large = false;
  count = holes_drop(blocks, count);
  for (void **end = blocks + count; blocks != end;) {
    struct arena *arena = arena_of(*blocks);
    if (unlikely(!arena)) {
      blocks++;
      continue;
    }
    arena_enter(arena);
    end = give_to(arena, blocks, end, &runs);
    is_large |= arena->pool.committed > RETAIN_BASE;
    arena_leave(arena);
  }
  return is_large && runs > count / SCATTERED_RUN;
}

SNUG_APART void blocks_give_locked(struct arena *arena, void *block, size_t usable) {
  if (quick_weight(&arena->quick) + usable < RETAIN_BASE)
    quick_push(&arena->quick, block, usable);
  else
    arena_release(arena, block);
  arena_leave(arena);
}

/* The arena's own threads may be asleep, so once a chunk's worth waits, this thread collects it. */
SNUG_APART void blocks_give_remote(void *block, size_t usable) {
  struct arena *arena = arena_of(block);
  if (!arena || quick_push_remote(&arena->quick, block, usable) <= CHUNK)
    return;
  arena_enter(arena);
  quick_collect(&arena->quick);
  while (quick_weight(&arena->quick) > RETAIN_BASE)
    arena_evict(arena, 0);
  arena_leave(arena);
}

bool blocks_resize(void *block, size_t bytes, bool may_grow) {
  struct arena *arena = arena_of(block);
  size_t had = tagged_size(block), size = tagged_size_for(bytes);
  if (!arena)
    return false;
  arena_enter(arena);
  bool is_allowed = size <= had || arena_allows(arena, size - had), is_resized = false;
  /* A block that grows by much is better moved to another arena's spare memory. */
  size_t probes = 1 + size / FRAME;
  struct arena *other =
      size > had + at_least(had / 2, CHUNK) ? arena_enter_neighbour(arena, size, &probes) : NULL;
  if (other) {
    may_grow = false;
    arena_leave(other);
  }
  /* Any block of the quick lists may be in the way, and merged ones leave more room if it moves. */
  while (is_allowed && !(is_resized = tagged_resize(block, size, may_grow)) && size > SHORT_BLOCK &&
         arena_evict(arena, 0))
    ;
  if (is_resized) {
    arena_count_blocks(arena, tagged_usable(had), (size_t)-1);
    arena_count_blocks(arena, tagged_usable(size), 1);
  }
  arena_leave(arena);
  return is_resized;
}

bool blocks_is_free(const void *block) {
  struct arena *arena = arena_of(block);
  if (!arena)
    return false;
  arena_enter(arena);
  bool is_free =
      entry_class(slab_entry(block)) ? slab_slot_is_free(block) : quick_holds(&arena->quick, block);
  arena_leave(arena);
  return is_free;
}

void *metadata_alloc(struct arena *arena, size_t bytes) {
  struct cut cut = {.size = tagged_size_for(bytes), .may_grow = true};
  arena_enter(arena);
  void *pointer = tagged_alloc(&arena->pool, &cut);
  arena_leave(arena);
  return pointer;
}

void metadata_free(void *pointer) {
  struct arena *arena = arena_of(pointer);
  if (!arena)
    return;
  arena_enter(arena);
  tagged_free(pointer);
  arena_leave(arena);
}
