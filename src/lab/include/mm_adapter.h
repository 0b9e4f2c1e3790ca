/* What an adapter defines: the malloc lab's calls, in terms of those of another course. It is
 * compiled with the solution, and takes the heap's memory from memlib. */
#ifndef SNUG_LAB_MM_ADAPTER_H
#define SNUG_LAB_MM_ADAPTER_H

#include <stddef.h>
#include <stdint.h>

/* Returns 0, or -1 on failure. memlib's heap has just been emptied. */
int mm_init(void);
void *mm_malloc(size_t size);
void mm_free(void *pointer);
void *mm_realloc(void *pointer, size_t size);

/* Define this as 1 if the allocator has no call that resets it. It is then loaded anew before each
 * mm_init. */
extern const int mm_needs_reloading;

/* Define this as 1 if the allocator may write anywhere up to memlib_limit(). The heap's size is
 * still what mem_sbrk has been asked for. */
extern const int mm_has_fixed_heap;

/* From memlib. A course's own memlib.h may come first on the include path, and lacks the last. */
void *mem_sbrk(int increment);
void *mem_heap_lo(void);
size_t mem_heapsize(void);
size_t memlib_limit(void);

#endif
