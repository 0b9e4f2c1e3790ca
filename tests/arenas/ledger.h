/* A workload whose record is in the heap itself, by offsets, so that any process can verify it and
 * go on with it. Each block begins and ends with a byte that follows from its entry. */
#ifndef SNUG_TESTS_ARENAS_LEDGER_H
#define SNUG_TESTS_ARENAS_LEDGER_H

#include <snug/heap.h>
#include <stdint.h>

enum { LEDGER_ENTRIES = 192 };

/* The heaps in stored/ hold one of these, so it must not change. */
struct ledger {
  uint32_t seed;
  struct ledger_entry {
    uint32_t offset; /* 0 if there is no block, and while a call on it is under way */
    uint32_t size;
  } entries[LEDGER_ENTRIES];
};

/* An empty ledger, or NULL if the heap is full. */
struct ledger *ledger_make(snug_heap *heap, uint32_t seed);

/* Makes this many calls of malloc, realloc and free. */
void ledger_churn(snug_heap *heap, struct ledger *ledger, size_t calls);

/* Whether every block has its bytes. */
bool ledger_holds(const snug_heap *heap, const struct ledger *ledger);

/* Fills all the heap's free memory with junk, through malloc, and frees it again. */
void ledger_flood(snug_heap *heap);

/* Frees the blocks and the ledger. */
void ledger_drop(snug_heap *heap, struct ledger *ledger);

#endif
