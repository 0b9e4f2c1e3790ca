/* Turns a spool, which names blocks by address, into a trace, which names them by id. The spool
 * may still be growing. Memory follows the program's heap, not the length of the recording. */
#ifndef SNUG_PROFILE_TRANSCRIBE_H
#define SNUG_PROFILE_TRANSCRIBE_H

#include "recorder/spool.h"
#include "stacks/wrappers.h"
#include "trace/trace.h"

#include <glib.h>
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

typedef struct transcriber transcriber;

/* NULL if the spool does not exist, or has no header yet. */
transcriber *transcriber_open(const char *path, const wrapper_rules *rules);
void transcriber_free(transcriber *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(transcriber, transcriber_free)

const spool_header *transcriber_header(const transcriber *self);

/* Writes some of the calls that have come since the last time, and returns false if none had. The
 * caller checks the stream for errors. */
bool transcriber_advance(transcriber *self, FILE *stream);

/* Writes the rest of what the spool holds now. */
transcript transcriber_finish(transcriber *self, FILE *stream);

#endif
