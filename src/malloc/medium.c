#include "medium.h"

#include "budget.h"
#include "threads.h"

/* More of each: fewer trips to an arena, for memory that only some threads can use. */
enum {
  MEDIUM_BYTES = 1536 * 1024,
  LONE_MEDIUM_BYTES = 64 * 1024, /* the only thread pays for no lock, and gains less */
  LEAVING_BYTES = 128 * 1024,
  INBOX_BYTES = 512 * 1024,
  INBOX_BLOCKS = 128,
  /* After so many blocks found no room, those that take it up may be of sizes
   * that are no longer used, and all go back. */
  MEDIUM_REFUSALS = 256
};

struct inbox {
  /* These three are also read without the lock, as hints. */
  _Alignas(128) _Atomic bool is_open; /* a thread of the arena has looked for a block here */
  _Atomic size_t count, bytes;
  struct {
    void *block;
    uint32_t size;
  } blocks[INBOX_BLOCKS];
};

static struct inbox inboxes[MAX_ARENAS];

static struct inbox *inbox_of(const struct arena *arena) {
  return &inboxes[arena - arenas];
}

static SNUG_COLD void medium_create(struct cache *cache) {
  struct medium *medium = threads_alloc(sizeof *medium);
  if (!medium)
    return;
  memset(medium, 0, offsetof(struct medium, nodes[1]));
  lock_take(&threads_lock);
  cache->medium = medium;
  lock_leave(&threads_lock);
}

/* NULL if the thread can have none. */
static SNUG_HOT struct medium *own_medium(void) {
  if (unlikely(!own_cache->medium) && thread_cache())
    medium_create(own_cache);
  return own_cache->medium;
}

/* Fails if there is no node for it. */
static SNUG_HOT bool medium_enlist(struct medium *medium, uint16_t *list, void *block,
                                   uint32_t size) {
  uint16_t index = medium->spare ? medium->spare : (uint16_t)(relaxed_load(&medium->made) + 1);
  if (unlikely(index == MEDIUM_NODES))
    return false;
  struct medium_node *node = &medium->nodes[index];
  relaxed_store(&node->block, block);
  if (medium->spare)
    medium->spare = node->next;
  else /* whoever sees the node as made sees its block */
    atomic_store_explicit(&medium->made, index, memory_order_release);
  node->size = size;
  node->next = *list;
  *list = index;

  size_t bytes = relaxed_load(&medium->bytes) + size;
  relaxed_store(&medium->bytes, bytes);
  if (unlikely(bytes > medium->room)) {
    medium->room += LONE_MEDIUM_BYTES;
    relaxed_add(&budget.cache_room, LONE_MEDIUM_BYTES);
  }
  return true;
}

/* For a block of the thread's own arena. Fails if there is no room. */
static SNUG_HOT bool medium_keep(struct medium *medium, void *block, uint32_t size) {
  size_t most = ONLY_THREAD ? LONE_MEDIUM_BYTES : thread_share(MEDIUM_BYTES);
  return relaxed_load(&medium->bytes) + size <= most &&
         medium_enlist(medium, &medium->lists[medium_list(size)], block, size);
}

static void inbox_set(struct inbox *inbox, size_t count, size_t bytes) {
  relaxed_add(&budget.cache_room, bytes - relaxed_load(&inbox->bytes));
  relaxed_store(&inbox->count, count);
  relaxed_store(&inbox->bytes, bytes);
}

/* Takes the blocks of one arena off a list: to its inbox, up to `room` bytes, and else free. */
static void send_to(struct arena *arena, struct medium *medium, uint16_t *list, size_t room) {
  struct inbox *inbox = inbox_of(arena);
  arena_enter(arena);
  size_t count = relaxed_load(&inbox->count), bytes = relaxed_load(&inbox->bytes), before = count;
  room = relaxed_load(&inbox->is_open) ? room : 0;
  while (*list) {
    struct medium_node *node = &medium->nodes[*list];
    if (area_of(relaxed_load(&node->block))->arena != arena) {
      list = &node->next;
    } else if (count < INBOX_BLOCKS && bytes + node->size <= room) {
      bytes += inbox->blocks[count].size = node->size;
      inbox->blocks[count++].block = medium_unlist(medium, list);
    } else {
      arena_release(arena, medium_unlist(medium, list));
    }
  }
  if (count != before)
    inbox_set(inbox, count, bytes);
  arena_leave(arena);
}

