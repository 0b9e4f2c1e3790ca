/* Doubly linked lists through the payloads of free blocks. */
typedef char *link_word;
#define NEXT(block) (((link_word *)(block))[0])
#define PREVIOUS(block) (((link_word *)(block))[1])

static char *next_of(char *block) {
  return (char *)(uintptr_t)NEXT(block);
}

static void list_push(char **head, char *block) {
  NEXT(block) = (link_word)(uintptr_t)*head;
  PREVIOUS(block) = 0;
  if (*head)
    PREVIOUS(*head) = (link_word)(uintptr_t)block;
  *head = block;
}

static void list_remove(char **head, char *block) {
  if (PREVIOUS(block))
    NEXT((uintptr_t)PREVIOUS(block)) = NEXT(block);
  else
    *head = next_of(block);
  if (NEXT(block))
    PREVIOUS(next_of(block)) = PREVIOUS(block);
  NEXT(block) = PREVIOUS(block) = 0;
}

static char *list_search(char *from, char *until, size_t size) {
  for (char *block = from; block != until; block = next_of(block))
    if (size_of(block) >= size)
      return block;
  return NULL;
}

void *mm_calloc(size_t count, size_t size) {
  void *block = size && count > SIZE_MAX / size ? NULL : mm_malloc(count * size);
  return block ? memset(block, 0, count * size) : NULL;
}
