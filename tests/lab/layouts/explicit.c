/* A 2012 solution: 4-byte tags, one list of free blocks, next fit. */
typedef unsigned tag;
#define MIN_BLOCK 24
#include "blocks.h"
#include "links.h"

#ifndef DRIVER
#error "the later drivers define DRIVER"
#endif

static char *head, *rover;

static void index_reset(void) {
  head = rover = NULL;
}

static void index_add(char *block) {
  list_push(&head, block);
}

static void index_remove(char *block) {
  if (rover == block)
    rover = next_of(block);
  list_remove(&head, block);
}

static char *index_find(size_t size) {
  char *found = list_search(rover, NULL, size);
  if (!found)
    found = list_search(head, rover, size);
  return rover = found;
}

int mm_init(void) {
  return start() ? 0 : -1;
}

void mm_checkheap(int verbose) {
  (void)verbose;
}
