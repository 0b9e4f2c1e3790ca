/* Taking blocks from an arena, and giving them back. These calls take the locks that they need.
 *
 * Memory that is committed already comes first: the class's slabs or a quick list, the engine,
 * mixed slabs, what merging and mixing can free, and then another arena. Only after that does the
 * arena take clean pages. */
#ifndef SNUG_BLOCKS_H
#define SNUG_BLOCKS_H

#include "arena.h"

struct request {
  size_t bytes;
  size_t alignment; /* a power of two, ALIGNMENT or more */
  bool is_zeroed;
  bool is_growing; /* realloc may well grow it again, so it is cut afresh, with room above */
  /* Set for a zeroed block that was cut afresh: see struct cut. */
  struct span committed;
};

/* Fills an array downwards from `top` with up to `count` blocks, and gives how many. They hold
 * their keys. Only a request up to MAX_SLOT gets more than one. */
size_t blocks_take(struct arena *arena, struct request *request, void **top, size_t count);

/* Frees blocks up to MAX_SLOT of any arenas, and leaves the array in disorder. True if they were
 * scattered over an arena that is too large to be retained whole. */
bool blocks_give(void **blocks, size_t count);

/* These free a larger block, of the thread's own arena or of another. */
void blocks_give_locked(struct arena *arena, void *block, size_t usable);
void blocks_give_remote(void *block, size_t usable);

static SNUG_HOT void blocks_give_own(struct arena *arena, void *block, size_t usable) {
  arena_enter(arena);
  if (unlikely(quick_weight(&arena->quick) + block_weight(usable) > arena->quick_most)) {
    blocks_give_locked(arena, block, usable);
    return;
  }
  quick_push(&arena->quick, block, usable);
  lock_leave(&arena->lock);
}

/* Resizes a tagged block over MAX_SLOT in place, to another such size. */
bool blocks_resize(void *block, size_t bytes, bool may_grow);

/* Whether a block that passes the checks without the lock is free in its slab or a quick list. */
bool blocks_is_free(const void *block);

/* Memory for the allocator itself, which counts neither as live nor against the limit. */
void *metadata_alloc(struct arena *arena, size_t bytes);
void metadata_free(void *pointer);

#endif
