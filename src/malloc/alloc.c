#include "alloc.h"

#include "direct.h"
#include "sampler/sampler.h"
#include "threads.h"

#include <errno.h>

/* Linux maps nothing larger, so such a request must not cost the caches and dirty pages. */
#define MAX_REQUEST ((size_t)1 << 48)

enum {
  SHORT_COPY = 4 * ALIGNMENT, /* a call to memcpy costs more than a copy this short */
  MIN_SPARSE = 8 * FRAME,     /* in a smaller block, untouched pages are not worth looking for */
  SLACK_SHARE = 16,           /* realloc leaves up to this share of a block unused */
  LARGE_FREE = 8              /* the free of a block over MAX_SLOT counts as so many small ones */
};

static SNUG_HOT bool is_zeros(const char *start, size_t size) {
  return !*start && !memcmp(start, start + 1, size - 1);
}

/* memcpy, or memset to 0 if `from` is NULL. In a large block it passes over the frames that are and
 * stay zeros. Reading a page does not make it resident, so a sparse block stays sparse. */
static void copy_sparsely(char *to, const char *from, size_t size) {
  for (size_t done = 0, at = size < MIN_SPARSE ? size : 0, step; done < size; at += step) {
    step = at_most(FRAME - (uintptr_t)(to + at) % FRAME, size - at);
    if (step && ((from && !is_zeros(from + at, step)) || !is_zeros(to + at, step)))
      continue;
    (void)(from ? memcpy(to + done, from + done, at - done) : memset(to + done, 0, at - done));
    done = at + step;
  }
}

/* Pages that were clean are zeros already. An empty `committed` stands for the whole block. */
static SNUG_HOT void *zero_block(char *block, size_t bytes, struct span committed) {
  size_t start = area_offset(block), end = start + bytes;
  struct span whole = {round_up(start, os_page), round_down(end, os_page)};
  if ((!committed.end && bytes < MIN_SPARSE) || whole.start >= whole.end)
    return memset(block, 0, bytes);
  struct span dirty = committed.end ? committed : whole;
  dirty.start = at_least(dirty.start, whole.start);
  memset(block, 0, whole.start - start);
  copy_sparsely(area_at(area_of(block), dirty.start), NULL,
                excess(at_most(dirty.end, whole.end), dirty.start));
  memset(area_at(area_of(block), whole.end), 0, end - whole.end);
  return block;
}

static bool fits_arena(const struct request *request) {
  return request->bytes <= MAX_TAGGED && request->alignment <= MAX_TAGGED;
}

static void *alloc_in(struct arena *arena, struct request *request) {
  void *block = NULL;
  if (!blocks_take(arena, request, &block + 1, 1))
    return NULL;
  block_clear_key(block);
  return request->is_zeroed ? zero_block(block, request->bytes, request->committed) : block;
}

static void make_room_for_direct(size_t bytes) {
  if (usage_allows(bytes))
    arenas_make_room(thread_arena(), bytes, direct_would_peak(bytes));
}

static void *alloc_direct(const struct request *request) {
  make_room_for_direct(request->bytes);
  return direct_alloc(request->bytes, request->alignment, request->is_zeroed);
}

/* Memory or address space may be tied up in this thread's cache, or in any arena. */
static SNUG_COLD void release_all(size_t bytes) {
  if (thread_cache())
    cache_empty(own_cache);
  arenas_trim(usage_allows(bytes) ? TRIM_ALL : TRIM_RETAINED);
}

static SNUG_COLD void *alloc_at_last(struct request *request) {
  void *block = NULL;
  if (request->bytes <= MAX_REQUEST) {
    release_all(request->bytes);
    if (direct_suits(request->bytes))
      block = alloc_direct(request);
    for (size_t each = 0; fits_arena(request) && !block && each < arena_count; each++)
      block = alloc_in(&arenas[each], request);
    block = block ? block : alloc_direct(request);
    relaxed_add(&usage.refusals, !block && usage_is_limited());
  }
  if (!block)
    errno = ENOMEM;
  return block;
}

/* Any request, past the thread's cache and the quick lists. It comes in pieces, so that the callers
 * keep it in registers. */
static SNUG_APART void *alloc_uncached(size_t bytes, size_t alignment, bool is_zeroed,
                                       bool is_growing) {
  struct request request = {bytes, alignment, is_zeroed, is_growing, {0, 0}};
  struct arena *arena = thread_arena();
  void *block = NULL;
  if (unlikely(cache_only_frees(own_cache)))
    cache_unpin(own_cache);
  if (fits_arena(&request) && !direct_suits(bytes))
    block = alloc_in(arena, &request);
  else if (bytes <= MAX_REQUEST)
    block = alloc_direct(&request);
  return block ? block : alloc_at_last(&request);
}

