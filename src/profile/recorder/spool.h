/* The spool: what the preloaded recorder leaves for `snug record` to turn into a trace.
 *
 * Each program that runs, after a fork or an exec too, makes one file in the folder that
 * SPOOL_VARIABLE names. Its name is the process id and a count, from 0, of that id's programs.
 *
 *     | spool_header ...  | spool_event spool_event ... | spool_event ...
 *     0                   SPOOL_WINDOW                  2 * SPOOL_WINDOW
 *
 * The recorder writes through a shared mapping. So there is no buffer to lose when the program
 * is killed, no write to interrupt, and no descriptor for the program to close. */
#ifndef SNUG_PROFILE_RECORDER_SPOOL_H
#define SNUG_PROFILE_RECORDER_SPOOL_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#define SPOOL_VARIABLE "SNUG_RECORD_SPOOL"
#define SPOOL_CALLERS_VARIABLE "SNUG_RECORD_CALLERS" /* 0 for no call stacks */
#define SPOOL_PATH_FORMAT "%s/%d.%u"

enum {
  /* The bytes that are mapped at a time, a multiple of every page size. A larger window takes fewer
   * system calls, and more disk space for each process. */
  SPOOL_WINDOW = 64 * 1024,
  /* The bytes kept of a command line. */
  SPOOL_COMMAND = 1024
};

/* These structures have the same offsets in a 32-bit recorder. */
typedef struct spool_header {
  _Atomic uint64_t events; /* counted only once they are whole */
  _Atomic int32_t pid;     /* set once the command is in place */
  int32_t error;           /* the errno at which recording stopped early, or 0 */
  uint8_t pointer_size, has_callers;
  char command[SPOOL_COMMAND]; /* arguments, each ended by a zero; the last byte is zero */
} spool_header;

typedef enum spool_kind {
  SPOOL_MALLOC,
  SPOOL_CALLOC,
  SPOOL_ALIGNED,
  SPOOL_FREE,
  SPOOL_REALLOC_FROM, /* the old address; the next event is the SPOOL_REALLOC_TO */
  SPOOL_REALLOC_TO,
  SPOOL_FAILURE, /* a call that gave no block and changed nothing */
  SPOOL_STACK    /* no call; its size is a spool_stack_part */
} spool_kind;

/* Objects and frames are those of a profile; see malloc/sampler/format.h. */
typedef enum spool_stack_part {
  SPOOL_WORD,   /* the address is a frame, or eight bytes of a profile_object */
  SPOOL_OBJECT, /* the words before are an object, and the address is its number */
  /* The requests that follow come from the stack whose hash is the address. Its frames are the
   * words before, unless the spool has had them already. */
  SPOOL_CALLER
} spool_stack_part;

/* More than any trace can hold; a program that runs on must not fill the disk. */
#define SPOOL_MAX_EVENTS (UINT64_C(1) << 28)

#define SPOOL_MAX_SIZE ((UINT64_C(1) << 55) - 1)

typedef struct spool_event {
  uint64_t address;
  uint64_t size : 55;
  uint64_t alignment_log2 : 6;
  uint64_t kind : 3;
} spool_event;

enum { SPOOL_WINDOW_EVENTS = SPOOL_WINDOW / sizeof(spool_event) };

static inline off_t spool_offset(uint64_t event) {
  return SPOOL_WINDOW + (off_t)(event * sizeof(spool_event));
}

#endif
