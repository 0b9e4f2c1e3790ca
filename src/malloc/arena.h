/* An arena: a heap under one lock, and the rule for how much free memory it keeps.
 *
 * What an arena retains could go back to the kernel: its dirty pages, its quick lists and its
 * sparse slabs. It may retain its share of a constant, half of the bytes that it has in use, and as
 * much as it has lately purged and then needed again. Anything over that goes back at once. What
 * the program's calls leave unused for long goes back too, and so does as much as the process
 * grows by. Time is counted in calls, so the same calls always have the same effect. */
#ifndef SNUG_ARENA_H
#define SNUG_ARENA_H

#include "lock.h"
#include "mixed.h"
#include "quick.h"
#include "usage.h"

/* The constant. More: fewer system calls and faults, for a larger idle process. */
#define RETAIN_BASE (24 * MIB)

enum {
  MAX_ARENAS = 64,
  LEAST_LARGE_POWER = 11, /* 2 KiB */
  LARGE_POWERS = 19,      /* up to twice MAX_TAGGED */
  /* The free slots of a class, or the holes of an arena, serve other sizes once they pass this
   * share. Less: a smaller heap, in which more blocks take slower paths. */
  WASTE_SHARE = 16,
  /* Free memory is unused for long if so many bytes of it have waited for each free. A page then
   * outlasts 256 frees, which take about as long as the fault that brings it back. */
  BYTES_PER_FREE = 16
};

/* Sizes are in bytes. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): arenas share no cache line */
struct arena {
  _Alignas(128) struct pool pool;
  struct lock lock;
  size_t used;                    /* in live and cached blocks */
  size_t reported;                /* what `usage` holds of that */
  size_t age;                     /* of this epoch, in frees times BYTES_PER_FREE */
  size_t least, most;             /* the extremes of what was retained in this epoch */
  size_t quick_least, quick_most; /* while the quick lists weigh between these, no rule applies */
  size_t neighbour;               /* the index at which to look for another arena's free memory */
  size_t row_size, row_blocks; /* the size of the last tagged blocks cut, and how many in a row */
  size_t threads;              /* under threads_lock */
  /* Hints for other arenas: what they could use, beside the quick lists; and arena_slack. */
  _Atomic size_t unused, slack;
  _Atomic bool is_trimmed; /* by malloc_trim, and no thread has aged it since */
  struct quick quick;
  struct slabs slabs;
  size_t taken[CLASSES]; /* live and cached blocks of each class, in slabs or not */
  struct {
    size_t blocks, bytes;
  } large[LARGE_POWERS]; /* the same for larger blocks, by the power of two that they are at most */
  struct mixed mixed;
};

/* The first arena_count are in use. The count only rises. */
extern struct arena arenas[MAX_ARENAS];
extern _Atomic size_t arena_count, arena_base;

/* Uses the first `count` arenas. One thread calls it at a time. */
void arenas_open(size_t count);

/* NULL in the child of a fork, for a block whose arena was lost. */
static SNUG_HOT struct arena *arena_of(const void *block) {
  return (struct arena *)area_of(block)->pool;
}

static SNUG_HOT size_t arena_retained(const struct arena *arena) {
  return arena->pool.dirty + quick_weight(&arena->quick) + arena->slabs.sparse_bytes;
}

static SNUG_HOT size_t arena_allowance(const struct arena *arena) {
  size_t in_use = excess(arena->used, quick_weight(&arena->quick));
  return relaxed_load(&arena_base) + in_use / 2 + arena->pool.refaulted;
}

/* The retained bytes that an arena keeps when the process grows, and does not lend to another.
 * Without them, a heap near its peak would merge its quick lists at every miss. */
static SNUG_HOT size_t arena_slack(const struct arena *arena) {
  return at_most(CHUNK + at_most(arena->used / 4, 2 * CHUNK), relaxed_load(&arena_base) / 8);
}

/* The free bytes in pages that are not dirty, beyond those that any heap has. */
static SNUG_HOT size_t arena_holes(const struct arena *arena) {
  return excess(arena->pool.committed - arena->pool.dirty,
                arena->used + arena->used / WASTE_SHARE + MIB);
}

static SNUG_HOT void arena_enter(struct arena *arena) {
  lock_take(&arena->lock);
}

/* Applies the rule, and unlocks. */
void arena_leave(struct arena *arena);

/* Takes the lock. NULL if no listed block suits. */
static SNUG_HOT void *arena_pop_quick(struct arena *arena, size_t bytes, size_t alignment) {
  arena_enter(arena);
  void *block = quick_pop(&arena->quick, bytes, alignment);
  if (unlikely(quick_weight(&arena->quick) < arena->quick_least))
    arena_leave(arena);
  else
    lock_leave(&arena->lock);
  return block;
}

/* A tagged block up to this size stands in for a slot, of 16 bytes less. */
enum { MAX_SMALL_TAGGED = MAX_SLOT + ALIGNMENT };

static SNUG_HOT size_t tagged_size_for(size_t bytes) {
  return bytes <= MAX_SLOT
             ? round_up(at_least(bytes, 1), ALIGNMENT) + ALIGNMENT
             : at_least(round_up(bytes + TAGGED_OVERHEAD, ALIGNMENT), MAX_SMALL_TAGGED + ALIGNMENT);
}

static SNUG_HOT size_t tagged_usable(size_t size) {
  return size - (size <= MAX_SMALL_TAGGED ? ALIGNMENT : TAGGED_OVERHEAD);
}

/* Counts blocks as taken, or as given back if `blocks` is a wrapped negative. */
static SNUG_HOT void arena_count_blocks(struct arena *arena, size_t usable, size_t blocks) {
  arena->used += blocks * round_up(usable, ALIGNMENT);
  if (usable <= MAX_SLOT) {
    arena->taken[usable / ALIGNMENT] += blocks;
  } else {
    size_t index = highest_bit((uint32_t)usable - 1) + 1 - LEAST_LARGE_POWER;
    arena->large[index].blocks += blocks;
    arena->large[index].bytes += blocks * round_up(usable, ALIGNMENT);
  }
}

/* These need the lock. The first frees a block that is mixed or tagged. */
void arena_release(struct arena *arena, void *block);
/* Merges the block that quick_evict gives. False if there is none. */
bool arena_evict(struct arena *arena, size_t bytes);
/* Mixes a slab of the class with the most free bytes, among those worth it. */
bool arena_mix(struct arena *arena);
/* Gives back so many bytes, as the process is about to grow. What the arena has refaulted is
 * spared, unless `is_urgent`. Returns how many of the bytes it did not find. */
size_t arena_make_room(struct arena *arena, size_t bytes, bool is_urgent);

/* Locks the next other arena that has `bytes` to spare, if it is not busy; or gives NULL. It uses
 * up a probe for each arena that it looks at. The caller has the lock of its own. */
struct arena *arena_enter_neighbour(struct arena *arena, size_t bytes, size_t *probes);

/* These take the locks. This is arena_make_room, in this arena and then in others. */
void arenas_make_room(struct arena *arena, size_t bytes, bool is_urgent);
/* Tells this arena and one other that a thread has made so many frees. */
void arenas_age(struct arena *arena, size_t frees);

enum trim {
  TRIM_RETAINED,
  TRIM_ALL,          /* also the free pages of all other slabs, and the address space */
  TRIM_UNLESS_RECENT /* the same, but not in an arena that was just trimmed and retains little */
};

/* Returns how many bytes the kernel took. */
size_t arenas_trim(enum trim what);

#endif
