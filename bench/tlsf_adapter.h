/* TLSF as a replay's allocator, over all of memlib's heap. */
#ifndef SNUG_BENCH_TLSF_ADAPTER_H
#define SNUG_BENCH_TLSF_ADAPTER_H

#include "trace/allocator.h"

enum { TLSF_ALIGNMENT = 8 };

/* TLSF's functions are weak, so that the benchmarks build without it: then they are NULL. */
__attribute__((weak)) void *tlsf_create_with_pool(void *memory, size_t size);

extern const allocator tlsf;

#endif
