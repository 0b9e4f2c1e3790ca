/* What a test can see of the open rig's heap through the walk. */
#ifndef SNUG_TESTS_HEAP_PICTURE_H
#define SNUG_TESTS_HEAP_PICTURE_H

#include "rig.h"
#include "unit.h"

/* The tagged blocks below the top, as "U32 F64 U16": used or free, and the size.
 * A star stands before the block that has the rover. */
const char *picture(void);

/* How many blocks there are of a kind. */
size_t picture_count(snug_block_kind kind);

/* The block with this payload. Fails the test if there is none. */
snug_block picture_block(const void *payload);

#define assert_sound()                                                                             \
  do {                                                                                             \
    const char *invariant = snug_heap_check(rig.heap).invariant;                                   \
    assert_string_equal(invariant ? invariant : "", "");                                           \
  } while (0)

#define assert_heap(expected)                                                                      \
  do {                                                                                             \
    assert_sound();                                                                                \
    assert_string_equal(picture(), expected);                                                      \
  } while (0)

#endif
