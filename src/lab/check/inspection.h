/* One look at a heap whose tags are known, and what is found wrong with it. */
#ifndef SNUG_LAB_CHECK_INSPECTION_H
#define SNUG_LAB_CHECK_INSPECTION_H

#include "diagram.h"
#include "symbols.h"
#include "tags.h"

/* What to look at, in the code that led to the cause. */
typedef enum violation_blame {
  BLAME_WRITE,
  BLAME_SEARCH,         /* the cause is one of its reads */
  BLAME_REQUEST,        /* the write only passes on a size that an outer function computed */
  BLAME_SPLIT,          /* the test for a split lets too little through */
  BLAME_STALE_VARIABLE, /* a merge does not move it */
  BLAME_STALE_LINK,     /* a merge does not take a block off its list */
  BLAME_SECOND_REMOVAL,
  BLAME_SECOND_INSERTION,
  BLAME_EPILOGUE,      /* the cause is the growth */
  BLAME_TAG_ORDER,     /* the very line, even in a short function */
  BLAME_FIRST_GROWTH,  /* mm_init asks for too little */
  BLAME_SHORT_GROWTH,  /* the call asks for less than its request needs */
  BLAME_ODD_GROWTH,    /* by a size that breaks the alignment */
  BLAME_NOT_FREED,     /* `op` was given the block */
  BLAME_NOT_LISTED,    /* the cause is the last use of the block's header, after it became free */
  BLAME_EARLY_REMOVAL, /* of a block that is on no list yet; the cause reads its link */
} violation_blame;

typedef struct violation {
  uint32_t op;         /* after which the heap is wrong */
  bool is_within_call; /* it happens during that op, and the picture is from before */
  int64_t focus;       /* the offset that is wrong */
  char *text;          /* a sentence */
  const job_event *cause, *second_cause; /* writes in the journal; either may be NULL */
  violation_blame blame;
  uint32_t skipped_frames; /* of the cause's stack, for a removal or an insertion */
  char *picture;           /* of the heap's tags, or NULL */
} violation;

void violation_free(violation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(violation, violation_free)

typedef struct inspection {
  const tag_format *format;
  const snapshot *heap;
  const symbols *names;
  int64_t pointer_size;
  GArray *blocks; /* of tagged_block */
  int64_t stop;   /* where the walk of those ended */
} inspection;

/* An offset as text, for an argument of violation_new. */
#define AT(offset) format_offset(offset).text

/* Of the two writes, the later is taken for the cause. Either may be NULL. */
violation *violation_new(const inspection *look, int64_t focus, const job_event *one,
                         const job_event *other, const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Sets the blame, and returns the violation. */
violation *violation_blaming(violation_blame blame, violation *self);

/* The live payload that starts in a block, or NULL. */
const layout_span *inspection_payload(const inspection *look, const tagged_block *block);

/* A free block's first two words may be links. This is where one of them lies. */
enum { LINKS_PER_BLOCK = 2 };
int64_t inspection_link(const inspection *look, const tagged_block *block, int64_t index);

/* The offset that a pointer stands for, or -1 if it does not lead into the heap. */
int64_t inspection_meaning(const inspection *look, uint64_t pointer);

/* The offset that the word at `offset` points to, or -1 if it is no pointer into the heap. */
int64_t inspection_target(const inspection *look, int64_t offset);

/* Whether an offset is that of the block's header or of its payload. */
bool inspection_is_start(const inspection *look, const tagged_block *block, int64_t target);

/* The free block that starts at an offset, and the one that a block's link leads to; or NULL. */
const tagged_block *inspection_free_block(const inspection *look, int64_t target);
const tagged_block *inspection_follow(const inspection *look, const tagged_block *block,
                                      int64_t index);

#endif
