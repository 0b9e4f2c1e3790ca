/* A heap over the system's pages, for 64-bit Linux.
 *
 *     snug_heap *heap = snug_heap_create(NULL);
 *     void *p = snug_heap_malloc(heap, 100);
 *     snug_heap_destroy(heap);
 *
 * It takes every call of <snug/heap.h>, and differs from a region heap in this:
 *
 * It maps memory as it needs it, up to the configuration's `limit`. That counts
 * all that it has mapped: its blocks, the holes between them, and its tables.
 *
 * A request may be as large as the system allows. One of 32 MiB or more that
 * fits no hole gets a mapping of its own, which calloc leaves untouched, realloc
 * resizes without a copy, and free unmaps. Finding it is linear in such blocks.
 * A smaller block that realloc grows in place stays where it is.
 *
 * snug_heap_trim gives back every whole free page, wherever it lies, but for
 * `keep` bytes at the top. It returns how many of those bytes were in memory,
 * and is linear in the blocks. No other call gives back the pages of smaller
 * blocks. */
#ifndef SNUG_OS_H
#define SNUG_OS_H

#include <snug/heap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes an empty heap, with a copy of `config`, which may be NULL and has no
 * `grow` or `shrink`. Returns NULL and sets errno: to EINVAL if the configuration
 * is invalid, and to ENOMEM if the system or the limit leaves no room for a
 * heap. Any thread may call it at any time. At most one system call. */
snug_heap *snug_heap_create(const snug_heap_config *config);

/* Frees a created heap and all its blocks; NULL is ignored. It takes no lock and
 * calls no hook. The process keeps up to 8 MiB of the pages of destroyed heaps
 * for the next ones, but none of a heap with SNUG_CLEAR_ON_FREE. */
void snug_heap_destroy(snug_heap *heap);

#ifdef __cplusplus
}
#endif

#endif
