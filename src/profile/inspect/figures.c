#include "figures.h"

#define AT(field) offsetof(snapshot, field)

const figure figures[] = {
    {"live", "live", "blocks that the program holds", FIGURE_BYTES, AT(stats.live)},
    {"cached", "cached", "free blocks in caches", FIGURE_BYTES, AT(stats.cached)},
    {"slab_free", "free in slabs", "free slots, for blocks of their size", FIGURE_BYTES,
     AT(slab_free)},
    {"holes", "other gaps", "between blocks, and bookkeeping", FIGURE_BYTES, AT(holes)},
    {"idle", "dirty", "whole free pages that are kept", FIGURE_BYTES, AT(stats.idle)},
    {"resident", "heap resident", "the heap's pages in memory", FIGURE_BYTES, AT(stats.resident)},
    {"mapped", "heap mapped", "the heap's address space", FIGURE_BYTES, AT(stats.mapped)},
    {"direct", "direct", "live blocks with a mapping of their own", FIGURE_BYTES, AT(stats.direct)},
    {"direct_blocks", "direct blocks", "how many those are", FIGURE_NUMBER,
     AT(stats.direct_blocks)},
    {"peak", "peak", "the most that was live and cached", FIGURE_BYTES, AT(stats.peak)},
    {"limit", "limit", "on live and cached bytes; 0 is none", FIGURE_BYTES, AT(stats.limit)},
    {"refusals", "refusals", "requests that failed under the limit", FIGURE_COUNTER, AT(refusals)},
    {"lock_waits", "lock waits", "times that a thread found an arena locked", FIGURE_COUNTER,
     AT(stats.lock_waits)},
    {"process_resident", "process resident", "the whole process's RSS", FIGURE_BYTES,
     AT(process_resident)},
    {"process_files", "process files", "the part of that in files and shared memory", FIGURE_BYTES,
     AT(process_files)},
    {"process_swapped", "process swapped", "the process's pages in swap", FIGURE_BYTES,
     AT(process_swapped)},
    {0}};
