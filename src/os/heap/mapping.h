/* Mappings that have room to grow upwards, for the segments of created heaps. */
#ifndef SNUG_OS_HEAP_MAPPING_H
#define SNUG_OS_HEAP_MAPPING_H

#include "../memory.h"

struct mapping {
  char *start; /* NULL if there is none */
  size_t size;
};

struct mapping snug_mapping_make(size_t size);
void snug_mapping_drop(struct mapping mapping);

/* Shortens a mapping to `size`, if it is longer and the kernel agrees. Returns its size now. */
size_t snug_mapping_cut(struct mapping mapping, size_t size);

#endif
