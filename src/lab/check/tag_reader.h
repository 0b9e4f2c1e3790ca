/* Reads a solution's heap by its own tags and links after each operation of a trace, to draw it. */
#ifndef SNUG_LAB_CHECK_TAG_READER_H
#define SNUG_LAB_CHECK_TAG_READER_H

#include "tags.h"

typedef struct tag_reader tag_reader;

/* Runs the steps of `record` again with probes. Returns NULL if the layout cannot be learned, if it
 * does not explain the trace's blocks, or if the trace takes too long to follow. */
tag_reader *tag_reader_new(solution *subject, const trial *record);
void tag_reader_free(tag_reader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tag_reader, tag_reader_free)

const tag_format *tag_reader_format(const tag_reader *self);

/* Go to the heap as mm_init left it, and on by one of the record's steps. */
void tag_reader_rewind(tag_reader *self);
void tag_reader_advance(tag_reader *self);

int64_t tag_reader_heap_size(const tag_reader *self);

/* The bytes of the block that the last step returned, with its tags and padding. */
int64_t tag_reader_extent(const tag_reader *self);

/* A free block, or bytes that the solution keeps for itself. */
typedef struct read_range {
  int64_t start, end;
  bool is_free;
  int64_t next, previous; /* the payloads of the free blocks that its links lead to, or 0 */
} read_range;

/* An array of them, by address, for as far as the tags can be walked. Sets `rover` to the block at
 * which a solution without lists will go on searching, or to 0. */
GArray *tag_reader_ranges(const tag_reader *self, int64_t *rover);

#endif
