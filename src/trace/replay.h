/* Replays a trace on an allocator that lives in memlib, and verifies every block: its alignment,
 * that it lies in the heap, that it overlaps no other, and that its contents last until it is
 * freed. Needs only libc and memlib, which the caller opens.
 *
 *     replay run;
 *     if (replay_begin(&run, source, subject, alignment))
 *       while (replay_step(&run))
 *         look at run.blocks, run.next_op, the heap...
 *     replay_end(&run);
 *     run.fault.kind is REPLAY_OK if all went well */
#ifndef SNUG_TRACE_REPLAY_H
#define SNUG_TRACE_REPLAY_H

#include "allocator.h"

typedef enum replay_fault_kind {
  REPLAY_OK,
  REPLAY_NO_START,      /* the allocator's start failed */
  REPLAY_NULL,          /* a request gave NULL, and memlib had refused nothing */
  REPLAY_HEAP_LIMIT,    /* a request gave NULL after memlib refused to pass its limit */
  REPLAY_MISALIGNED,    /* `detail` is the alignment that was due */
  REPLAY_OUTSIDE_HEAP,  /* `detail` is the heap's size */
  REPLAY_OVERLAP,       /* the victim is the live block that the new one overlaps */
  REPLAY_OVERWRITTEN,   /* the victim changed while it was live; `detail` is the first such byte */
  REPLAY_NOT_COPIED,    /* realloc lost the contents; `detail` is the first wrong byte */
  REPLAY_NOT_ZEROED,    /* `detail` is the first byte of a calloc that is not 0 */
  REPLAY_NOT_FREED,     /* realloc to size 0 did not give NULL */
  REPLAY_OUT_OF_MEMORY, /* the replay's own tables did not fit: not the allocator's fault */
} replay_fault_kind;

/* Has the same layout at 32 and 64 bits. Offsets count from the heap's first byte. */
typedef struct replay_fault {
  uint32_t kind;  /* a replay_fault_kind */
  uint32_t op;    /* at which it was seen; op_count for what is seen after the last */
  int64_t offset; /* of the block that the op returned */
  uint64_t detail;
  int64_t victim_offset;
  uint32_t victim_size;
  uint32_t victim_op; /* that last allocated or resized the victim */
} replay_fault;

typedef struct replay_block {
  unsigned char *pointer; /* NULL if the slot holds no block */
  uint32_t size;
  uint32_t op;   /* that last allocated or resized it */
  uint32_t seed; /* of its contents */
  bool is_plain; /* every byte is the seed */
} replay_block;

typedef struct replay {
  const trace *source;
  const allocator *subject;
  size_t alignment;
  void *heap;           /* what the allocator's start returned */
  replay_block *blocks; /* by slot */
  size_t next_op;       /* while the allocator runs, the op that it is serving */
  uint64_t live_bytes;
  replay_fault fault;
  const unsigned char *fills; /* the caller may set a byte for each op, to fill its block with */
  unsigned char *taken;       /* a bit for each 8 bytes of the heap that a live block touches */
} replay;

/* Empties memlib and starts the allocator. `alignment` is 8 or more. False on a fault. */
bool replay_begin(replay *self, const trace *source, const allocator *subject, size_t alignment);

/* Does the next op. False on a fault, or if none is left and the live blocks have been checked.
 * Takes time in proportion to the bytes that the op allocates, moves or frees. */
bool replay_step(replay *self);

/* Checks a block's contents now; a step checks only the one that it frees or resizes. False on a
 * fault. */
bool replay_check_block(replay *self, size_t slot);

/* Frees the tables. The fault and the heap remain. */
void replay_end(replay *self);

/* A whole replay. Afterwards, mem_heapsize() is the heap that the trace needed. */
replay_fault replay_verify(const trace *source, const allocator *subject, size_t alignment);

#endif
