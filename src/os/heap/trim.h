/* Giving back the free pages of a created heap: the `trim` of struct heap_pager. */
#ifndef SNUG_OS_HEAP_TRIM_H
#define SNUG_OS_HEAP_TRIM_H

#include "segments.h"

size_t snug_trim_pages(snug_heap *first, size_t keep);

#endif
