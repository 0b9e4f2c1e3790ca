/* Pages that the program does not touch do not become resident. */
#include "plan.h"

#include <stdlib.h>
#include <string.h>

/* Each buffer comes after a record that is filled. It costs the pages that it is written to, and at
 * most one more for its tag. */
static void check_buffers(size_t buffers, size_t record, size_t size, size_t from, size_t written) {
  note_resident();
  for (size_t each = 0; each < buffers; each++) {
    char *buffer = malloc(size);
    CHECK(buffer && memset(malloc(record), 1, record));
    memset(buffer + from, 1, written);
  }
  size_t pages = written / page_size() + (from ? 2 : 1);
  CHECK_AT_MOST(growth(), buffers * (record + pages * page_size()) * 23 / 20 + 2 * MIB);
}

static void check_barely_used(size_t size) {
  check_buffers(4000, 2000, size, 0, 100);
  check_buffers(4000, 700, size, 0, 200);
}

SCENARIO(buffers_that_are_barely_used) {
  for (size_t size = 16 * KIB; size <= 512 * KIB; size *= 2)
    CHECK(passes_in_child(check_barely_used, size));
}

/* Once one has been freed, blocks of the size come from the heap. */
SCENARIO(stacks_of_which_only_the_top_is_used) {
  for (int round = 0; round < 2; round++) {
    check_buffers(200, 100, 8 * MIB, 8 * MIB - 160 * KIB, 160 * KIB);
    free(malloc(8 * MIB));
  }
}

/* It has the shape of a zlib stream. */
SCENARIO(a_state_of_several_buffers_of_which_one_is_cleared) {
  note_resident();
  for (int each = 0; each < 1000; each++) {
    CHECK(memset(malloc(5952), 0, 5952) && memset(malloc(64 * KIB), 0, 64 * KIB));
    for (int buffer = 0; buffer < 3; buffer++)
      *(char *)malloc(64 * KIB) = 1;
  }
  CHECK_AT_MOST(growth(), 1000 * (72 * KIB + 3 * page_size()) + MIB);
}

static void check_recurring_calloc(size_t size) {
  note_resident();
  for (size_t round = 0; round < 100; round++) {
    char *block = calloc(size, 1);
    CHECK(block && !block[size / 2]);
    block[size / 2] = 1;
    CHECK_AT_MOST(growth(), 256 * KIB);
    free(block);
  }
}

static void check_growth_is_remapped(size_t size) {
  note_resident();
  char *block = memset(malloc(size), 1, size);
  CHECK(malloc(size));
  size_t faults = page_faults();
  CHECK((block = realloc(block, 2 * size)) && is_filled(block, size, 1));
  CHECK_AT_MOST(page_faults() - faults, 16);
  CHECK_AT_MOST(growth(), size + MIB);
}

SCENARIO(large_blocks_behave_alike_whatever_else_is_live) {
  for (int round = 0; round < 2; round++) {
    for (size_t size = 256 * KIB; size <= 256 * MIB; size *= 4) {
      CHECK(passes_in_child(check_recurring_calloc, size));
      CHECK(passes_in_child(check_growth_is_remapped, size));
    }
    for (size_t done = 0; done < 600 * MIB; done += 100 * KIB)
      CHECK(malloc(100 * KIB));
  }
}

/* Reading its pages, to find those that need clearing, would fault each of them. */
SCENARIO(a_recurring_calloc_of_32_mib_is_not_read) {
  size_t faults = page_faults();
  check_recurring_calloc(32 * MIB);
  CHECK_AT_MOST(page_faults() - faults, 1000);
}

SCENARIO(an_untouched_calloc_is_not_resident) {
  note_resident();
  CHECK(calloc(GIB, 1));
  for (int each = 0; each < 128; each++)
    CHECK(calloc(8, MIB));
  CHECK_AT_MOST(growth(), 2 * MIB + 128 * 2 * page_size());
}

/* A copy would make the pages resident that the program has not touched. */
SCENARIO(a_buffer_grows_to_a_gib_uncopied_and_shrinks_again) {
  note_resident();
  char *buffer = NULL;
  for (size_t size = 16; size <= GIB; size += size / 4) {
    CHECK((buffer = realloc(buffer, size)) && malloc(2000));
    buffer[size - 1] = 1;
    CHECK_AT_MOST(growth(), 8 * MIB);
  }
  memset(buffer, 1, 256 * MIB);
  for (size_t size = 128 * MIB; size; size /= 16) {
    CHECK((buffer = realloc(buffer, size)) && is_filled(buffer, size, 1));
    CHECK_AT_MOST(growth(), size + size / 2 + KEPT);
  }
}