static SNUG_HOT void *take_large(size_t bytes, size_t alignment, bool is_zeroed) {
  struct arena *arena = own_cache->arena;
  void *block = arena && bytes <= RETAIN_BASE ? arena_pop_quick(arena, bytes, alignment) : NULL;
  if (unlikely(!block))
    return alloc_uncached(bytes, at_least(alignment, ALIGNMENT), is_zeroed, false);
  block_clear_key(block);
  return is_zeroed ? zero_block(block, bytes, (struct span){0, 0}) : block;
}

static SNUG_APART void *take_large_sampled(size_t bytes, size_t alignment, bool is_zeroed) {
  return sampler_offer(take_large(bytes, alignment, is_zeroed), bytes);
}

static SNUG_HOT void *alloc_large(size_t bytes, size_t alignment, bool is_zeroed) {
  return sampler_is_on() ? take_large_sampled(bytes, alignment, is_zeroed)
                         : take_large(bytes, alignment, is_zeroed);
}

static SNUG_APART void *alloc_small(size_t bytes) {
  size_t class = class_for(at_least(bytes, 1));
  void *block = cache_pop(own_cache, class);
  if (!block && sampler_is_on())
    return (block = sampler_alloc_small(bytes)) ? block
                                                : alloc_uncached(bytes, ALIGNMENT, false, false);
  if (!block && own_cache != &no_cache) {
    cache_refill(own_cache, class);
    block = cache_pop(own_cache, class);
  }
  return block ? block : alloc_uncached(bytes, ALIGNMENT, false, false);
}

SNUG_APART void *alloc_slowly(size_t bytes) {
  return bytes <= MAX_SLOT ? alloc_small(bytes) : alloc_large(bytes, 1, false);
}

/* A slot of a uniform slab has the alignment of its size; a cached block of another kind may not.
 */
static SNUG_APART void *alloc_aligned_slowly(size_t bytes, size_t alignment) {
  if (bytes > MAX_SLOT)
    return alloc_large(bytes, alignment, false);
  return sampled(alloc_uncached(bytes, alignment, false, false), bytes);
}

void *alloc_aligned(size_t bytes, size_t alignment) {
  if (bytes <= MAX_SLOT && alignment <= MAX_SLOT) {
    void *block = alloc_block(bytes = round_up(at_least(bytes, 1), alignment));
    if (!unlikely((uintptr_t)block & (alignment - 1)))
      return block;
    free_block(block);
  }
  return alloc_aligned_slowly(bytes, alignment);
}

void *alloc_zeroed(size_t bytes) {
  if (bytes > MAX_SLOT)
    return alloc_large(bytes, 1, true);
  void *block = alloc_block(bytes);
  return block ? memset(block, 0, bytes) : NULL;
}

static SNUG_HOT bool is_direct(const void *pointer) {
  return !in_area(pointer) || ((uintptr_t)pointer % FRAME == 0 &&
                               !area_is_mapped(area_of(pointer), area_offset(pointer)));
}

static SNUG_HOT size_t size_by_entry(const void *block, uint32_t entry) {
  if (!entry)
    return tagged_usable(tagged_checked_size(block));
  if (entry_is_mixed(entry))
    return mixed_checked_size(block, entry);
  if (unlikely(!entry_has_slot(entry, block, class_reciprocal)))
    report_misuse(SNUG_INVALID_POINTER, block);
  return entry_class(entry) * ALIGNMENT;
}

/* A live block can hold its key by chance, so the key alone convicts nobody. A free block may move
 * from a cache to its arena, or back, during the search. */
static SNUG_COLD void confirm_live(const void *block) {
  thread_cache();
  if (caches_hold(block) || blocks_is_free(block) || caches_hold(block))
    report_misuse(SNUG_DOUBLE_FREE, block);
  size_by_entry(block, slab_entry(block));
}

/* The usable size of a block in an area, after the checks that need no lock. */
static SNUG_HOT size_t checked_usable(const void *block) {
  size_t usable = size_by_entry(block, slab_entry(block));
  if (unlikely(block_has_key(block)))
    confirm_live(block);
  return usable;
}

/* A block that was aligned beyond any slot is not cached: it would keep the gap around it. Gives
 * the class if the block is cached, and else 0. */
static SNUG_HOT size_t free_small(struct cache *cache, void *block, size_t class) {
  bool is_cached = cache && ((uintptr_t)block % (2 * MAX_SLOT) || entry_class(slab_entry(block)));
  if (is_cached && unlikely(relaxed_load(&cache->top[class]) == cache->limit[class]))
    cache_overflow(cache, class);
  if (!unlikely(!is_cached || !cache_push(cache, class, block)))
    return class;
  blocks_give(&(void *){block_set_key(block)}, 1);
  return 0;
}

SNUG_APART void free_tick(size_t class) {
  if (sampler_is_on())
    sampler_tick(own_cache, class);
  else
    cache_tick(own_cache);
}

