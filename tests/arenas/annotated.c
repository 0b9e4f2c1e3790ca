/* What ASan is told of created and attached heaps, in a build of the heap with SNUG_ASAN. */
#undef NDEBUG
#include <assert.h>
#include <snug/os.h>
#include <string.h>

int __asan_address_is_poisoned(const volatile void *address);

static void a_created_heap_hides_what_is_free_until_it_is_unmapped(void) {
  snug_heap *heap = snug_heap_create(NULL);
  char *small = snug_heap_malloc(heap, 10), *large = snug_heap_malloc(heap, 1 << 20);
  assert(!__asan_address_is_poisoned(small + 9) && __asan_address_is_poisoned(small + 10));
  assert(__asan_address_is_poisoned(large + (1 << 20)));
  snug_heap_free(heap, memset(large, 1, 1 << 20));
  assert(__asan_address_is_poisoned(large + 100000));
  snug_heap_trim(heap, 0);
  assert(!__asan_address_is_poisoned(large + 100000));
  snug_heap_destroy(heap);
  assert(!__asan_address_is_poisoned(small + 10));
}

/* Another process's blocks would look like faults, and have no record of their size. */
static void an_attached_heap_hides_nothing(void) {
  static char memory[8192];
  snug_heap *made = snug_heap_init(memory, sizeof memory, NULL);
  char *block = snug_heap_malloc(made, 100);
  assert(__asan_address_is_poisoned(block + 100));
  snug_heap *attached = snug_heap_attach(memory, sizeof memory, NULL);
  size_t usable = snug_heap_usable_size(attached, block);
  memset(block, 0, usable);
  block[99] = 1;
  block = snug_heap_realloc(made, block, 1000);
  assert(block[99] == 1);
  snug_heap_free(attached, block);
  snug_heap_reset(attached);
  assert(!__asan_address_is_poisoned(block));
  snug_heap_detach(attached);
}

int main(void) {
  a_created_heap_hides_what_is_free_until_it_is_unmapped();
  an_attached_heap_hides_nothing();
}
