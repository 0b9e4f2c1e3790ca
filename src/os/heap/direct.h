/* The direct blocks of a created heap: three of the calls of struct heap_pager. */
#ifndef SNUG_OS_HEAP_DIRECT_H
#define SNUG_OS_HEAP_DIRECT_H

#include "segments.h"

void *snug_direct_alloc(snug_heap *heap, size_t size, size_t alignment);
void *snug_direct_resize(snug_heap *heap, void *pointer, size_t size);
void snug_direct_release(snug_heap *heap, void *pointer);

#endif
