#include "ledger.h"

#include <string.h>

struct ledger *ledger_make(snug_heap *heap, uint32_t seed) {
  struct ledger *ledger = snug_heap_calloc(heap, 1, sizeof *ledger);
  if (ledger)
    ledger->seed = seed;
  return ledger;
}

static uint32_t draw(struct ledger *ledger, uint32_t bound) {
  ledger->seed = ledger->seed * 1664525 + 1013904223;
  return (ledger->seed >> 8) % bound;
}

static unsigned char mark_of(const struct ledger *ledger, const struct ledger_entry *entry) {
  return (unsigned char)(1 + (entry - ledger->entries));
}

/* The stores are volatile, so that an entry is whole whenever its offset is set. */
static void churn_once(snug_heap *heap, struct ledger *ledger) {
  struct ledger_entry *entry = &ledger->entries[draw(ledger, LEDGER_ENTRIES)];
  void *before = snug_heap_pointer(heap, entry->offset);
  uint32_t size = draw(ledger, 4) ? 9 + draw(ledger, 8) : 1 + draw(ledger, 400);
  *(volatile uint32_t *)&entry->offset = 0;
  if (before && draw(ledger, 3)) {
    snug_heap_free(heap, before);
    return;
  }
  /* Small steps of a large block are what makes a grower. */
  size = before && entry->size > 200 && entry->size < 600 ? entry->size + 12 : size;
  volatile unsigned char *block =
      before ? snug_heap_realloc(heap, before, size) : snug_heap_malloc(heap, size);
  if (block) {
    block[0] = block[size - 1] = mark_of(ledger, entry);
    *(volatile uint32_t *)&entry->size = size;
  }
  *(volatile uint32_t *)&entry->offset =
      (uint32_t)snug_heap_offset(heap, block ? (void *)block : before);
}

void ledger_churn(snug_heap *heap, struct ledger *ledger, size_t calls) {
  while (calls--)
    churn_once(heap, ledger);
}

bool ledger_holds(const snug_heap *heap, const struct ledger *ledger) {
  for (size_t each = 0; each < LEDGER_ENTRIES; each++) {
    const struct ledger_entry *entry = &ledger->entries[each];
    const unsigned char *block = snug_heap_pointer(heap, entry->offset);
    unsigned char mark = mark_of(ledger, entry);
    if (block && (block[0] != mark || block[entry->size - 1] != mark))
      return false;
  }
  return true;
}

void ledger_flood(snug_heap *heap) {
  void *last = NULL;
  for (size_t size = 1024; size >= sizeof last; size /= 2)
    for (void *block; (block = snug_heap_malloc(heap, size)); last = block)
      memcpy(memset(block, 0xff, size), &last, sizeof last);
  for (void *block; (block = last); snug_heap_free(heap, block))
    memcpy(&last, block, sizeof last);
}

void ledger_drop(snug_heap *heap, struct ledger *ledger) {
  for (size_t each = 0; each < LEDGER_ENTRIES; each++)
    snug_heap_free(heap, snug_heap_pointer(heap, ledger->entries[each].offset));
  snug_heap_free(heap, ledger);
}
