/* What the command and the runner share: one mapped file that holds a `job`, then the trace's ops,
 * then a job_step for each op if they are wanted, then the journal and the fills if they are. The
 * runner keeps the outcome up to date as it goes, so that it still says how far a solution got if
 * the process is killed.
 *
 * The runner may be a 32-bit process, so every member has a fixed width and no struct has padding.
 * An offset counts from the heap's first byte. A place is an address in the solution's shared
 * object, as its debugging information gives it. */
#ifndef SNUG_LAB_RUNNER_JOB_H
#define SNUG_LAB_RUNNER_JOB_H

#include "trace/replay.h"
#include "trace/timing.h"

enum {
  JOB_DESCRIPTOR = 3,       /* on which the runner finds the file */
  JOB_STACK_DEPTH = 15,     /* deeper calls are left out of a report */
  JOB_TRAIL_LENGTH = 64,    /* a loop over more words than half of this is not recognized */
  JOB_GLOBALS_SIZE = 16384, /* variables past this are not named in a report */
  JOB_MAX_BLOCKS = 2039,    /* basic blocks that are counted; a prime */
  JOB_PATH_LENGTH = 32,     /* basic blocks that are remembered in order */
  JOB_TEAM_FIELDS = 5,
  JOB_TEXT_SIZE = 128,
};

/* The op number that stands for mm_init. */
#define JOB_INIT UINT32_MAX

/* How a function of the solution says that all is well. */
typedef enum job_answer { ANSWER_NONE, ANSWER_VOID, ANSWER_INT, ANSWER_BOOL } job_answer;

typedef struct job_request {
  uint64_t job_size; /* the command's sizeof(job), for the runner to compare with its own */
  uint64_t heap_limit;
  uint64_t heap_address;
  uint64_t warm_bytes; /* of the heap, which are touched before a timed run */
  uint32_t op_count, slot_count, alignment;
  uint32_t has_margin;  /* the bytes just below the heap can be touched, as in the classic driver */
  uint32_t init_answer; /* a job_answer */
  uint32_t call_timeout_ms;  /* of processor time, for one call */
  uint32_t charges_growth;   /* a timed mem_sbrk makes a system call, as in the later drivers */
  uint32_t emulates_realloc; /* with mm_malloc and mm_free */
  uint32_t has_fills;        /* each op's payload is filled with one byte, from job_fills */
  uint32_t has_libc_names;   /* the solution's malloc and mmap come before the C library's */

  uint32_t time_limit_ms; /* of processor time, after which no further op is begun; 0 for none */
  uint32_t timing_ms;     /* for which a timed trace is repeated */

  uint32_t rounds;         /* verified replays, each from mm_init, on the same memory */
  uint32_t is_timed;       /* after those */
  uint32_t keeps_steps;    /* of the last round */
  uint32_t keeps_output;   /* or else it goes to /dev/null */
  uint32_t reads_team;     /* from the classic generation's `team` */
  uint32_t checker_answer; /* a job_answer; unless ANSWER_NONE, mm_checkheap follows each call */

  /* The rest is for a solution that was compiled with probes. */
  uint32_t is_probed;
  uint32_t forbids_overread;
  uint32_t forbids_stray_write;
  uint32_t journal_size;     /* in events, of which later ones are dropped; only with the steps */
  uint32_t journals_briefly; /* without reads and callers */
  uint32_t unused;
  uint32_t keeps_globals;
  uint32_t watch_op; /* 1 more than the op in which the byte at `watch_offset` is watched, or 0 */
  uint64_t watches_last_write; /* the culprit is the last write to it, not the first change */
  int64_t watch_offset;
  uint64_t work_limit;     /* in accesses, after which no further op is begun; 0 for none */
  uint64_t poisoned_reads; /* of unwritten memory, that find it inverted; the last is the culprit */
  uint64_t pause_access;   /* the number of an access to blame, and to call runner_pause before */
  uint64_t pause_call;     /* or a call of the solution to pause before; both count from 1 */
} job_request;

typedef enum job_verdict {
  VERDICT_UNFINISHED,
  VERDICT_PASSED,
  VERDICT_GAVE_UP,    /* at the limit of work or time, with no fault so far */
  VERDICT_NO_RUNNER,  /* snug's own failure; see `message` */
  VERDICT_NOT_LOADED, /* see `message` */
  VERDICT_BAD_BLOCK,  /* see `fault`; this and all below are faults of the solution */
  VERDICT_CRASHED,    /* `code` is the signal */
  VERDICT_EXITED,     /* `code` is the status */
  VERDICT_HUNG,
  VERDICT_TIMED_OUT,
  VERDICT_FLOODED,
  VERDICT_STRAY_WRITE,    /* outside the heap */
  VERDICT_OVERREAD,       /* realloc copied from beyond its block */
  VERDICT_UNWRITTEN_READ, /* given by the command, which compares runs */
  VERDICT_COMPLAINT,      /* of mm_checkheap */
  VERDICT_COUNT
} job_verdict;

