/* Usage: smallest <TRACE
 *
 * Prints a trace's peak payload and the smallest buffer in which it completes, or 0 if none does.
 * The trace is in snug's format. It is thinned to a microcontroller's size: only every nth block
 * is kept, which preserves the mix of sizes and lifetimes, and none that is ever very large. */
#include "subject.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef MOST_PAYLOAD
#define MOST_PAYLOAD 24576
#endif

enum { MOST_OPS = 1 << 18, MOST_BLOCK = MOST_PAYLOAD / 8, STEP = 8 };

/* Every op resizes a block: from 0 bytes to allocate it, and to 0 to free it. */
static struct op { uint32_t block, size; } ops[MOST_OPS];

static struct block {
  void *pointer;
  uint32_t size, largest;
} blocks[MOST_OPS];

static size_t op_count, block_count;

static void read_trace(void) {
  static uint32_t block_of[MOST_OPS]; /* by id; 0 while the id is not live */
  char line[512];
  while (op_count < MOST_OPS - 1 && fgets(line, sizeof line, stdin)) {
    char *rest;
    unsigned long id = strtoul(line + 1, &rest, 10);
    uint32_t size = (uint32_t)strtoul(rest, NULL, 10);
    if (line[1] != ' ' || line[0] == '#' || line[0] == 'w' || id >= MOST_OPS)
      continue;
    uint32_t block = block_of[id] ? block_of[id] : (uint32_t)++block_count;
    block_of[id] = size ? block : 0;
    blocks[block].largest = size > blocks[block].largest ? size : blocks[block].largest;
    ops[op_count++] = (struct op){block, size};
  }
}

static bool is_kept(struct op op, uint32_t nth) {
  return op.block % nth == 0 && blocks[op.block].largest <= MOST_BLOCK;
}

static void forget_blocks(void) {
  for (size_t i = 0; i <= block_count; i++)
    blocks[i] = (struct block){.largest = blocks[i].largest};
}

static size_t peak_payload(uint32_t nth) {
  size_t live = 0, peak = 0;
  forget_blocks();
  for (const struct op *op = ops; op < ops + op_count; op++)
    if (is_kept(*op, nth)) {
      live = live + op->size - blocks[op->block].size;
      blocks[op->block].size = op->size;
      peak = live > peak ? live : peak;
    }
  return peak;
}

static void *resize(void *pointer, size_t size) {
#ifdef subject_realloc
  if (pointer && size)
    return subject_realloc(pointer, size);
#endif
  void *moved = size ? subject_malloc(size) : NULL;
  if (pointer)
    subject_free(pointer);
  return moved;
}

static bool completes(size_t size) {
  if (!subject_init(size))
    return false;
  for (const struct op *op = ops; op < ops + op_count; op++)
    blocks[op->block].pointer = NULL;
  for (const struct op *op = ops; op < ops + op_count; op++)
    if (!(blocks[op->block].pointer = resize(blocks[op->block].pointer, op->size)) && op->size)
      return false;
  return true;
}

int main(void) {
  read_trace();
  uint32_t nth = 1;
  while (peak_payload(nth) > MOST_PAYLOAD)
    nth++;
  size_t peak = peak_payload(nth), kept = 0;
  for (size_t i = 0; i < op_count; i++)
    if (is_kept(ops[i], nth))
      ops[kept++] = ops[i];
  op_count = kept;

  /* A larger buffer can fail where a smaller one works, so every size is tried. */
  size_t size = peak / STEP * STEP;
  while (size < 8 * peak && !completes(size))
    size += STEP;
  printf("%lu %lu\n", (unsigned long)peak, (unsigned long)(size < 8 * peak ? size : 0));
  return 0;
}