SNUG_APART void free_slowly(void *pointer) {
  struct cache *cache = thread_cache();
  size_t usable = SIZE_MAX, pushed = 0;
  bool was_sampled = sampler_is_on() && sampler_forget(pointer);
  if (is_direct(pointer))
    direct_free(pointer);
  else if ((usable = checked_usable(pointer)) <= MAX_SLOT)
    pushed = free_small(was_sampled ? NULL : cache, pointer, usable / ALIGNMENT);
  else if (arena_of(pointer) == (cache ? cache->arena : arenas))
    blocks_give_own(arena_of(pointer), pointer, usable);
  else
    blocks_give_remote(pointer, usable);
  if (cache && cache_count_frees(cache, usable > MAX_SLOT ? LARGE_FREE : 1))
    free_tick(pushed);
}

size_t alloc_usable(const void *pointer) {
  thread_cache();
  return is_direct(pointer) ? direct_size(pointer) : checked_usable(pointer);
}

/* A block that grows gets a share more at least, so that the next few bytes cost nothing. */
static SNUG_HOT size_t with_room(size_t usable, size_t bytes) {
  size_t roomy = at_least(bytes, usable + usable / SLACK_SHARE);
  return bytes > at_least(usable, MAX_SLOT) && usage_allows(roomy) ? roomy : bytes;
}

/* Moves a block that has `usable` bytes. One that shrinks can always stay. One that grows gets, if
 * its copies are long, a place where it can go on growing. */
static SNUG_APART void *move_block(void *pointer, size_t usable, size_t bytes) {
  size_t roomy = with_room(usable, bytes);
  void *block = bytes > at_least(usable, MIN_SPARSE)
                    ? sampled(alloc_uncached(roomy, ALIGNMENT, false, true), bytes)
                    : alloc_block(roomy);
  if (unlikely(!block))
    return bytes <= usable ? pointer : NULL;
  copy_sparsely(block, pointer, at_most(usable, bytes));
  free_block(pointer);
  return block;
}

static void *resize_direct(void *pointer, size_t usable, size_t bytes) {
  if (bytes > usable)
    make_room_for_direct(bytes - usable);
  void *block = direct_resize(pointer, bytes);
  if (block)
    return block;
  release_all(excess(bytes, usable));
  return direct_resize(pointer, bytes);
}

/* Any block but a sound slot of a uniform slab. */
static SNUG_APART void *resize_slowly(void *pointer, size_t bytes) {
  size_t usable = alloc_usable(pointer);
  if (bytes <= usable && usable - bytes < usable / SLACK_SHARE + ALIGNMENT)
    return pointer;
  if (sampler_is_on() && usable > MAX_SLOT)
    sampler_forget(pointer);
  void *block = NULL;
  if (is_direct(pointer)) {
    if (bytes >= MIN_DIRECT / 2 && bytes <= MAX_REQUEST)
      block = resize_direct(pointer, usable, bytes);
  } else if (!slab_entry(pointer) && at_most(usable, bytes) > MAX_SLOT && bytes <= MAX_TAGGED &&
             blocks_resize(pointer, with_room(usable, bytes), !direct_suits(bytes))) {
    block = pointer;
  }
  return block ? sampled(block, bytes) : move_block(pointer, usable, bytes);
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

static SNUG_APART void *tick_and_return(size_t class, void *result) {
  free_tick(class);
  return result;
}

static SNUG_HOT void *retire_slot(void *pointer, size_t class, void *result) {
  struct cache *cache = own_cache;
  if (unlikely(!cache_push(cache, class, pointer)))
    return free_and_return(pointer, result);
  return cache_count_frees(cache, 1) ? tick_and_return(class, result) : result;
}

static SNUG_APART void *move_slot(void *pointer, size_t class, void *block, size_t size) {
  return retire_slot(pointer, class, memcpy(block, pointer, size));
}

void *alloc_resize(void *pointer, size_t bytes) {
  uint32_t entry = in_area(pointer) ? relaxed_load(map_entry(pointer)) : 0;
  if (unlikely(!entry) || unlikely(!entry_has_slot(entry, pointer, class_reciprocal)) ||
      unlikely(block_has_key(pointer)))
    return resize_slowly(pointer, bytes);
  /* A slot stays unless a move would free a quarter of it. */
  size_t class = entry_class(entry), usable = class * ALIGNMENT, size = round_up(bytes, ALIGNMENT);
  if (bytes <= usable && 4 * size > 3 * usable)
    return pointer;
  /* One that grows moves in eighths of a power of two. Otherwise it would be copied for every 16
   * bytes, and leave a cached block in each class that it passes. */
  if (bytes > at_least(usable, 8 * ALIGNMENT) && bytes <= MAX_SLOT)
    bytes = round_up(bytes, (size_t)1 << (highest_bit((uint32_t)bytes) - 3));
  void *block = alloc_cached(bytes);
  if (unlikely(!block))
    return move_block(pointer, usable, bytes);
  size = at_most(size, usable);
  if (size > SHORT_COPY)
    return move_slot(pointer, class, block, size);
  copy_short(block, pointer, size);
  return retire_slot(pointer, class, block);
}