/* Who put the value into a byte of the heap. */
typedef enum job_contents {
  CONTENTS_FRESH,   /* nobody */
  CONTENTS_PAYLOAD, /* the program, and the block is live */
  CONTENTS_STALE,   /* the program, and the block has been freed */
  CONTENTS_WRITTEN, /* the solution */
} job_contents;

typedef struct job_access {
  uint64_t number; /* counts from 1; 0 if there is no such access */
  int64_t offset;
  uint64_t value; /* of the first 8 bytes that a read found */
  uint32_t size, op, place;
  uint16_t contents; /* a job_contents */
  /* Of the solution's last write to the word, even if the program has written since. The place is
   * 0 if there was none. A spill is the part of realloc's copy beyond the size asked for. */
  uint16_t is_spill;
  uint32_t writer_op, writer_place;
} job_access;

typedef struct job_stack {
  uint32_t depth;
  uint32_t places[JOB_STACK_DEPTH]; /* innermost first */
} job_stack;

typedef enum job_event_kind {
  EVENT_READ,
  EVENT_WRITE,    /* the value is known only for up to 8 bytes */
  EVENT_VARIABLE, /* a word of the solution's data has changed in this call; `offset` is its place
                   */
  EVENT_GROWTH,   /* by mem_sbrk; `offset` is the heap's new size */
  EVENT_RETURN,   /* of the call; `value` is the heap's size */
} job_event_kind;

typedef struct job_event {
  uint32_t kind;       /* a job_event_kind */
  uint32_t is_outside; /* of the heap, as it was then */
  int64_t offset;
  uint64_t value;
  uint32_t size, op;
  job_stack stack;
} job_event;

/* A basic block of the solution. */
typedef struct job_block {
  uint32_t place; /* 0 for an unused entry */
  uint32_t runs;
} job_block;

/* The start of the solution's writable data. */
typedef struct job_globals {
  uint32_t place, size;
  unsigned char at_first[JOB_GLOBALS_SIZE]; /* after the first mm_init */
  unsigned char at_last[JOB_GLOBALS_SIZE];  /* after the second; or, until then, before `op` */
} job_globals;

typedef struct job_outcome {
  uint32_t verdict; /* a job_verdict */
  uint32_t code;
  uint32_t round; /* from 1; 0 while the solution is loaded, and one more while it is timed */
  uint32_t op;    /* the last that was begun, or JOB_INIT */
  uint32_t in_checker, has_team;
  uint64_t calls; /* of the solution, mm_init included */
  uint64_t heap_address, heap_size;
  uint64_t has_run_out; /* mem_sbrk has refused to pass the limit */
  uint64_t digest;      /* of every offset and heap size in the round */
  uint64_t address;     /* at which a crash faulted */
  replay_fault fault;
  timing seconds;
  double processor_share; /* of the time that the timed runs took; under 1 if others ran between */
  double processor_seconds; /* of the whole trial */
  job_stack stack;          /* of the crash, the loop or the exit */

  job_access culprit;
  job_stack culprit_stack;
  uint64_t culprit_heap_size;
  job_access last_access;
  job_access payload_read;            /* the op's first read of another block's payload */
  uint64_t trail_count;               /* of the op's reads */
  job_access trail[JOB_TRAIL_LENGTH]; /* the last of them, as a ring */
  uint64_t unwritten_reads, overreads, stray_writes;
  uint64_t event_count;
  job_block blocks[JOB_MAX_BLOCKS];
  uint64_t path_count;            /* of the basic blocks that have run */
  uint32_t path[JOB_PATH_LENGTH]; /* the last of them, as a ring */
  job_globals globals;

  char message[4 * JOB_TEXT_SIZE];
  char team[JOB_TEAM_FIELDS][JOB_TEXT_SIZE];
} job_outcome;

typedef struct job {
  job_request request;
  job_outcome outcome;
} job;

/* What an op did. */
typedef struct job_step {
  int64_t offset; /* of the block that it returned; -1 for none */
  uint64_t heap_size;
} job_step;

static inline trace_op *job_ops(job *self) {
  return (trace_op *)(self + 1);
}

static inline job_step *job_steps(job *self, size_t op_count) {
  return (job_step *)(job_ops(self) + op_count);
}

static inline job_event *job_events(job *self, size_t op_count) {
  return (job_event *)(job_steps(self, op_count) + op_count);
}

static inline unsigned char *job_fills(job *self) {
  const job_request *request = &self->request;
  return (unsigned char *)(job_events(self, request->op_count) + request->journal_size);
}

#endif
