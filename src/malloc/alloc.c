#include "alloc.h"

#include "direct.h"
#include "prepare.h"
#include "report.h"
#include "threads.h"

#include <errno.h>

/* Linux maps nothing larger, so such a request must not cost the caches and idle pages. */
#define MAX_REQUEST ((size_t)1 << 48)

/* A call to memcpy costs more than a copy this short. */
enum { SHORT_COPY = 4 * ALIGNMENT };

struct request {
  size_t bytes, alignment;
  bool zeroed;
  bool is_growing; /* for a block that realloc moves */
};

/* Clears all of a tagged block but the pages that are known to be zeros. */
static void zero_block(char *block, size_t bytes, const struct cut *cut) {
  char *end = block + bytes;
  char *pages = (char *)round_up((uintptr_t)block + LINK_BYTES, os_page());
  char *pages_end = (char *)((uintptr_t)(end - TAG_BYTES) & ~(os_page() - 1));
  if (!cut->dirty || pages >= pages_end) {
    memset(block, 0, bytes);
    return;
  }
  memset(block, 0, (size_t)(pages - block));
  memset(cut->dirty, 0, (size_t)(cut->dirty_end - cut->dirty));
  memset(pages_end, 0, (size_t)(end - pages_end));
}

static SNUG_HOT void *alloc_tagged(struct arena *arena, struct request request) {
  struct cut cut = {.size = tagged_size_for(request.bytes),
                    .zeroed = request.zeroed && request.bytes > DENSE_BLOCK,
                    .alignment = request.alignment > ALIGNMENT ? (uint32_t)request.alignment : 0};
  void *block = arena_alloc(arena, &cut);
  if (!block)
    return NULL;
  *block_key_at(block) = 0;
  if (request.zeroed)
    zero_block(block, request.bytes, &cut);
  return block;
}

/* Memory may be tied up in this thread's cache, in address space that is mapped
 * and free, or in another arena; and a slab may not fit where one block does. */
static SNUG_COLD void *alloc_at_last(struct request request) {
  void *block = NULL;
  if (request.bytes <= MAX_REQUEST) {
    threads_trim();
    bool fits_arena = request.bytes <= MAX_TAGGED && request.alignment <= MAX_TAGGED;
    for (unsigned each = 0; fits_arena && !block && each < arena_count; each++)
      block = alloc_tagged(&arenas[(own_arena + each) % arena_count], request);
    if (!block)
      block = direct_alloc(request.bytes, request.alignment);
  }
  if (!block)
    errno = ENOMEM;
  return block;
}

static SNUG_HOT bool is_medium(struct request request) {
  return request.bytes - MAX_SLOT - 1 < MAX_MEDIUM - TAG_BYTES - MAX_SLOT;
}

static SNUG_HOT void *alloc_medium(struct request request) {
  void *block = medium_pop(own_cache->medium, tagged_size_for(request.bytes),
                           request.alignment > ALIGNMENT ? request.alignment - 1 : 0);
  return block && request.zeroed ? memset(block, 0, request.bytes) : block;
}

/* The request comes in pieces, so that it stays in registers. */
static SNUG_APART void *alloc_uncached(size_t bytes, size_t alignment, bool zeroed,
                                       bool is_growing) {
  struct request request = {bytes, alignment, zeroed, is_growing};
  struct cache *cache = thread_cache();
  void *block = NULL;
  if (cache && is_medium(request) && medium_refill(cache, tagged_size_for(bytes)) &&
      (block = alloc_medium(request)))
    return block;
  if (alignment <= MAX_TAGGED && (bytes <= MAX_MEDIUM || !direct_suits(bytes, is_growing)))
    block = alloc_tagged(thread_arena(), request);
  else if (bytes <= MAX_REQUEST)
    block = direct_alloc(bytes, alignment);
  return block ? block : alloc_at_last(request);
}

static SNUG_HOT void *alloc_large(struct request request) {
  void *block = is_medium(request) ? alloc_medium(request) : NULL;
  return block
             ? block
             : alloc_uncached(request.bytes, request.alignment, request.zeroed, request.is_growing);
}

static SNUG_APART void *alloc_slot(struct request request) {
  size_t class = class_for(at_least(request.bytes, 1));
  void *block = cache_pop(own_cache, class);
  if (!block)
    block = cache_alloc_slot(class);
  return block ? block : alloc_at_last(request);
}

SNUG_APART void *alloc_slowly(size_t bytes) {
  struct request request = {.bytes = bytes};
  return bytes <= MAX_SLOT ? alloc_slot(request) : alloc_large(request);
}

void *alloc_aligned(size_t bytes, size_t alignment) {
  struct request request = {.bytes = bytes, .alignment = alignment};
  if (bytes > MAX_SLOT || alignment > MAX_SLOT)
    return alloc_large(request);
  request.bytes = round_up(at_least(bytes, 1), alignment);
  void *block = alloc_cached(request.bytes);
  return block ? block : alloc_slot(request);
}

void *alloc_zeroed(size_t bytes) {
  if (bytes > MAX_SLOT)
    return alloc_large((struct request){.bytes = bytes, .zeroed = true});
  void *block = alloc_block(bytes);
  return block ? memset(block, 0, bytes) : NULL;
}

