/* An allocator as a replay sees it. Needs only libc. */
#ifndef SNUG_TRACE_ALLOCATOR_H
#define SNUG_TRACE_ALLOCATOR_H

#include "trace.h"

#include <stdbool.h>
#include <string.h>

typedef struct allocator {
  /* Makes an empty heap, on a memlib that the replay has just emptied. Returns what the other
   * methods get as `heap`, or NULL on failure. */
  void *(*start)(const void *settings);
  const void *settings;

  void *(*malloc)(void *heap, size_t size);
  void (*free)(void *heap, void *pointer);
  void *(*realloc)(void *heap, void *pointer, size_t size);

  /* The rest may be NULL. */

  /* Without it, a calloc is a malloc and a memset. */
  void *(*calloc)(void *heap, size_t size);
  /* Without it, an aligned request is a plain malloc, as after `snug convert`. */
  void *(*aligned_alloc)(void *heap, size_t alignment, size_t size);
  /* For an allocator that does not live in memlib: frees what a timed run left, off the clock. */
  void (*stop)(void *heap, void **blocks, size_t slot_count);
  /* A function that only calls allocator_run on a constant table, so that the compiler turns the
   * timed loop's indirect calls into direct ones. */
  void (*run)(void *heap, const trace *source, void **blocks);
} allocator;

#define ALLOCATOR_INLINE static inline __attribute__((always_inline))

/* Makes the call that `op` stands for on the block that its slot holds, and returns what the slot
 * holds afterwards. The commonest kinds come first: a chain of tests predicts better than a jump
 * table. */
ALLOCATOR_INLINE void *allocator_call(const allocator *self, void *heap, trace_op op,
                                      void *const *slot) {
  if (__builtin_expect(op.kind == TRACE_MALLOC, 1))
    return self->malloc(heap, op.size);
  if (__builtin_expect(op.kind == TRACE_FREE, 1)) {
    self->free(heap, *slot);
    return NULL;
  }
  if (op.kind == TRACE_REALLOC)
    return self->realloc(heap, *slot, op.size);
  if (op.kind == TRACE_WRITE)
    return *slot;
  if (op.kind == TRACE_ALIGNED && self->aligned_alloc)
    return self->aligned_alloc(heap, trace_op_alignment(op), op.size);
  if (op.kind == TRACE_CALLOC && self->calloc)
    return self->calloc(heap, op.size);
  void *block = self->malloc(heap, op.size);
  return block && op.kind == TRACE_CALLOC ? memset(block, 0, op.size) : block;
}

/* The timed loop: every op, with no check. `blocks` has a NULL for each slot. */
ALLOCATOR_INLINE void allocator_run(const allocator *self, void *heap, const trace *source,
                                    void **blocks) {
  const trace_op *end = source->ops + source->op_count;
  for (const trace_op *op = source->ops; op != end; op++) {
    void **slot = &blocks[op->slot];
    *slot = allocator_call(self, heap, *op, slot);
  }
}

/* Makes a heap, and says if it serves every request of the trace. `blocks` has room for the slots.
 */
static inline bool allocator_completes(const allocator *self, const trace *source, void **blocks) {
  void *heap = self->start(self->settings);
  memset(blocks, 0, source->slot_count * sizeof *blocks);
  for (size_t i = 0; heap && i < source->op_count; i++) {
    trace_op op = source->ops[i];
    void **slot = &blocks[op.slot];
    *slot = allocator_call(self, heap, op, slot);
    if (!*slot && op.slot && op.kind != TRACE_FREE && (op.size || op.kind != TRACE_REALLOC))
      return false;
  }
  return heap != NULL;
}

#endif
