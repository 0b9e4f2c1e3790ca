/* How large a cache of medium blocks is, and its trips to the arenas. */
#include "medium.h"

#include "threads.h"

enum {
  /* More of each: fewer trips to an arena, for memory that only some threads can use. */
  MEDIUM_WEIGHT = 2048 * 1024,
  LEAVING_WEIGHT = 192 * 1024,
  INBOX_WEIGHT = 768 * 1024,
  ROOM_STEP = 128 * 1024,
  /* After so many blocks found no room, those that take it up may be of sizes
   * that are no longer used, and all go back. */
  MEDIUM_REFUSALS = 256,
  /* A trip to the arena and back takes about 100 ns: 2% of this time. */
  NS_PER_REVERSAL = 5000,
  REVERSALS_TIMED = 256
};

static SNUG_COLD void medium_create(struct cache *cache) {
  struct medium *medium = threads_alloc(sizeof *medium);
  if (!medium)
    return;
  memset(medium, 0, offsetof(struct medium, nodes) + sizeof *medium->nodes);
  medium->arena = thread_arena();
  medium->lone.limit = ROOM_STEP;
  lock_take(&threads_lock);
  cache->medium = medium;
  lock_leave(&threads_lock);
}

/* NULL if the thread can have none. */
static SNUG_HOT struct medium *medium_of(struct cache *cache) {
  if (cache && unlikely(!cache->medium))
    medium_create(cache);
  return cache ? cache->medium : NULL;
}

/* Nodes are first touched when they are needed. */
static SNUG_HOT bool has_spare_node(struct medium *medium) {
  uint32_t index = relaxed_load(&medium->made) + 1;
  if (!medium->spare && index < MEDIUM_NODES) {
    relaxed_store(&medium->nodes[index].block, NULL);
    medium->nodes[index].next = 0;
    medium->spare = index;
    /* Whoever sees the node as made sees that it has no block. */
    atomic_store_explicit(&medium->made, index, memory_order_release);
  }
  return medium->spare;
}

static void set_room(struct medium *medium, size_t room) {
  relaxed_add(&budget.cache_room, room - medium->room);
  medium->room = room;
}

/* For a block of the thread's own arena. Fails if there is no room. */
static SNUG_HOT bool medium_keep(struct medium *medium, void *block, uint32_t size) {
  size_t weight = relaxed_load(&medium->weight) + cached_weight(size, 1);
  if (weight > medium->room) {
    size_t limit = ONLY_THREAD ? medium->lone.limit : thread_growth(MEDIUM_WEIGHT);
    if (weight > limit)
      return false;
    set_room(medium, at_most(round_up(weight, ROOM_STEP), limit));
  }
  if (!has_spare_node(medium))
    return false;
  medium_enlist(medium, medium_list(medium, size), block, size);
  return true;
}

/* Empties a list, one arena at a time: into inboxes, up to a weight of `most` in each. */
static SNUG_APART void send_home(struct medium *medium, uint32_t *list, size_t most) {
  while (*list) {
    struct arena *arena = area_of(relaxed_load(&medium->nodes[*list].block))->arena;
    arena_enter(arena);
    for (uint32_t *link = list; *link;) {
      struct medium_node *node = &medium->nodes[*link];
      if (area_of(relaxed_load(&node->block))->arena == arena)
        inbox_put(arena, (struct parcel){medium_unlist(medium, link), node->size}, most);
      else
        link = &node->next;
    }
    inbox_leave(arena);
  }
}

static SNUG_APART void medium_flush(struct medium *medium) {
  for (size_t each = 0; each < MEDIUM_LISTS; each++)
    send_home(medium, &medium->lists[each], 0);
  send_home(medium, &medium->leaving, 0);
  medium->leaving_weight = 0;
}

