/* The heap and the solution's variables after each call, rebuilt from a trial's journal. */
#ifndef SNUG_LAB_CHECK_SNAPSHOT_H
#define SNUG_LAB_CHECK_SNAPSHOT_H

#include "lab/solution/trial.h"
#include "layout.h"

typedef struct snapshot {
  const trial *run;
  size_t next_event; /* the first of the calls to come */
  uint32_t op;       /* the call that has just returned, or JOB_INIT */
  int64_t heap_size;
  GHashTable *cells;    /* what the solution has written, by offset */
  GTree *variables;     /* the last EVENT_VARIABLE for each place */
  GArray *payloads;     /* of layout_span, by slot */
  layout_span returned; /* by this call; not a payload if there is none */
} snapshot;

/* Before mm_init. The trial must have kept its journal and steps, and outlive the snapshot. */
snapshot *snapshot_new(const trial *run);
void snapshot_discard(snapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot, snapshot_discard)

/* Moves to the end of the next call. False if that did not return, or is not in the journal. */
bool snapshot_advance(snapshot *self);

/* The low bits of a tag that may be flags. */
enum { TAG_FLAGS = 7 };

typedef struct heap_word {
  bool is_known; /* the solution wrote it as a word, and no data has replaced it */
  uint64_t value;
  const job_event *writer; /* the solution's last write to it, or NULL */
  const job_event *sizer;  /* the last that changed more than its flags, or NULL */
} heap_word;

/* `width` is 4 or 8. */
heap_word snapshot_word(const snapshot *self, int64_t offset, int64_t width);

/* The offset that a pointer leads to, or -1 if that is not in the heap. */
int64_t snapshot_target(const snapshot *self, uint64_t pointer);

/* Whether a later call reads a byte in the range before a write replaces all of it. */
bool snapshot_will_read(const snapshot *self, int64_t start, int64_t end);

/* The same, but only for as long as a variable keeps the value that this event gave it. */
bool snapshot_will_read_through(const snapshot *self, const job_event *variable, int64_t start,
                                int64_t end);

#endif
