#include "arena.h"

#include "direct.h"

enum {
  /* An arena reports a change in use once it passes this share of the use, or of its base. Finer: a
   * truer peak, for more traffic between cores. */
  REPORT_SHARE = 128
};

struct arena arenas[MAX_ARENAS];
_Atomic size_t arena_count, arena_base;

void arenas_open(size_t count) {
  relaxed_store(&arena_count, count);
  relaxed_store(&arena_base, RETAIN_BASE / count);
}

void arena_release(struct arena *arena, void *block) {
  size_t usable =
      slab_entry(block) ? mixed_give(&arena->mixed, block) : tagged_usable(tagged_free(block));
  arena_count_blocks(arena, usable, (size_t)-1);
}

bool arena_evict(struct arena *arena, size_t bytes) {
  void *block = quick_evict(&arena->quick, bytes);
  if (block)
    arena_release(arena, block);
  return block;
}

static bool mix_slab(struct arena *arena, struct link *link) {
  return link && mixed_convert(&arena->mixed, &arena->slabs, slab_at(link, 0));
}

bool arena_mix(struct arena *arena) {
  struct link *chosen = NULL;
  size_t most = 4 * MAX_SLAB;
  for (size_t index = 1; index < CLASSES; index++) {
    const struct slab_class *class = &arena->slabs.classes[index];
    if (class->free * index * ALIGNMENT > most && class->free > class->slots / WASTE_SHARE) {
      most = class->free * index * ALIGNMENT;
      chosen = class->sparse ? class->sparse : class->partial;
    }
  }
  return mix_slab(arena, chosen);
}

static bool mix_sparse(struct arena *arena) {
  size_t class = CLASSES - 1;
  while (class && !arena->slabs.classes[class].sparse)
    class --;
  return mix_slab(arena, arena->slabs.classes[class].sparse);
}

/* Merges blocks of the quick lists until `target` is met, or they are few. That needs no system
 * call, makes the runs of dirty pages longer, and counts each page once. */
static void arena_merge(struct arena *arena, size_t target) {
  size_t few = at_most(arena_slack(arena), target / 2);
  while (arena_retained(arena) > target && quick_weight(&arena->quick) > few)
    arena_evict(arena, 0);
}

/* Brings what is retained down to `target`, from the dirty pages or the sparse slabs, whichever are
 * more. Gives the bytes that the kernel took. */
static SNUG_APART size_t arena_shrink(struct arena *arena, size_t target) {
  size_t released = 0;
  arena_merge(arena, target);
  for (size_t over; (over = excess(arena_retained(arena), target));) {
    if (arena->slabs.sparse_bytes > excess(arena->pool.dirty, over) && mix_sparse(arena))
      continue;
    if (!arena->pool.dirty)
      break;
    released += pages_purge(&arena->pool, over);
  }
  return released;
}

/* The same, but no lower than the program has asked for with mallopt. */
static void arena_give_back(struct arena *arena, size_t target) {
  arena_shrink(arena, at_least(target, relaxed_load(&settings.trim_threshold)));
}

size_t arena_make_room(struct arena *arena, size_t bytes, bool is_urgent) {
  size_t retained = arena_retained(arena),
         spared = arena_slack(arena) + (is_urgent ? 0 : arena->pool.refaulted);
  arena_give_back(arena, at_least(excess(retained, bytes), spared));
  return excess(bytes, excess(retained, arena_retained(arena)));
}

static SNUG_APART void arena_has_grown(struct arena *arena) {
  arena_make_room(arena, arena->pool.grown, false);
  direct_age_spare(arena->pool.grown * BYTES_PER_FREE);
  arena->pool.grown = 0;
}

/* It goes a little further than it must, so that the next free does not purge again. The arena has
 * fallen further than in its earlier swings, so those count for less: a program that frees all it
 * has gets it back. Taking off the whole excess would end a swing that is only a little larger. */
static SNUG_APART void arena_has_shrunk(struct arena *arena) {
  size_t target = arena_allowance(arena) - CHUNK;
  arena_merge(arena, target);
  arena->pool.refaulted = excess(arena->pool.refaulted, excess(arena_retained(arena), target) / 2);
  arena_give_back(arena, target);
}

