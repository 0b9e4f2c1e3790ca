/* A modern solution: 8-byte tags, a list for each power of two, first fit. */
typedef unsigned long long tag;
#define MIN_BLOCK 32
#include "blocks.h"
#include "links.h"

enum { LISTS = 12 };
static char *heads[LISTS];

static char **head_for(size_t size) {
  int list = 0;
  while (list < LISTS - 1 && size > (size_t)MIN_BLOCK << list)
    list++;
  return &heads[list];
}

static void index_reset(void) {
  memset(heads, 0, sizeof heads);
}

static void index_add(char *block) {
  list_push(head_for(size_of(block)), block);
}

static void index_remove(char *block) {
  list_remove(head_for(size_of(block)), block);
}

static char *index_find(size_t size) {
  char *found = NULL;
  for (char **head = head_for(size); !found && head < heads + LISTS; head++)
    found = list_search(*head, NULL, size);
  return found;
}

bool mm_init(void) {
  return start();
}

bool mm_checkheap(int line) {
  (void)line;
  return true;
}
