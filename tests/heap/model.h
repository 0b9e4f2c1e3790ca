/* A shadow model of a heap. It makes calls as a string of bytes dictates, and
 * after each compares the results, the check, the walk and the statistics with
 * what heap.h promises. */
#ifndef SNUG_TESTS_HEAP_MODEL_H
#define SNUG_TESTS_HEAP_MODEL_H

#include "rig.h"

/* Each returns the first promise that was broken, or NULL. */

/* Runs on the open rig's heap, which is empty, until the bytes run out. */
const char *model_run(const uint8_t *choices, size_t count);

/* The same, with `count` bytes made from a seed. */
const char *model_run_seeded(uint32_t seed, size_t count);

#endif
