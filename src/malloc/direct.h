/* Direct blocks: those with a mapping of their own, which is zeroed, can grow without a copy, and
 * goes back to the kernel when freed. They have no header; a table has their sizes, so a pointer
 * that is not ours is never read through. */
#ifndef SNUG_DIRECT_H
#define SNUG_DIRECT_H

#include "lock.h"

/* Between these sizes, a block is direct until one as large has been freed; from then on its size
 * is served by the arenas, which reuse pages. glibc has the same rule and the same two sizes, so
 * the programs that it suits are suited here too. Its header puts a block of exactly MAX_RECURRING
 * over the line. */
#define MIN_DIRECT (128 * KIB)
#define MAX_RECURRING (32 * MIB)

enum { BUCKET_BITS = 8 };

/* Each list changes by one store, so it is whole in the child of a fork at any moment. */
typedef _Atomic(struct mapping *) mapping_list;

struct mapping {
  mapping_list next;
  char *start;
  size_t size;
};

/* `snug inspect` reads these from outside. */
extern mapping_list direct_buckets[1 << BUCKET_BITS], direct_spare;

/* Guards the table. No system call is made under it, except for the statistics. */
extern struct lock direct_lock;
extern _Atomic size_t direct_threshold;

bool direct_has_room(void);

static SNUG_HOT bool direct_suits(size_t bytes) {
  return unlikely(bytes > relaxed_load(&direct_threshold)) &&
         (bytes >= MAX_RECURRING || direct_has_room());
}

/* Whether so many more bytes would take the direct blocks past their peak. */
bool direct_would_peak(size_t more);

void *direct_alloc(size_t bytes, size_t alignment, bool zeroed);

/* These abort on a pointer that is not a direct block's. */
void direct_free(void *pointer);
size_t direct_size(const void *pointer);
void *direct_resize(void *pointer, size_t bytes);

/* A block that recurs at one size, MAX_RECURRING or more, is kept as the spare. This unmaps it, and
 * gives its size. */
size_t direct_drop_spare(void);
/* Drops the spare once the `bytes` of all such calls add up to its size. */
void direct_age_spare(size_t bytes);

struct direct_totals {
  size_t blocks, bytes, spare, resident;
};

struct direct_totals direct_count(bool with_resident);

#endif
