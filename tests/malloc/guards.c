/* The misuse that is always caught, at many sizes and in many states of the heap. */
#include "churn.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void pass(int number) {
  (void)number;
  _exit(0);
}

static void free_must_abort(size_t address) {
  signal(SIGABRT, pass);
  close(STDERR_FILENO);
  free((void *)address);
  _exit(1);
}

SCENARIO(a_pointer_inside_a_small_block_of_any_size) {
  uint64_t state = 1;
  for (size_t size = 16; size <= KIB; size += 16)
    for (size_t grain = 1; grain <= 16 && grain < size; grain *= 4) {
      for (size_t each = random_next(&state) % 100; each--;)
        CHECK(malloc(size));
      size_t offset = grain * (1 + random_next(&state) % (size / grain - 1));
      char *block = malloc(size);
      CHECK(passes_in_child(free_must_abort, (size_t)(block + offset)));
    }
}

/* Nothing is allocated between the two frees, so the block is in a cache, in its slab, merged
 * with its neighbours, or back with the kernel. */
SCENARIO(a_double_free_wherever_the_block_has_gone) {
  static void *blocks[3000];
  uint64_t state = 1;
  for (size_t most = 64; most <= MIB; most *= 4) {
    for (size_t each = 0; each < COUNT(blocks); each++) {
      size_t other = random_next(&state) % (each + 1);
      blocks[each] = blocks[other];
      blocks[other] = malloc(random_size(&state, most / 4, most));
    }
    for (size_t each = 0; each < COUNT(blocks); each++) {
      free(blocks[each]);
      if (each % 100 == 99)
        CHECK(passes_in_child(free_must_abort, (size_t)blocks[random_next(&state) % each]));
    }
  }
}