static SNUG_APART void send_home(struct medium *medium, uint16_t *list, size_t room) {
  while (*list)
    send_to(area_of(relaxed_load(&medium->nodes[*list].block))->arena, medium, list, room);
}

static SNUG_APART void medium_flush(struct medium *medium) {
  for (size_t each = 0; each < MEDIUM_LISTS; each++)
    send_home(medium, &medium->lists[each], 0);
  send_home(medium, &medium->leaving, 0);
  medium->leaving_bytes = 0;
}

static SNUG_HOT bool medium_send(struct medium *medium, void *block, uint32_t size) {
  if (!medium_enlist(medium, &medium->leaving, block, size))
    return false;
  if (unlikely((medium->leaving_bytes += size) > thread_share(LEAVING_BYTES))) {
    send_home(medium, &medium->leaving, thread_share(INBOX_BYTES));
    medium->leaving_bytes = 0;
  }
  return true;
}

void medium_free(void *block, uint32_t size) {
  struct medium *medium = own_medium();
  if (medium) {
    *block_key_at(block) = block_key(block);
    if (area_of(block)->arena == thread_arena() ? medium_keep(medium, block, size)
                                                : medium_send(medium, block, size))
      return;
    if (unlikely(++medium->refusals % MEDIUM_REFUSALS == 0))
      medium_flush(medium);
  }
  arena_free(block);
}

/* Moves an inbox's blocks to `medium`, and frees those for which it has no room. With
 * NULL for that, it closes the inbox. */
static SNUG_APART void inbox_collect(struct arena *arena, struct medium *medium) {
  struct inbox *inbox = inbox_of(arena);
  arena_enter(arena);
  for (size_t each = 0; each < relaxed_load(&inbox->count); each++)
    if (!medium || !medium_keep(medium, inbox->blocks[each].block, inbox->blocks[each].size))
      arena_release(arena, inbox->blocks[each].block);
  inbox_set(inbox, 0, 0);
  relaxed_store(&inbox->is_open, medium != NULL);
  arena_leave(arena);
}

void *medium_refill(uint32_t size) {
  const struct inbox *inbox = &inboxes[own_arena];
  if (ONLY_THREAD || (relaxed_load(&inbox->is_open) && !relaxed_load(&inbox->count)) ||
      !own_medium())
    return NULL;
  inbox_collect(thread_arena(), own_cache->medium);
  return medium_pop(own_cache->medium, size);
}

static void inbox_close(struct arena *arena) {
  if (relaxed_load(&inbox_of(arena)->is_open))
    inbox_collect(arena, NULL);
}

void inboxes_close(void) {
  for (unsigned each = 0; each < arena_count; each++)
    inbox_close(&arenas[each]);
}

void medium_empty(void) {
  struct medium *medium = own_cache->medium;
  if (!medium)
    return;
  medium_flush(medium);
  inbox_close(thread_arena());
  relaxed_add(&budget.cache_room, 0 - medium->room);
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

bool inbox_holds(const void *block) {
  struct arena *arena = area_of(block)->arena;
  const struct inbox *inbox = inbox_of(arena);
  bool found = false;
  arena_enter(arena);
  for (size_t each = 0; each < relaxed_load(&inbox->count); each++)
    found |= inbox->blocks[each].block == block;
  arena_leave(arena);
  return found;
}

size_t inboxes_bytes(void) {
  size_t bytes = 0;
  for (unsigned each = 0; each < arena_count; each++)
    bytes += relaxed_load(&inboxes[each].bytes);
  return bytes;
}
