/* Stops the build if the statistics outgrow their copy in src/malloc.rs. */
#include <snug/malloc.h>

_Static_assert(sizeof(snug_malloc_stats) == (10 + 4 * 64) * sizeof(size_t),
               "MallocStats in src/malloc.rs differs");
