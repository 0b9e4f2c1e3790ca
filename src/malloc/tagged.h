/* Tagged blocks: the engine, compiled for the drop-in. Slabs are cut from it too.
 *
 *   | tag | canary | the program's bytes ... |
 *         ^ the engine's payload
 *
 * The canary is made from the block's address, its size and a secret, so it shows a changed tag,
 * and data that looks like a tag. The segment starts 12 bytes into its area, which aligns what
 * follows a canary. */
#ifndef SNUG_TAGGED_H
#define SNUG_TAGGED_H

#include "pages.h"
#include "report.h"

enum { TAGGED_OVERHEAD = 2 * TAG_BYTES };

/* The largest block, and the largest alignment, that an area serves. */
#define MAX_TAGGED (256 * MIB)

/* What to cut. */
struct cut {
  size_t size;      /* of the block */
  size_t alignment; /* ALIGNMENT or less for the usual */
  size_t least;     /* for a slab, the least size that will do; else 0 */
  size_t extra;     /* how many more such blocks may follow it; set to how many do */
  bool may_grow;    /* whether it may take clean pages */
  bool is_growing;  /* whether a hole with room above is better than a close fit */
  bool is_zeroed;   /* whether the caller wants `committed` */
  /* Set if so: of the block's whole pages, only those in this span may not be zeros. */
  struct span committed;
};

/* The engine's name for a block. */
static SNUG_HOT uint32_t tagged_block(const void *pointer) {
  return area_offset(pointer) - ALIGNMENT;
}

/* The size of a block that the caller holds. This and the next two need no lock. */
static SNUG_HOT uint32_t tagged_size(const void *pointer) {
  return block_size_unlocked(&area_of(pointer)->segment, tagged_block(pointer));
}

static SNUG_HOT uint32_t tagged_canary(const void *pointer) {
  return ((uint32_t)os_secret ^ area_offset(pointer)) + tagged_size(pointer);
}

/* The size for a pointer from the program, which must be a used block's. */
static SNUG_HOT uint32_t tagged_checked_size(const void *pointer) {
  struct area *area = area_of(pointer);
  uint32_t offset = area_offset(pointer);
  if (unlikely(offset % ALIGNMENT || offset <= sizeof *area ||
               !area_is_mapped(area, offset - TAGGED_OVERHEAD)))
    report_misuse(SNUG_INVALID_POINTER, pointer);
  bool is_used = block_is_used_unlocked(&area->segment, tagged_block(pointer));
  uint32_t size = tagged_size(pointer);
  if (unlikely(!is_used || ((const word *)pointer)[-1] != tagged_canary(pointer)))
    report_misuse(is_used || size % ALIGNMENT || size > AREA_BYTES ? SNUG_CORRUPT_HEAP
                                                                   : SNUG_DOUBLE_FREE,
                  pointer);
  return size;
}

void *tagged_alloc(struct pool *pool, struct cut *cut);
/* Gives the size that the block had. */
size_t tagged_free(void *pointer);
/* Resizes in place, or leaves the block as it was. */
bool tagged_resize(void *pointer, size_t size, bool may_grow);

#endif