/* For a block of another arena. Fails if there is no node. */
static SNUG_HOT bool medium_send(struct medium *medium, void *block, uint32_t size) {
  if (!has_spare_node(medium))
    return false;
  medium_enlist(medium, &medium->leaving, block, size);
  if (unlikely((medium->leaving_weight += cached_weight(size, 1)) > thread_share(LEAVING_WEIGHT))) {
    send_home(medium, &medium->leaving, thread_share(INBOX_WEIGHT));
    medium->leaving_weight = 0;
  }
  return true;
}

SNUG_APART void medium_free_slowly(void *block, uint32_t size) {
  struct medium *medium = medium_of(thread_cache());
  if (medium) {
    if (area_of(block)->arena == medium->arena ? medium_keep(medium, block, size)
                                               : medium_send(medium, block, size))
      return;
    if (unlikely(++medium->refusals % MEDIUM_REFUSALS == 0))
      medium_flush(medium);
  }
  arena_free(block);
}

/* The only thread pays for no lock, so it has a large cache only while that saves much
 * time: while a request often misses just after a block was refused. */
static void lone_adapt(struct medium *medium) {
  bool is_reversal = medium->lone.refusals != medium->refusals;
  medium->lone.refusals = medium->refusals;
  if (!is_reversal || ++medium->lone.reversals % REVERSALS_TIMED)
    return;
  uint64_t now = os_nanoseconds();
  if (now - medium->lone.since < (uint64_t)REVERSALS_TIMED * NS_PER_REVERSAL)
    medium->lone.limit = at_most(medium->lone.limit + ROOM_STEP, MEDIUM_WEIGHT);
  else
    medium->lone.limit = at_least(medium->lone.limit / 2, ROOM_STEP);
  medium->lone.since = now;
}

static SNUG_APART void collect(struct medium *medium) {
  struct inbox *inbox = inbox_of(medium->arena);
  arena_enter(medium->arena);
  for (size_t each = 0; each < relaxed_load(&inbox->count); each++)
    if (!medium_keep(medium, inbox->parcels[each].block, inbox->parcels[each].size))
      arena_release(medium->arena, inbox->parcels[each].block);
  inbox_clear(medium->arena);
  relaxed_store(&inbox->is_open, true);
  inbox_leave(medium->arena);
}

bool medium_refill(struct cache *cache, uint32_t size) {
  struct medium *medium = ONLY_THREAD ? cache->medium : medium_of(cache);
  if (!medium)
    return false;
  const struct inbox *inbox = inbox_of(medium->arena);
  if (ONLY_THREAD) {
    lone_adapt(medium);
  } else if (relaxed_load(&inbox->count) || !relaxed_load(&inbox->is_open)) {
    collect(medium);
    return true;
  }
  if (unlikely(medium->room >=
               2 * (ONLY_THREAD ? medium->lone.limit : thread_share(MEDIUM_WEIGHT)))) {
    medium_flush(medium);
    set_room(medium, 0);
  }
  /* The new block will come back to this list, so one that did not suit makes way. Else
   * such blocks would pile up under it. */
  uint32_t *list = medium_list(medium, size);
  if (*list) {
    arena_enter(medium->arena);
    arena_release(medium->arena, medium_unlist(medium, list));
    arena_leave(medium->arena);
  }
  return false;
}

void medium_empty(void) {
  struct medium *medium = own_cache->medium;
  if (!medium)
    return;
  medium_flush(medium);
  inbox_close(medium->arena);
  set_room(medium, 0);
  lock_take(&threads_lock);
  own_cache->medium = NULL;
  lock_leave(&threads_lock);
  threads_free(medium);
}

bool medium_holds(const struct medium *medium, const void *block) {
  size_t each = atomic_load_explicit(&medium->made, memory_order_acquire);
  while (each && relaxed_load(&medium->nodes[each].block) != block)
    each--;
  return each;
}

size_t medium_bytes(const struct medium *medium) {
  size_t blocks = 0, weight = relaxed_load(&medium->weight);
  for (size_t each = atomic_load_explicit(&medium->made, memory_order_acquire); each; each--)
    blocks += relaxed_load(&medium->nodes[each].block) != NULL;
  return weight - at_most(weight, cached_weight(0, blocks));
}
