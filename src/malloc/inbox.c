#include "inbox.h"

#include "budget.h"

static struct inbox inboxes[MAX_ARENAS];

struct inbox *inbox_of(const struct arena *arena) {
  return &inboxes[arena - arenas];
}

void inbox_put(struct arena *arena, struct parcel parcel, size_t most) {
  struct inbox *inbox = inbox_of(arena);
  size_t count = relaxed_load(&inbox->count), bytes = relaxed_load(&inbox->bytes) + parcel.size;
  if (cached_weight(bytes, count + 1) > most || count == INBOX_BLOCKS ||
      !relaxed_load(&inbox->is_open)) {
    arena_release(arena, parcel.block);
    return;
  }
  inbox->parcels[count] = parcel;
  relaxed_store(&inbox->count, count + 1);
  relaxed_store(&inbox->bytes, bytes);
}

void inbox_clear(struct arena *arena) {
  relaxed_store(&inbox_of(arena)->count, 0);
  relaxed_store(&inbox_of(arena)->bytes, 0);
}

/* The budget hears only of the most that an open inbox has held. */
void inbox_leave(struct arena *arena) {
  struct inbox *inbox = inbox_of(arena);
  size_t weight = cached_weight(relaxed_load(&inbox->bytes), relaxed_load(&inbox->count));
  weight = relaxed_load(&inbox->is_open) ? at_least(weight, inbox->told_weight) : 0;
  if (weight != inbox->told_weight) {
    relaxed_add(&budget.cache_room, weight - inbox->told_weight);
    inbox->told_weight = weight;
  }
  arena_leave(arena);
}

void inbox_close(struct arena *arena) {
  struct inbox *inbox = inbox_of(arena);
  if (!relaxed_load(&inbox->is_open))
    return;
  arena_enter(arena);
  for (size_t each = 0; each < relaxed_load(&inbox->count); each++)
    arena_release(arena, inbox->parcels[each].block);
  inbox_clear(arena);
  relaxed_store(&inbox->is_open, false);
  inbox_leave(arena);
}

bool inbox_holds(const void *block) {
  struct arena *arena = area_of(block)->arena;
  const struct inbox *inbox = inbox_of(arena);
  bool found = false;
  arena_enter(arena);
  for (size_t each = 0; each < relaxed_load(&inbox->count); each++)
    found |= inbox->parcels[each].block == block;
  arena_leave(arena);
  return found;
}

size_t inboxes_bytes(void) {
  size_t bytes = 0;
  for (unsigned each = 0; each < arena_count; each++)
    bytes += relaxed_load(&inboxes[each].bytes);
  return bytes;
}
