/* Opening a heap that is already in a buffer, and what its users share through its stamp. */
#include "check.h"
#include "entry.h"
#include "regions.h"

#if SNUG_HOSTED
#include <stdlib.h>

/* A process's own part of an attached heap. */
struct handle {
  snug_heap heap;
  snug_heap_config config;
};

/* The heap whose stamp is in the buffer, or NULL. Its alignment is not yet known, so this tries the
 * padding that each would have had. */
static snug_heap *find_stamped(const void *buffer, size_t size) {
  for (uint32_t mask = 0; buffer && mask < SNUG_HEAP_MAX_ALIGNMENT; mask = 2 * mask + 1) {
    size_t padding = mask ? heap_padding(buffer, mask) : 0;
    if (size < padding + STAMP_END)
      return NULL;
    const char *start = (const char *)buffer + padding;
    char magic[sizeof STAMP_MAGIC - 1];
    memcpy(magic, start + STAMP_OFFSET, sizeof magic);
    if (!memcmp(magic, STAMP_MAGIC, sizeof magic))
      return (snug_heap *)start;
  }
  return NULL;
}

/* The configuration with which the heap was made, as far as it shapes the heap. */
static snug_heap_config stored_config(const snug_heap *first) {
  return (snug_heap_config){.alignment = (size_t)first->segment.mask + 1,
                            .settings = first->settings};
}

/* Whether a control block is the one that init makes at the start of `left` bytes. This reads
 * nothing that changes afterwards. */
static bool is_laid_out(const snug_heap *heap, const snug_heap_config *stored, uint64_t left) {
  const struct segment *segment = &heap->segment;
  return segment->end == (left < max_segment ? left : max_segment) &&
         segment->mask == mask_for(stored) && heap->settings == stored->settings &&
         heap->growth == GROWTH_NONE && segment->first < segment->end &&
         segment->first == snug_region_first_block(stored, segment->end);
}

/* Verifies all that the checker takes on trust. */
static snug_refusal examine_segments(const snug_heap *first, const snug_heap_config *stored) {
  const snug_heap *each = first;
  for (uint64_t left = stamp_of(first)->size;; each = heap_next(each)) {
    if (left < STAMP_END || !is_laid_out(each, stored, left))
      return SNUG_REFUSED_DAMAGED;
    left -= each->segment.end;
    if (each->next != (left ? each->segment.end : 0))
      return SNUG_REFUSED_REGIONS;
    if (!left)
      return SNUG_NOT_REFUSED;
  }
}

static bool config_agrees(const snug_heap_config *config, const snug_heap_config *stored) {
  return (!config->alignment || mask_for(config) == mask_for(stored)) &&
         (!config->settings || config->settings == stored->settings);
}

/* `first` is what find_stamped gave, and `size` counts from there. The caller holds the lock. */
static snug_refusal examine(const snug_heap *first, size_t size, const snug_heap_config *config) {
  if ((uintptr_t)first % sizeof(void *))
    return SNUG_REFUSED_ADDRESS;
  const struct stamp *stamp = stamp_of(first);
  if (stamp->version != STAMP_VERSION || stamp->pointer_bytes != sizeof(void *))
    return SNUG_REFUSED_LAYOUT;
  /* A heap of another kind was made over this one, and has not yet overwritten the stamp. */
  if (first->sharing == SHARING_NONE)
    return SNUG_REFUSED_NO_HEAP;
  if (stamp->size > size)
    return SNUG_REFUSED_CUT_SHORT;
  snug_heap_config stored = stored_config(first);
  if (!snug_config_is_valid(&stored) || first->sharing > SHARING_BROKEN ||
      stamp->root >= stamp->size)
    return SNUG_REFUSED_DAMAGED;
  if ((uintptr_t)first & first->segment.mask)
    return SNUG_REFUSED_ADDRESS;
  snug_refusal refusal = examine_segments(first, &stored);
  if (refusal)
    return refusal;
  if (!config_agrees(config, &stored))
    return SNUG_REFUSED_CONFIG;
  if (snug_check_segments(first, 0).invariant)
    return first->sharing >= SHARING_CHANGING ? SNUG_REFUSED_INTERRUPTED : SNUG_REFUSED_DAMAGED;
  return SNUG_NOT_REFUSED;
}

