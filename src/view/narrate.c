#include "narrate.h"

#define NO_MERGE ", and merged nothing"

static bool is_kind(const piece *found, piece_kind kind) {
  return found && found->kind == kind;
}

static int64_t tell_where_it_went(const change *what, GString *sentence) {
  const placement *old = &what->old;
  const piece *now = what->structure ? tracker_find(what->structure, old->address) : NULL;
  if (!is_kind(now, PIECE_FREE) && !is_kind(now, PIECE_TOP))
    return 0;
  if (old->is_slot) {
    g_string_append(sentence, "; the slab was empty, and became free space");
    return 0;
  }
  const piece *before = tracker_find_earlier(what->structure, now->start);
  const piece *after = tracker_find_earlier(what->structure, now->start + now->size - 1);
  if (now->kind == PIECE_TOP) {
    g_string_append(sentence, before ? ", merged with the previous block" : "");
    g_string_append(sentence, ", which joined the unused top of the heap");
    return 0;
  }
  if (!before && !after) {
    g_string_append(sentence, NO_MERGE);
    return 0;
  }
  const char *partner = !before ? "the next block"
                        : after ? "both neighbours"
                                : "the previous block";
  g_string_append_printf(sentence, ", merged with %s into {merged}", partner);
  return now->size;
}

static int64_t tell_where_it_came_from(const change *what, GString *sentence) {
  const placement *new = &what->new;
  const piece *was = what->structure ? tracker_find_earlier(what->structure, new->address) : NULL;
  if (new->is_slot) {
    bool is_new = what->structure && !is_kind(was, PIECE_SLAB);
    g_string_append(sentence, is_new ? ", in a new slab" : ", in a slot of a slab");
    return 0;
  }
  if (is_kind(was, PIECE_TOP) || (what->structure && !was && what->growth))
    g_string_append(sentence, ", at the top of the heap");
  if (!is_kind(was, PIECE_FREE))
    return 0;
  if (was->size == new->extent)
    g_string_append(sentence, ", using the whole of a free block of {amount}");
  else if (was->size > new->extent)
    g_string_append(sentence, ", splitting a free block of {amount}");
  else
    g_string_append(sentence, ", starting in a free block of only {amount}");
  return was->size;
}

/* The old block is mentioned only if more became of it than a free block or slot. */
static int64_t tell_what_was_left(const change *what, GString *sentence) {
  g_autoptr(GString) rest = g_string_new(NULL);
  int64_t merged = tell_where_it_went(what, rest);
  if (rest->len && !g_str_equal(rest->str, NO_MERGE))
    g_string_append_printf(sentence, "; the old block was freed%s", rest->str);
  return merged;
}

static void tell_resize(const change *what, GString *sentence, run_step *step) {
  const placement *old = &what->old, *new = &what->new;
  if (old->address != new->address) {
    g_string_append(sentence, "moved {old_size} at {old_address} to {size} at {address}");
    if (new->address > old->address || new->address + new->size <= old->address) {
      step->amount = tell_where_it_came_from(what, sentence);
      step->merged = tell_what_was_left(what, sentence);
    } else {
      g_string_append(sentence, ", sliding down into the space before it");
    }
    return;
  }
  g_string_append(sentence, "resized {old_size} at {address} to {size} in place");
  if (what->structure && new->extent < old->extent)
    g_string_append(sentence, ", giving its tail back");
  else if (what->structure && new->extent > old->extent && !what->growth)
    g_string_append(sentence, ", taking from the free space after it");
}

void narrate(const change *what, GString *sentence, run_step *step) {
  g_string_truncate(sentence, 0);
  if (what->op.kind == TRACE_WRITE) {
    g_string_append(sentence, "the program wrote to a block, and the heap is as it was");
  } else if (what->old.is_live && what->new.is_live) {
    tell_resize(what, sentence, step);
  } else if (what->old.is_live) {
    g_string_append(sentence, "freed {old_size} at {old_address}");
    g_string_append(sentence, what->old.is_slot ? ", a slot of a slab" : "");
    step->merged = tell_where_it_went(what, sentence);
  } else if (what->new.is_live) {
    g_string_append(sentence, "allocated {size} at {address}");
    step->amount = tell_where_it_came_from(what, sentence);
  } else {
    g_string_append(sentence, "there is no block, so nothing changed");
  }
  if (what->growth)
    g_string_append(sentence, "; the heap grew by {growth}");
}
