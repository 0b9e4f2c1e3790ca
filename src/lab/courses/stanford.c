/* Stanford CS107: the allocator is given one segment. The heap counts as far as a block has ever
 * reached. */
#include "mm_adapter.h"

#include <stdbool.h>

bool myinit(void *start, size_t size);
void *mymalloc(size_t size);
void myfree(void *pointer);
void *myrealloc(void *pointer, size_t size);

const int mm_has_fixed_heap = 1;

static void *cover(char *block, size_t size) {
  size_t end = (uintptr_t)block + size - (uintptr_t)mem_heap_lo();
  if (block && end > mem_heapsize() && end <= memlib_limit())
    mem_sbrk((int)(end - mem_heapsize()));
  return block;
}

int mm_init(void) {
  return myinit(mem_heap_lo(), memlib_limit()) ? 0 : -1;
}

void *mm_malloc(size_t size) {
  return cover(mymalloc(size), size);
}

void *mm_realloc(void *pointer, size_t size) {
  return cover(myrealloc(pointer, size), size);
}

void mm_free(void *pointer) {
  myfree(pointer);
}
