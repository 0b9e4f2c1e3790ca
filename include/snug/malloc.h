/* What the drop-in malloc offers beyond the C library's own calls. */
#ifndef SNUG_MALLOC_H
#define SNUG_MALLOC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Requests up to 1 KiB are rounded up to a multiple of 16: their class. */
#define SNUG_MALLOC_CLASSES 64

typedef struct snug_malloc_class {
  size_t size;   /* of each block, in bytes */
  size_t live;   /* blocks that the program holds */
  size_t cached; /* blocks in threads' caches */
  size_t free;   /* other free slots in slabs that hold only this class */
} snug_malloc_class;

/* Sizes are in bytes. A block counts with its usable size and its tag, if it has one. */
typedef struct snug_malloc_stats {
  size_t live;          /* blocks that the program holds */
  size_t cached;        /* free blocks in threads' caches, or not yet merged */
  size_t idle;          /* whole free pages that are kept for reuse */
  size_t mapped;        /* address space taken from the kernel */
  size_t resident;      /* the part of `mapped` that is in memory */
  size_t peak;          /* the most that has counted against the limit, to within 1% or 1 MiB */
  size_t limit;         /* 0 if there is none */
  size_t direct;        /* the part of `live` in blocks with a mapping of their own */
  size_t direct_blocks; /* how many such blocks there are */
  size_t lock_waits;    /* how often a thread has found a heap locked */
  snug_malloc_class classes[SNUG_MALLOC_CLASSES];
} snug_malloc_stats;

/* Exact while no other thread allocates. malloc and free do no work for it; the
 * call itself takes time in proportion to the threads and the mapped pages. */
void snug_malloc_get_stats(snug_malloc_stats *stats);

/* Makes requests fail with ENOMEM that would take the memory in use past `bytes`:
 * live and cached blocks. Free space inside slabs does not count. 0 removes the limit. This
 * replaces the value of SNUG_LIMIT. */
void snug_malloc_set_limit(size_t bytes);

/* The usual mean number of bytes between two samples of a profile. */
#define SNUG_MALLOC_PROFILE_RATE 524288

/* Starts the sampling heap profiler, which then runs until the process ends and
 * is read by `snug inspect`. `rate` is the mean number of bytes between samples,
 * or 0 for the usual. If `folder` is not NULL, a file in it holds the profile at
 * every moment, for `snug profile --from`. Returns 0, EALREADY if the profiler
 * is on, EIO if the file cannot be made, or ENOMEM. */
int snug_malloc_start_profile(size_t rate, const char *folder);

#ifdef __cplusplus
}
#endif

#endif
