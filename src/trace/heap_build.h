/* The builds of the region heap that a trace can be sized for. The command holds each of them:
 * CMakeLists.txt compiles the heap again with the other options, under other names. */
#ifndef SNUG_TRACE_HEAP_BUILD_H
#define SNUG_TRACE_HEAP_BUILD_H

#include "allocator.h"
#include "strategies.h"

typedef struct heap_build {
  bool is_small;
  int tag_bits;
  const named_strategy *strategies;
  snug_heap *(*init)(void *buffer, size_t size, const snug_heap_config *config);
  allocator (*calls)(snug_heap_config *config); /* as region_allocator */
  /* How many more bytes a heap needs in this process than where pointers have 4 bytes. */
  size_t (*wide_pointer_cost)(const snug_heap_config *config);
  size_t largest_buffer;
} heap_build;

extern const heap_build full_build, small_build, small16_build;

#endif
