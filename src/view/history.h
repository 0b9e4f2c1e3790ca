/* A history: what some allocators did with one trace, in enough detail to draw any moment.
 *
 * A moment is a count of operations done, so op i leads from moment i to moment i + 1. Addresses
 * are offsets from the start of the heap. Every table is a GArray of rows made of int64_t alone,
 * which lets encode.c store each column in the same way.
 *
 * Detail costs time and space, so a long trace has it only around the opening moment:
 *
 *     | summary frames | every block | free blocks and slabs too | every block | summary frames |
 *                      |             +--------- linked ----------+             |
 *                      +------------------------ detail -----------------------+ */
#ifndef SNUG_VIEW_HISTORY_H
#define SNUG_VIEW_HISTORY_H

#include "trace/call_tree.h"
#include "trace/trace.h"

#include <glib.h>

typedef struct moments {
  size_t first, last; /* both included */
} moments;

static inline bool within(moments range, size_t moment) {
  return range.first <= moment && moment <= range.last;
}

/* Something exists from the moment `born` for `life` moments, or to the end if that is 0. */
typedef struct lifetime {
  int64_t born, life;
} lifetime;

/* A block of the trace. A realloc ends one and makes another. */
typedef struct history_block {
  lifetime when;
  int64_t id; /* 0 if a realloc made it of a block in this table, whose id it keeps */
  int64_t size, alignment;
  int64_t caller; /* among the history's callers, or 0 */
} history_block;

/* Where an allocator put a history_block. */
typedef struct run_block {
  int64_t address; /* of the payload */
  int64_t extra;   /* tags and padding */
  int64_t slot;    /* 1 in a slab, else 0 */
} run_block;

typedef enum piece_kind {
  PIECE_FREE,    /* `a` and `b` are its links, or 0 */
  PIECE_SLAB,    /* a slab's slots, used or not, of `a` bytes each */
  PIECE_CONTROL, /* the allocator's bookkeeping */
  PIECE_SUMMARY, /* a cell of a summary frame, with `a` bytes of payload */
  PIECE_TOP      /* the unused end of the heap: free, with no tags and no links */
} piece_kind;

/* A range of the heap other than a live block. */
typedef struct piece {
  lifetime when;
  int64_t kind, start, size, a, b;
} piece;

typedef struct history_step {
  int64_t call; /* a trace_op_kind, or CALL_FREE_NULL */
  int64_t line;
} history_step;

enum { CALL_FREE_NULL = TRACE_WRITE + 1 };

typedef struct run_step {
  int64_t heap;     /* its size */
  int64_t sentence; /* an index of the run's sentences */
  int64_t amount;   /* for the sentence's {amount} */
  int64_t merged;   /* for its {merged} */
  int64_t overhead; /* the bytes of bookkeeping */
  int64_t rover;    /* the start of the block at which next fit will search, or 0 */
} run_step;

typedef struct curve_point {
  int64_t moment;
  int64_t live; /* the most since the point before */
} curve_point;

/* A block that a fault involves. */
typedef struct mark {
  int64_t start, size;
  char *label;
} mark;

/* One allocator's part of a history. */
typedef struct history_run {
  char *name;
  bool transparent;       /* its tags, free blocks and slabs are known, not only its payloads */
  const char *index;      /* how it links free blocks: "list" or "tree"; or NULL */
  int64_t header, footer; /* the bytes of a used block's tags */
  size_t done;            /* the last moment that it reached */
  int64_t heap_size;      /* at that moment */
  GArray *blocks;         /* run_block, as far as the history's blocks were placed */
  GArray *steps;          /* run_step, for each moment of the detail */
  GArray *pieces;         /* piece, by birth */
  GArray *curve;          /* int64_t: the heap's size at each of the history's curve points */
  GPtrArray *sentences;   /* interned, with {placeholders} */
  char *fault;            /* what went wrong on the way to `fault_moment`, or NULL */
  size_t fault_moment;
  GArray *marks;
} history_run;

/* Bucket n of the histogram is for blocks of more than half of 2^n bytes, and up to that. */
enum { HISTOGRAM_BUCKETS = 32 };

typedef struct heap_history {
  const trace *source;
  size_t opening;
  moments detail, linked;
  size_t frame_interval; /* between summary frames; 0 if the detail is the whole trace */
  GArray *blocks;        /* history_block, by birth: those that live at some moment of the detail */
  call_tree *callers;    /* the stacks of those blocks; NULL if the trace has none */
  GArray *steps;         /* history_step, for each moment of the detail */
  GArray *curve;         /* curve_point */
  size_t histogram[HISTOGRAM_BUCKETS]; /* the bytes that are live at the peak */
  size_t unfreed_blocks, unfreed_bytes;
  GPtrArray *runs; /* history_run */
} heap_history;

/* Everything that follows from the trace alone. Each run will get one of `shares` equal parts of
 * the budgets of time and space. `walks_slowly` if a run's heap is read from a journal. */
heap_history *history_new(const trace *source, size_t opening, size_t shares, bool walks_slowly);
void history_free(heap_history *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_history, history_free)

/* Adds an empty run, which the history owns. */
history_run *history_add_run(heap_history *self, const char *name);

/* The first run that has a fault, or NULL. */
const history_run *history_first_failure(const heap_history *self);

void history_mark(history_run *run, int64_t start, int64_t size, const char *label);

/* Whether a block is live after the op. */
static inline bool makes_block(trace_op op) {
  return op.kind != TRACE_FREE && op.kind != TRACE_WRITE && (op.kind != TRACE_REALLOC || op.size);
}

#endif