/* A live block can hold its key by chance, so the key alone convicts nobody. */
static SNUG_COLD void confirm_live(const void *block) {
  if (threads_have_cached(block) ||
      (slab_entry(block) ? slab_slot_is_free(block) : !arena_holds(block)))
    report_misuse(SNUG_DOUBLE_FREE, block);
}

/* The usable size of a block in the heap, after the checks that need no lock. */
static SNUG_HOT size_t checked_usable(const void *block, uint32_t entry) {
  const struct area *area = area_of(block);
  uint32_t offset = area_offset(block);
  if (unlikely(entry ? !entry_has_slot(entry, block, class_reciprocal)
                     : offset % ALIGNMENT || offset < area->segment.first))
    report_misuse(entry && entry_has_slot(entry - LENT_FRAME, block, class_reciprocal)
                      ? SNUG_DOUBLE_FREE
                      : SNUG_INVALID_POINTER,
                  block);
  if (unlikely(block_has_key(block)))
    confirm_live(block);
  if (entry)
    return entry_class(entry) * ALIGNMENT;
  uint32_t size = tagged_size(block);
  if (unlikely(size % ALIGNMENT || size > relaxed_load(&area->mapped) - offset))
    report_misuse(SNUG_CORRUPT_HEAP, block);
  if (unlikely(!size || !block_is_used_unlocked(&area->segment, offset)))
    report_misuse(SNUG_DOUBLE_FREE, block);
  return size - TAG_BYTES;
}

SNUG_APART void free_slowly(void *pointer) {
  if (!in_heap(pointer)) {
    direct_free(pointer);
    return;
  }
  uint32_t entry = slab_entry(pointer);
  size_t size = checked_usable(pointer, entry) + TAG_BYTES;
  if (entry)
    cache_free_slot(entry_class(entry), pointer);
  else if (size > MAX_SLOT && size <= MAX_MEDIUM)
    medium_free(own_cache->medium, pointer, (uint32_t)size);
  else
    arena_free(pointer);
}

size_t alloc_usable(const void *pointer) {
  return in_heap(pointer) ? checked_usable(pointer, slab_entry(pointer)) : direct_size(pointer);
}

/* Moves a block that has `usable` bytes. One that shrinks can always stay. */
static SNUG_APART void *move_block(void *pointer, size_t usable, size_t bytes) {
  void *block = bytes <= MAX_SLOT
                    ? alloc_block(bytes)
                    : alloc_large((struct request){.bytes = bytes, .is_growing = bytes > usable});
  if (unlikely(!block))
    return bytes <= usable ? pointer : NULL;
  memcpy(block, pointer, at_most(usable, bytes));
  free_block(pointer);
  return block;
}

static SNUG_APART void *resize_large(void *pointer, size_t bytes) {
  size_t usable = alloc_usable(pointer);
  if (bytes <= usable && usable - bytes < usable / 16)
    return pointer;
  if (bytes > MAX_SLOT && bytes <= MAX_REQUEST) {
    if (!in_heap(pointer)) {
      void *block = bytes > MAX_MEDIUM ? direct_resize(pointer, bytes) : NULL;
      if (block)
        return block;
    } else if (bytes <= MAX_TAGGED &&
               arena_resize(pointer, tagged_size_for(bytes), !direct_suits(bytes, true))) {
      return pointer;
    }
  }
  return move_block(pointer, usable, bytes);
}

/* For a slot that seems to be misused. If it is not, it can move like any block. */
static SNUG_COLD void *resize_suspect(void *pointer, size_t bytes) {
  return move_block(pointer, alloc_usable(pointer), bytes);
}

/* Sizes are multiples of 16, up to SHORT_COPY. The copies overlap, in place of a branch. */
static SNUG_HOT void copy_short(char *to, const char *from, size_t size) {
  for (size_t step = 0; step < SHORT_COPY; step += ALIGNMENT) {
    size_t at = at_most(step, size - ALIGNMENT);
    __builtin_memcpy(to + at, from + at, ALIGNMENT);
  }
}

/* Returns `result`, so that the caller can end with this call. */
static SNUG_APART void *free_and_return(void *pointer, void *result) {
  free_block(pointer);
  return result;
}

static SNUG_HOT void *retire_slot(void *pointer, size_t class, void *result) {
  return unlikely(!cache_push(own_cache, class, pointer)) ? free_and_return(pointer, result)
                                                          : result;
}

static SNUG_APART void *move_slot(void *pointer, size_t class, void *block, size_t size) {
  return retire_slot(pointer, class, memcpy(block, pointer, size));
}

void *alloc_resize(void *pointer, size_t bytes) {
  uint32_t entry = in_area(pointer) ? slab_entry(pointer) : 0;
  if (unlikely(!entry))
    return resize_large(pointer, bytes);
  if (unlikely(!entry_has_slot(entry, pointer, class_reciprocal)) ||
      unlikely(block_has_key(pointer)))
    return resize_suspect(pointer, bytes);
  /* A slot stays unless a move would free a quarter of it. */
  size_t class = entry_class(entry), usable = class * ALIGNMENT, size = round_up(bytes, ALIGNMENT);
  if (bytes <= usable && 4 * size > 3 * usable)
    return pointer;
  void *block = alloc_cached(bytes);
  if (unlikely(!block))
    return move_block(pointer, usable, bytes);
  size = at_most(size, usable);
  if (size > SHORT_COPY)
    return move_slot(pointer, class, block, size);
  copy_short(block, pointer, size);
  return retire_slot(pointer, class, block);
}