void arena_leave(struct arena *arena) {
  if (unlikely(arena->pool.grown))
    arena_has_grown(arena);
  if (unlikely(arena_retained(arena) > arena_allowance(arena)))
    arena_has_shrunk(arena);
  arena->least = at_most(arena->least, arena_retained(arena));
  arena->most = at_least(arena->most, arena_retained(arena));
  size_t others = arena_retained(arena) - quick_weight(&arena->quick);
  arena->quick_least = excess(arena->least, others);
  arena->quick_most =
      at_most(excess(at_most(arena->most, arena_allowance(arena)), others), RETAIN_BASE);
  relaxed_store(&arena->unused, others + arena_holes(arena));
  relaxed_store(&arena->slack, arena_slack(arena));

  size_t change = arena->used - arena->reported;
  size_t step = (arena->used + RETAIN_BASE) / REPORT_SHARE;
  if (unlikely(change + step > 2 * step) || usage_is_limited()) {
    usage_add(change);
    arena->reported = arena->used;
  }
  lock_leave(&arena->lock);
}

/* The next search starts at the arena that this one found, unless the caller steps `neighbour`. */
struct arena *arena_enter_neighbour(struct arena *arena, size_t bytes, size_t *probes) {
  size_t count = relaxed_load(&arena_count);
  for (*probes = at_most(*probes, count - 1); *probes; arena->neighbour++) {
    struct arena *other = &arenas[arena->neighbour % count];
    if (other == arena)
      continue;
    --*probes;
    size_t unused = relaxed_load(&other->unused) + quick_weight(&other->quick);
    if (unused > at_least(bytes, relaxed_load(&other->slack)) && lock_try(&other->lock))
      return other;
  }
  return NULL;
}

void arenas_make_room(struct arena *arena, size_t bytes, bool is_urgent) {
  size_t probes = 1 + bytes / CHUNK;
  arena_enter(arena);
  bytes = arena_make_room(arena, bytes, is_urgent);
  for (struct arena *other; bytes && (other = arena_enter_neighbour(arena, 0, &probes));) {
    bytes = arena_make_room(other, bytes, is_urgent);
    arena->neighbour += bytes > 0;
    arena_leave(other);
  }
  arena_leave(arena);
}

/* An epoch lasts in proportion to the allowance. What was retained throughout it was not needed. */
static void arena_age(struct arena *arena, size_t frees) {
  relaxed_store(&arena->is_trimmed, false);
  if ((arena->age += frees * BYTES_PER_FREE) < arena_allowance(arena))
    return;
  struct pool *pool = &arena->pool;
  size_t needed = excess(arena_retained(arena), arena->least);
  while (quick_weight(&arena->quick) > needed)
    arena_evict(arena, 0);
  arena_give_back(arena, at_least(needed, relaxed_load(&arena_base)));
  pool->refaulted = at_most(pool->refaulted, arena->most - arena->least);
  pool->purged /= 2;
  arena->least = arena->most = arena_retained(arena);
  arena->age = 0;
}

void arenas_age(struct arena *arena, size_t frees) {
  size_t probes = MAX_ARENAS;
  arena_enter(arena);
  arena_age(arena, frees);
  arena->neighbour++;
  struct arena *other = arena_enter_neighbour(arena, 0, &probes);
  arena_leave(arena);
  if (other) {
    arena_age(other, frees);
    arena_leave(other);
  }
  direct_age_spare(frees * BYTES_PER_FREE);
}

static void mix_slabs_with_free_pages(struct arena *arena, struct slab_class *class) {
  struct link *link = class->partial, *last = link ? link->previous : NULL;
  for (struct link *next; link; link = next) {
    next = link == last ? NULL : link->next;
    if (slab_has_free_page(slab_at(link, 0)))
      mix_slab(arena, link);
  }
}

static size_t arena_trim(struct arena *arena, bool is_thorough) {
  for (size_t class = 1; is_thorough && class < CLASSES; class ++)
    mix_slabs_with_free_pages(arena, &arena->slabs.classes[class]);
  size_t released = arena_shrink(arena, 0);
  if (is_thorough)
    pages_unmap_clean(&arena->pool);
  arena->pool.purged = arena->pool.refaulted = 0;
  return released;
}

size_t arenas_trim(enum trim what) {
  size_t released = direct_drop_spare();
  for (struct arena *arena = arenas; arena < arenas + relaxed_load(&arena_count); arena++) {
    arena_enter(arena);
    quick_collect(&arena->quick);
    bool is_recent = what == TRIM_UNLESS_RECENT && atomic_exchange(&arena->is_trimmed, true);
    if (!is_recent || arena_retained(arena) > 2 * CHUNK)
      released += arena_trim(arena, what != TRIM_RETAINED);
    arena_leave(arena);
  }
  return released;
}
