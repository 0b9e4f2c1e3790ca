/* A solution to the classic malloc lab, with one bug for `snug check` to find: see docs/lab.md.
 *
 *   used:  | tag | payload ...              | tag |     a tag is the block's size, plus 1 if used
 *   free:  | tag | next | previous | ...    | tag |     the free blocks form a list, newest first
 */
#include <string.h>

#include "memlib.h"
#include "mm.h"

team_t team = {"example", "snug", "snug", "", ""};

enum { TAG = 4, MIN_BLOCK = 24, GROWTH = 4096 };

typedef struct block {
  struct block *next, *previous;
} block;

static block *free_list;

static unsigned *tag_at(block *b, long offset) {
  return (unsigned *)((char *)b + offset);
}

static int size_of(block *b) {
  return (int)(*tag_at(b, -TAG) & ~7u);
}

static block *offset_by(block *b, int bytes) {
  return (block *)((char *)b + bytes);
}

static void set_tags(block *b, int size, int used) {
  *tag_at(b, -TAG) = (unsigned)(size | used);
  *tag_at(b, size - 2 * TAG) = (unsigned)(size | used);
}

static void push(block *b) {
  b->next = free_list;
  b->previous = NULL;
  if (free_list)
    free_list->previous = b;
  free_list = b;
}

static void take_out(block *b) {
  if (b->previous)
    b->previous->next = b->next;
  else
    free_list = b->next;
  if (b->next)
    b->next->previous = b->previous;
}

static block *coalesce(block *b, int size) {
  block *above = offset_by(b, size);
  if (!(*tag_at(above, -TAG) & 1)) {
    size += size_of(above);
  }
  unsigned footer_below = *tag_at(b, -2 * TAG);
  if (!(footer_below & 1)) {
    b = offset_by(b, -(int)footer_below);
    take_out(b);
    size += size_of(b);
  }
  set_tags(b, size, 0);
  push(b);
  return b;
}

static block *extend_heap(int size) {
  block *b = mem_sbrk(size);
  if (b == (void *)-1)
    return NULL;
  *tag_at(b, size - TAG) = 1;
  return coalesce(b, size);
}

static block *find_fit(int size) {
  block *b = free_list;
  while (b && size_of(b) < size)
    b = b->next;
  return b;
}

int mm_init(void) {
  unsigned *fences = mem_sbrk(2 * TAG);
  fences[0] = fences[1] = 1;
  free_list = NULL;
  return 0;
}

void *mm_malloc(size_t request) {
  if (request == 0 || request > 1 << 30)
    return NULL;
  int size = request < MIN_BLOCK - 2 * TAG ? MIN_BLOCK : ((int)request + 2 * TAG + 7) & ~7;
  block *b = find_fit(size);
  if (!b && !(b = extend_heap(size > GROWTH ? size : GROWTH)))
    return NULL;
  take_out(b);
  int rest = size_of(b) - size;
  set_tags(b, rest < MIN_BLOCK ? size + rest : size, 1);
  if (rest >= MIN_BLOCK)
    coalesce(offset_by(b, size), rest);
  return b;
}

void mm_free(void *payload) {
  if (payload)
    coalesce(payload, size_of(payload));
}

void *mm_realloc(void *old, size_t request) {
  void *fresh = mm_malloc(request);
  if (!old || (!fresh && request))
    return fresh;
  size_t held = (size_t)size_of(old) - 2 * (size_t)TAG;
  if (fresh)
    memcpy(fresh, old, held < request ? held : request);
  mm_free(old);
  return fresh;
}
