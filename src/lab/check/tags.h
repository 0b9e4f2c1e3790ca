/* Learns how a solution lays out its blocks from the calls that worked, and walks its heap. */
#ifndef SNUG_LAB_CHECK_TAGS_H
#define SNUG_LAB_CHECK_TAGS_H

#include "snapshot.h"

typedef struct tag_format {
  int64_t width;     /* of a tag: 4 or 8; 0 if no format fits */
  int64_t lead;      /* from a header to its payload */
  int64_t uncounted; /* bytes of a block that its size leaves out */
  uint64_t flag;     /* the bit that tells used from free */
  uint64_t when_used;
  int64_t first;          /* the first header, or -1 if none is found */
  bool has_footer[2];     /* on a free block, and on a used one */
  uint64_t previous_flag; /* the bit that says that the block below is used, or 0 */
  bool has_lists;         /* it keeps pointers in the heap */
  int64_t bias; /* how far below a header the pointers to its block lead, as to the footer there */
} tag_format;

tag_format tags_learn(const trial *run);

/* Whether the trial writes a pointer into the heap. */
bool tags_shows_lists(const trial *run);

typedef struct tagged_block {
  int64_t start, end; /* from its header to the next */
  bool is_used;
  heap_word header, footer; /* the last word, whether or not the format has a footer there */
} tagged_block;

/* The block whose header is at `start`. It ends there too if no size is there. */
tagged_block tags_read(const tag_format *format, const snapshot *heap, int64_t start);

/* The blocks in order, for as long as each has a size that stays in the heap. Sets `stop` to where
 * the next header would be. */
GArray *tags_walk(const tag_format *format, const snapshot *heap, int64_t *stop);

/* Whether a walk that stops here has covered the heap. */
bool tags_is_end(const tag_format *format, const snapshot *heap, int64_t stop);

bool tags_footer_agrees(const tag_format *format, const tagged_block *block);

/* The block that holds an offset, or NULL. */
const tagged_block *tags_find(const GArray *blocks, int64_t offset);

#endif
