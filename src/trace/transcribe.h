/* Turns a spool, which names blocks by address, into a trace, which names them by id. Memory
 * follows the blocks that are live at once, not the length of the recording. */
#ifndef SNUG_TRACE_TRANSCRIBE_H
#define SNUG_TRACE_TRANSCRIBE_H

#include "recorder/spool.h"
#include "trace.h"

#include <stdio.h>

enum { COMMON_SIZES = 3 };

typedef struct transcript {
  size_t calls[TRACE_WRITE]; /* that the trace holds, by trace_op_kind */
  size_t total;
  size_t failed;    /* left out: they gave no block */
  size_t foreign;   /* left out: frees of blocks from before the recording, as after a fork */
  size_t oversized; /* left out: requests past a trace's limits */
  bool is_full;     /* the rest was left out: a trace can hold no more calls or live blocks */
  uint64_t peak_bytes;
  uint64_t live_bytes; /* at the end */
  size_t live_blocks;
  struct {
    uint32_t size;
    size_t requests;
  } common[COMMON_SIZES]; /* the commonest first */
} transcript;

/* False if the process could not even write a header. */
bool spool_read_header(FILE *spool, spool_header *header);

/* The caller checks `stream` for errors. */
transcript transcribe(FILE *spool, const spool_header *header, FILE *stream);

#endif
