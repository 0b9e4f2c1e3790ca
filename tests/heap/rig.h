/* A heap under test, with memory of every kind to put it in. Like the model, it
 * needs no libc, so that it runs wherever the heap does. */
#ifndef SNUG_TESTS_HEAP_RIG_H
#define SNUG_TESTS_HEAP_RIG_H

#include <snug/heap.h>
#include <stdint.h>

enum { RIG_STRATEGIES = 9, RIG_SETTINGS = 16, RIG_MEMORY = 1 << 20, RIG_SPANS = 128 };

/* What depends on the build of the heap, which defines the same macros for its tests. */
#if defined(SNUG_TAG_BITS) && SNUG_TAG_BITS == 16
enum { RIG_TAG = 2, RIG_LARGEST_REGION = 1 << 16 };
#else
enum { RIG_TAG = 4, RIG_LARGEST_REGION = RIG_MEMORY };
#endif

/* The default is last. */
extern const struct rig_strategy {
  const char *name;
  const snug_strategy *strategy;
} rig_strategies[RIG_STRATEGIES];

enum rig_source {
  RIG_BUFFER,            /* no source */
  RIG_ADJACENT,          /* as sbrk */
  RIG_SCATTERED,         /* never adjacent, and never aligned */
  RIG_FICKLE,            /* sometimes refuses, and sometimes leaves a gap */
  RIG_BUFFER_AND_SOURCE, /* a quarter of the memory as a buffer, and the rest as sbrk */
  RIG_SOURCES
};

/* One rig is open at a time. */
extern struct rig {
  snug_heap *heap;
  snug_heap_config config;
  enum rig_source source;
  bool is_created; /* a test has put a heap of <snug/os.h> here, which finds its own memory */
  size_t skew;     /* where its memory starts, past a multiple of 64 KiB */
  size_t limit;    /* how much the source may give; a test may change it */

  /* What the heap was given, as offsets into the rig's memory. */
  struct rig_span {
    size_t start, end;
  } spans[RIG_SPANS];
  size_t span_count, given, touched;
  unsigned grow_calls;

  unsigned misuses;
  snug_misuse misuse; /* the last, and its pointer */
  const void *misused;

  unsigned events;
  snug_event event; /* the last */

  unsigned locks;
  bool locked, lock_misused;
} rig;

/* Makes a heap in `size` bytes of garbage. Fills in the configuration's source
 * and handler; its other fields are the caller's. */
snug_heap *rig_open(snug_heap_config config, enum rig_source source, size_t size, size_t skew);

/* Lock hooks that note in the rig how they were used. */
void rig_lock(void *context);
void rig_unlock(void *context);

/* A hook that notes the event in the rig, and whether the lock was held as it should be. */
void rig_hook(void *context, const snug_event *event);

/* More memory, apart from all that the heap has; or NULL. */
void *rig_region(size_t size);

/* Whether the heap was given all these bytes. */
bool rig_gave(const void *start, size_t size);

/* Whether the bytes around what the heap was given are as they were. */
bool rig_guards_hold(void);

#endif
