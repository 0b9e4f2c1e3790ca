/* Usage: misbehave FAULT. Uses heaps correctly and then commits the fault, for a tool to report. */
#include <snug/heap.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 18, COUNT = 600 };

static char *blocks[COUNT];
static size_t taken;

static void *grow(void *memory, size_t bytes) {
  if (bytes > SIZE - taken)
    return NULL;
  taken += bytes;
  return (char *)memory + taken - bytes;
}

static bool shrink(void *memory, void *start, size_t bytes) {
  (void)memory;
  memset(start, 0, bytes);
  taken -= bytes;
  return true;
}

/* Leaves blocks[1] with 16 bytes and a tag, and the last block with 16 bytes in a slab. */
static void behave(snug_heap *heap) {
  for (size_t i = 0; i < COUNT; i++)
    blocks[i] = memset(snug_heap_malloc(heap, 16), 'a', 16);
  for (size_t i = 0; i < COUNT; i += 10) {
    char *block = snug_heap_realloc(heap, blocks[i], 100 + i);
    if (block[15] != 'a' || snug_heap_usable_size(heap, block) != 100 + i)
      abort();
    snug_heap_free(heap, memset(block, 'b', 100 + i));
    snug_heap_free(heap, snug_heap_aligned_alloc(heap, 64, i));
    snug_heap_free(heap, snug_heap_calloc(heap, i, 3));
  }
  snug_heap_trim(heap, 0);
  if (snug_heap_check(heap).invariant || !snug_heap_malloc(heap, snug_heap_largest_request(heap)))
    abort();
}

int main(int argc, char **argv) {
  static char memory[SIZE];
  const char *fault = argc == 2 ? argv[1] : "";
  snug_heap_config config = {.strategy = &snug_tree};
  behave(snug_heap_init(memory, SIZE, &config));
  config = (snug_heap_config){.grow = grow, .shrink = shrink, .context = memory};
  snug_heap *heap = snug_heap_init(NULL, 0, &config);
  behave(heap);

  volatile char *block = blocks[strstr(fault, "slot") ? COUNT - 1 : 1];
  if (strstr(fault, "overflow"))
    block[16] = 0;
  if (strstr(fault, "underflow"))
    block[-1] = 0;
  if (strstr(fault, "free"))
    snug_heap_free(heap, (void *)block);
  if (strstr(fault, "realloc"))
    snug_heap_realloc(heap, (void *)block, 17);
  if (strstr(fault, "reset"))
    snug_heap_reset(heap);
  return putchar(block[0]) == EOF;
}
