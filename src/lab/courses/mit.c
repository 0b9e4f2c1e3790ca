/* MIT 6.172: the lab's calls under other names. */
#include "mm_adapter.h"

int my_init(void);
void *my_malloc(size_t size);
void my_free(void *pointer);
void *my_realloc(void *pointer, size_t size);

int mm_init(void) {
  return my_init();
}

void *mm_malloc(size_t size) {
  return my_malloc(size);
}

void mm_free(void *pointer) {
  my_free(pointer);
}

void *mm_realloc(void *pointer, size_t size) {
  return my_realloc(pointer, size);
}
