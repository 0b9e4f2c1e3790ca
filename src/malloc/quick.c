#include "quick.h"

void *quick_evict(struct quick *quick, size_t bytes) {
  struct bitmap filled = {quick->filled, 1};
  size_t index = quick_index(at_least(bytes, 1 << QUICK_SHIFT));
  while (quick->blocks && (index = bitmap_find(filled, index, QUICK_LISTS, true)) < QUICK_LISTS) {
    if (quick->lists[index])
      return quick_unlist(quick, index);
    bitmap_fill(filled, index, index + 1, false);
  }
  return NULL;
}

size_t quick_push_remote(struct quick *quick, void *block, size_t usable) {
  size_t size = round_up(usable, 16), waiting = relaxed_add(&quick->remote_bytes, size) + size;
  struct quick_block *next = relaxed_load(&quick->remote);
  do
    quick_link(block, usable, next);
  while (!atomic_compare_exchange_weak_explicit(&quick->remote, &next, block, memory_order_release,
                                                memory_order_relaxed));
  return waiting;
}

void quick_collect(struct quick *quick) {
  if (!relaxed_load(&quick->remote))
    return;
  size_t bytes = 0;
  struct quick_block *block = atomic_exchange_explicit(&quick->remote, NULL, memory_order_acquire);
  for (struct quick_block *next; block; block = next) {
    next = quick_next(block);
    bytes += round_up(block->usable, 16);
    quick_push(quick, block, block->usable);
  }
  relaxed_add(&quick->remote_bytes, 0 - bytes);
}

bool quick_holds(struct quick *quick, const void *block) {
  quick_collect(quick);
  for (size_t index = 0; index < QUICK_LISTS; index++)
    for (const struct quick_block *each = quick->lists[index]; each; each = quick_next(each))
      if (each == block)
        return true;
  return false;
}
