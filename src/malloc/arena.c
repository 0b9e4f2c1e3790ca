#include "arena.h"

#include "budget.h"
#include "pages.h"

/* An arena tells the budget when its used and idle bytes together have changed by a step:
 * less traffic between cores, for totals that are out by as much for each arena. Between
 * the two they may shift by the arena's part of TELL_TOTAL, or by a share of those used. */
#define TELL_STEP (128 * KIB)
#define TELL_TOTAL (768 * KIB)
enum { TELL_SHARE = 128 };

struct arena arenas[MAX_ARENAS];
unsigned arena_count;
static size_t least_shift;

void arenas_init(void) {
  arena_count = (unsigned)at_most(os_cores(), MAX_ARENAS);
  least_shift = at_least(TELL_TOTAL / arena_count, TELL_STEP);
}

static void arena_tell(struct arena *arena) {
  budget_add(arena->used - arena->told_used, arena->idle - arena->told_idle);
  arena->told_used = arena->used;
  arena->told_idle = arena->idle;
}

void arena_leave(struct arena *arena) {
  size_t used = arena->used - arena->told_used, idle = arena->idle - arena->told_idle;
  size_t shift = at_least(least_shift, arena->used / TELL_SHARE);
  bool changed =
      used + idle + TELL_STEP > 2 * TELL_STEP || used + shift > 2 * shift || budget_is_limited();
  if (changed)
    arena_tell(arena);
  lock_leave(&arena->lock);
  if (changed)
    budget_enforce();
}

/* Memory that is mapped comes first, in any area; then growth; then a new area. */
static SNUG_APART void *cut_elsewhere(struct arena *arena, struct cut *cut) {
  struct area **link = NULL;
  for (int may_grow = 0; may_grow < 2; may_grow++)
    for (link = &arena->areas; *link; link = &(*link)->next) {
      void *pointer = area_alloc(*link, cut, may_grow);
      if (pointer)
        return pointer;
    }
  *link = area_create(arena, cut);
  return *link ? area_alloc(*link, cut, false) : NULL;
}

void *arena_cut(struct arena *arena, struct cut *cut) {
  if (unlikely(!budget_allows(arena->used - arena->told_used + cut->size)))
    return NULL;
  void *pointer = arena->current ? area_alloc(arena->current, cut, false) : NULL;
  if (unlikely(!pointer)) {
    if (!(pointer = cut_elsewhere(arena, cut)))
      return NULL;
    arena->current = area_of(pointer);
  }
  arena->used += tagged_size(pointer);
  return pointer;
}

void arena_release(struct arena *arena, void *pointer) {
  arena->used -= area_free(pointer);
}

void *arena_alloc(struct arena *arena, struct cut *cut) {
  arena_enter(arena);
  void *pointer = arena_cut(arena, cut);
  arena_leave(arena);
  return pointer;
}

void arena_free(void *pointer) {
  struct arena *arena = area_of(pointer)->arena;
  arena_enter(arena);
  arena_release(arena, pointer);
  arena_leave(arena);
}

bool arena_holds(const void *pointer) {
  struct area *area = area_of(pointer);
  arena_enter(area->arena);
  bool is_used = !block_misuse(&area->segment, area_offset(pointer));
  arena_leave(area->arena);
  return is_used;
}

bool arena_resize(void *pointer, uint32_t size, bool may_grow) {
  struct arena *arena = area_of(pointer)->arena;
  if (size > tagged_size(pointer) && !budget_allows(size - tagged_size(pointer)))
    return false;
  arena_enter(arena);
  arena->used -= area_resize(pointer, size, may_grow);
  arena->used += tagged_size(pointer);
  arena_leave(arena);
  return tagged_size(pointer) >= size;
}

static void arena_purge(struct arena *arena, size_t bytes, enum purge what, struct purged *total) {
  arena_enter(arena);
  for (struct area *area = arena->areas; area && total->returned < bytes; area = area->next) {
    pages_purge(area, bytes, what, total);
    if (what == PURGE_AND_UNMAP)
      area_trim(area);
  }
  arena_tell(arena);
  lock_leave(&arena->lock);
}

/* The arena with the most idle pages goes first, whoever uses it: its threads
 * may be asleep or gone. */
struct purged arenas_purge(size_t bytes, enum purge what) {
  struct purged total = {0, 0};
  size_t idle[MAX_ARENAS];
  unsigned count = arena_count;
  for (unsigned each = 0; each < count; each++) {
    arena_enter(&arenas[each]);
    idle[each] = arenas[each].idle;
    lock_leave(&arenas[each].lock);
  }
  for (unsigned round = 0; round < count && total.returned < bytes; round++) {
    unsigned most = 0;
    for (unsigned each = 1; each < count; each++)
      most = idle[each] > idle[most] ? each : most;
    if (idle[most])
      arena_purge(&arenas[most], bytes, what, &total);
    idle[most] = 0;
  }
  return total;
}

size_t arenas_trim(void) {
  struct purged total = {0, 0};
  for (unsigned each = 0; each < arena_count; each++)
    arena_purge(&arenas[each], SIZE_MAX, PURGE_AND_UNMAP, &total);
  return total.returned;
}
