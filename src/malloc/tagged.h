/* Tagged blocks: the engine, compiled for the drop-in. Slabs are cut from it too.
 *
 *   | tag | payload ...                    | canary |
 *
 * The canary lies where a free block has its footer. It is made from the block's address and a
 * secret, so it shows a write past the block, a changed tag, and data that looks like a tag. */
#ifndef SNUG_TAGGED_H
#define SNUG_TAGGED_H

#include "pages.h"
#include "report.h"

#pragma GCC visibility push(hidden)

enum { TAGGED_OVERHEAD = 2 * TAG_BYTES };

/* The largest block, and the largest alignment, that an area serves. */
#define MAX_TAGGED (256 * MIB)

/* What to cut. */
struct cut {
  size_t size;      /* of the block */
  size_t alignment; /* ALIGNMENT or less for the usual */
  size_t least;     /* for a slab, the least size that will do; else 0 */
  bool may_grow;    /* whether it may take clean pages */
  bool is_zeroed;   /* whether the caller wants `committed` */
  /* Set if so: of the block's whole pages, only those in this span may not be zeros. */
  struct span committed;
};

/* The size of a block that the caller holds. This and the next need no lock. */
static SNUG_HOT uint32_t tagged_size(const void *pointer) {
  return block_size_unlocked(&area_of(pointer)->segment, area_offset(pointer));
}

static SNUG_HOT uint32_t tagged_canary(uint32_t block) {
  return ((uint32_t)os_secret ^ block) | 1;
}

/* The same for a pointer from the program, which must be a used block's. */
static SNUG_HOT uint32_t tagged_checked_size(const void *pointer) {
  struct area *area = area_of(pointer);
  uint32_t block = area_offset(pointer);
  if (unlikely(block % ALIGNMENT || block <= sizeof *area ||
               !area_is_mapped(area, block - TAG_BYTES)))
    report_misuse(SNUG_INVALID_POINTER, pointer);
  uint32_t size = tagged_size(pointer);
  if (unlikely(size % ALIGNMENT || (size_t)block + size > AREA_BITMAPS ||
               !area_is_mapped(area, block + size - TAGGED_OVERHEAD)))
    report_misuse(SNUG_CORRUPT_HEAP, pointer);
  if (unlikely(!size || !block_is_used_unlocked(&area->segment, block)))
    report_misuse(SNUG_DOUBLE_FREE, pointer);
  if (unlikely(*block_footer_before(&area->segment, block + size) != tagged_canary(block)))
    report_misuse(SNUG_CORRUPT_HEAP, pointer);
  return size;
}

void *tagged_alloc(struct pool *pool, struct cut *cut);
/* Gives the size that the block had. */
size_t tagged_free(void *pointer);
/* Resizes in place, or leaves the block as it was. */
bool tagged_resize(void *pointer, size_t size, bool may_grow);

#pragma GCC visibility pop

#endif
