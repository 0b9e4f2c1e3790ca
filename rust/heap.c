/* What src/heap.rs cannot say in Rust without a copy of the configuration's layout. */
#include <snug/heap.h>

_Static_assert(sizeof(snug_heap_stats) == 9 * sizeof(size_t), "HeapStats in src/heap.rs differs");

bool snug_rust_heap_init(void *buffer, size_t size);

/* The heap is at `buffer`, which is aligned to 8. */
bool snug_rust_heap_init(void *buffer, size_t size) {
  static const snug_heap_config config = {.alignment = 8};
  return snug_heap_init(buffer, size, &config) != NULL;
}