/* Makes a consistent heap ready for several processes, and the handle ready for it. */
static void share(struct handle *handle, snug_heap *first) {
  heap_settle(first);
  /* The fast paths mark nothing. Threads read this without the lock, but only if it is false. */
  if (*(const uint8_t *)&first->fast)
    first->fast = false;
  for (snug_heap *each = first; each; each = heap_next(each)) {
    heap_mark(each, SHARING_IDLE);
    annotate_forget(&each->segment);
  }
  heap_set_next(&handle->heap, first);
}

/* Sets up a handle and, if `may_share` and there is no refusal, links it to the heap. */
static snug_refusal handle_open(struct handle *handle, const void *buffer, size_t size,
                                const snug_heap_config *config, bool may_share) {
  *handle = (struct handle){.heap = {.config = &handle->config, .calls = &snug_general_calls},
                            .config = config ? *config : snug_no_config};
  config = &handle->config;
  if (config->strategy || config->grow || config->shrink || !snug_config_is_valid(config))
    return SNUG_REFUSED_CONFIG;
  /* The lock may lie in the same file, so it is not taken before that is known to hold a heap. */
  annotate_inside(true);
  snug_heap *first = find_stamped(buffer, size);
  annotate_inside(false);
  if (!first)
    return SNUG_REFUSED_NO_HEAP;
  heap_lock(&handle->heap);
  snug_refusal refusal = examine(first, size - ((uintptr_t)first - (uintptr_t)buffer), config);
  if (!refusal && may_share)
    share(handle, first);
  heap_unlock(&handle->heap);
  return refusal;
}

snug_heap *snug_heap_attach(void *buffer, size_t size, const snug_heap_config *config) {
  struct handle *handle = (struct handle *)malloc(sizeof *handle);
  if (handle && handle_open(handle, buffer, size, config, true) == SNUG_NOT_REFUSED)
    return &handle->heap;
  free(handle);
  return NULL;
}

void snug_heap_detach(snug_heap *heap) {
  if (heap && heap != heap_first(heap))
    free(heap);
}

snug_refusal snug_heap_refusal(const void *buffer, size_t size, const snug_heap_config *config) {
  struct handle handle;
  return handle_open(&handle, buffer, size, config, false);
}

const char *snug_refusal_text(snug_refusal refusal) {
  switch (refusal) {
  case SNUG_NOT_REFUSED:
    return "the heap can be attached";
  case SNUG_REFUSED_NO_HEAP:
    return "the buffer holds no heap, or one with a source or another strategy";
  case SNUG_REFUSED_CUT_SHORT:
    return "the heap is larger than the buffer";
  case SNUG_REFUSED_LAYOUT:
    return "the heap has another version of the layout, word size or byte order";
  case SNUG_REFUSED_ADDRESS:
    return "the heap's blocks would be misaligned at this address";
  case SNUG_REFUSED_REGIONS:
    return "the heap has a region outside the buffer";
  case SNUG_REFUSED_CONFIG:
    return "the configuration is invalid, or contradicts the heap";
  case SNUG_REFUSED_INTERRUPTED:
    return "a process died while it was changing the heap";
  case SNUG_REFUSED_DAMAGED:
    return "the heap is damaged";
  }
  return "an unknown refusal";
}

size_t snug_heap_offset(const snug_heap *heap, const void *pointer) {
  return pointer ? segment_offset(&heap_first(heap)->segment, pointer) : 0;
}

void *snug_heap_pointer(const snug_heap *heap, size_t offset) {
  return offset ? (void *)((uintptr_t)heap_first(heap) + offset) : NULL;
}

void *snug_heap_root(const snug_heap *heap) {
  const snug_heap *first = heap_first(heap);
  heap_lock(heap);
  size_t root = heap_has_stamp(first) ? (size_t)stamp_of(first)->root : 0;
  heap_unlock(heap);
  return snug_heap_pointer(heap, root);
}

bool snug_heap_set_root(snug_heap *heap, const void *pointer) {
  const snug_heap *first = heap_first(heap);
  size_t root = snug_heap_offset(heap, pointer);
  heap_lock(heap);
  bool is_inside = heap_has_stamp(first) && root < stamp_of(first)->size;
  /* What the root leads to is written before it, even if this call is inlined. */
  order_stores();
  if (is_inside)
    stamp_of(first)->root = root;
  heap_unlock(heap);
  return is_inside;
}

size_t snug_heap_interruptions(const snug_heap *heap) {
  snug_heap *first = heap_first(heap);
  heap_lock(heap);
  heap_settle(first);
  size_t count = heap_has_stamp(first) ? stamp_of(first)->interruptions : 0;
  heap_unlock(heap);
  return count;
}
#endif
