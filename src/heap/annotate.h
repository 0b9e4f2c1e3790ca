/* Tells ASan or Valgrind which bytes the caller may touch, in a build that
 * defines SNUG_ASAN or SNUG_VALGRIND. In any other, all this compiles to nothing.
 *
 * All of a segment past its control block is hidden, but for the bytes that
 * were asked for. Each request gains a red zone, so that an overflow cannot
 * land in the next slot; its last word remembers the request's size.
 *
 * The heap's own code must not be checked. For ASan it is compiled with
 * -fno-sanitize=address; Valgrind is told to look away during each call. */
#ifndef SNUG_ANNOTATE_H
#define SNUG_ANNOTATE_H

#include "block.h"

#if defined(SNUG_ASAN) && defined(__SANITIZE_ADDRESS__)
#error "With SNUG_ASAN, compile the heap itself with -fno-sanitize=address -fno-builtin"
#elif defined(SNUG_ASAN)
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 16 };
#elif defined(SNUG_VALGRIND)
#include <valgrind/memcheck.h>
enum { RED_ZONE = 16 };
#else
enum { RED_ZONE = 0 };
#endif

static SNUG_HOT void annotate_hide(const void *start, size_t size) {
  (void)start, (void)size;
#if defined(SNUG_ASAN)
  __asan_poison_memory_region(start, size);
#elif defined(SNUG_VALGRIND)
  VALGRIND_MAKE_MEM_NOACCESS(start, size);
#endif
}

static SNUG_HOT void annotate_show(const void *start, size_t size) {
  (void)start, (void)size;
#if defined(SNUG_ASAN)
  __asan_unpoison_memory_region(start, size);
#elif defined(SNUG_VALGRIND)
  VALGRIND_MAKE_MEM_UNDEFINED(start, size);
#endif
}

/* At the start of a call to the heap, and at its end. */
static SNUG_HOT void annotate_inside(bool inside) {
  (void)inside;
#ifdef SNUG_VALGRIND
  if (inside)
    VALGRIND_DISABLE_ERROR_REPORTING;
  else
    VALGRIND_ENABLE_ERROR_REPORTING;
#endif
}

/* For bytes that another process may write, which a tool in this one cannot follow. */
static SNUG_HOT void annotate_shared(const void *start, size_t size) {
  annotate_show(start, size);
#ifdef SNUG_VALGRIND
  VALGRIND_MAKE_MEM_DEFINED(start, size);
#endif
}

/* Makes the tool forget a segment's blocks, and shows all the memory after its control block. */
static SNUG_HOT void annotate_forget(const struct segment *segment) {
#ifdef SNUG_VALGRIND
  if (VALGRIND_MEMPOOL_EXISTS(segment))
    VALGRIND_DESTROY_MEMPOOL(segment);
#endif
  uint32_t start = segment->first - TAG_BYTES;
  annotate_shared(segment_at(segment, start), segment->end - start);
}

static SNUG_HOT void annotate_empty(const struct segment *segment) {
  annotate_forget(segment);
#ifdef SNUG_VALGRIND
  VALGRIND_CREATE_MEMPOOL(segment, TAG_BYTES, false);
#endif
  uint32_t start = segment->first - TAG_BYTES;
  annotate_hide(segment_at(segment, start), segment->end - start);
}

static SNUG_HOT word *annotate_size_word(const void *pointer, size_t usable) {
  return (word *)((char *)pointer + usable) - 1;
}

static SNUG_HOT void annotate_allocated(const struct segment *segment, void *pointer, size_t size,
                                        size_t usable) {
  (void)segment;
  *annotate_size_word(pointer, usable) = (word)size;
#ifdef SNUG_VALGRIND
  VALGRIND_MEMPOOL_ALLOC(segment, pointer, size);
#else
  annotate_show(pointer, size);
#endif
}

/* How many of a block's `usable` bytes the caller may touch. */
static SNUG_HOT size_t annotate_visible(const void *pointer, size_t usable) {
  size_t size = RED_ZONE ? *annotate_size_word(pointer, usable) : usable;
  return size < usable ? size : usable; /* Valgrind lets an overflow go on */
}

static SNUG_HOT void annotate_freed(const struct segment *segment, void *pointer, size_t visible) {
  (void)segment;
#ifdef SNUG_VALGRIND
  VALGRIND_MEMPOOL_FREE(segment, pointer);
#endif
  annotate_hide(pointer, visible);
}

#endif
