/* A trace in memory. Needs only libc; an op has the same layout at 32 and 64 bits.
 *
 * Ops name blocks by slot, not by the file's ids. Slots are dense and are reused after a free, so
 * a replay needs one pointer per block that is live at once. A slot that holds no block holds
 * NULL: a realloc of it is realloc(NULL, size). Slot 0 never holds one, and stands for the NULL in
 * free(NULL). Every trace is consistent: no op frees or writes a block that is not live. */
#ifndef SNUG_TRACE_TRACE_H
#define SNUG_TRACE_TRACE_H

#include "rules.h"

#include <stddef.h>
#include <stdint.h>

#define TRACE_MAX_OPS 100000000u
#define TRACE_MAX_SLOTS (1u << 24)
#define TRACE_MAX_SIZE 0x7fff0000u
#define TRACE_MAX_ALIGNMENT (1u << 30)

/* The id that a file writes as -1. */
#define TRACE_NULL_ID UINT32_MAX

typedef enum trace_op_kind {
  TRACE_MALLOC,
  TRACE_FREE,
  TRACE_REALLOC, /* to a size of 0, it frees the block and gives up the slot */
  TRACE_CALLOC,
  TRACE_ALIGNED,
  TRACE_WRITE, /* the program writes `size` bytes of the block; no call to the allocator */
} trace_op_kind;

/* The letter of each kind in a file. */
#define TRACE_OP_LETTERS "afrcmw"

typedef struct trace_op {
  uint32_t kind : 3;
  uint32_t alignment_log2 : 5; /* for TRACE_ALIGNED; else 0 */
  uint32_t slot : 24;
  uint32_t size; /* 0 for TRACE_FREE */
} trace_op;

/* Where an op stands in its file, for messages. */
typedef struct trace_origin {
  uint32_t line;
  uint32_t id;
} trace_origin;

/* What a trace counts for under the rules that have weights. The values are the header's. */
typedef enum trace_weight {
  TRACE_UNSCORED,
  TRACE_SCORED,
  TRACE_UTILIZATION_ONLY,
  TRACE_THROUGHPUT_ONLY
} trace_weight;

/* A replay reads only the first three members. */
typedef struct trace {
  trace_op *ops;
  size_t op_count;
  size_t slot_count; /* every op's slot is below this */

  trace_origin *origins;     /* one per op */
  struct call_tree *callers; /* NULL unless the file says which code made the requests */
  uint32_t *op_callers;      /* if so, one per op: its stack in that tree */
  char *path;                /* as the user gave it */
  char *comment;             /* under the signature, as a recording's command line is; or NULL */
  const lab_rules *rules;    /* that the header implies; NULL without one of the lab's headers */
  trace_weight weight;
  unsigned pointer_size; /* of the program that made it, in bytes; 0 if the file does not say */
  uint64_t peak_bytes;   /* the most payload that is live at once */
  size_t peak_op;        /* the op after which that is first so */
  uint64_t peak_padding; /* the most that the alignments of the live blocks add up to */
  size_t surplus_ops;    /* lines past the header's count, which the lab's drivers ignore too */
} trace;

static inline size_t trace_op_alignment(trace_op op) {
  return (size_t)1 << op.alignment_log2;
}

/* A heap with room for every allocator that reuses freed memory. It is only reserved, so a larger
 * one would cost just address space, and would let an allocator that leaks run for longer. */
static inline uint64_t trace_ample_heap(const trace *self, size_t alignment) {
  enum { BASE = 100 << 20, MAX_WASTE_FACTOR = 8, MAX_BLOCK_OVERHEAD = 32 };
  uint64_t padding = (uint64_t)(MAX_BLOCK_OVERHEAD + alignment) * self->slot_count;
  return BASE + MAX_WASTE_FACTOR * (self->peak_bytes + self->peak_padding + padding);
}

/* How far the heap may grow. The rules' limit holds for a trace with one of the lab's headers whose
 * payload fits it; any other, such as a recording, gets an ample heap. */
static inline uint64_t trace_heap_limit(const trace *self, const lab_rules *rules) {
  bool is_for_lab = self->rules && self->peak_bytes <= rules->heap_limit;
  return is_for_lab ? rules->heap_limit : trace_ample_heap(self, rules->alignment);
}

#endif
