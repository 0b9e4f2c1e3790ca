/* A classic solution: 4-byte tags, no list, next fit. */
typedef unsigned tag;
#define MIN_BLOCK 16
#include "blocks.h"

team_t team = {"implicit", "snug", "snug", "", ""};

static char *rover;

static void index_reset(void) {
  rover = first_block;
}

static void index_add(char *block) {
  if (rover > block && rover < after(block))
    rover = block;
}

static void index_remove(char *block) {
  (void)block;
}

static char *index_find(size_t size) {
  char *began = rover;
  for (; size_of(rover); rover = after(rover))
    if (!is_used(rover) && size_of(rover) >= size)
      return rover;
  for (rover = first_block; rover < began; rover = after(rover))
    if (!is_used(rover) && size_of(rover) >= size)
      return rover;
  return NULL;
}

int mm_init(void) {
  return start() ? 0 : -1;
}
