/* Boost.Interprocess's default allocator, rbtree_best_fit, behind C functions. They are weak, so
 * that the benchmark builds without Boost: then they are NULL. */
#ifndef SNUG_BENCH_BOOST_ADAPTER_H
#define SNUG_BENCH_BOOST_ADAPTER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The lock that both allocators take, which shared.c defines. */
void shared_lock(void *context);
void shared_unlock(void *context);

/* Makes a heap in the buffer, or gives NULL. */
__attribute__((weak)) void *boost_start(void *buffer, size_t size);
__attribute__((weak)) void *boost_malloc(void *heap, size_t size);
__attribute__((weak)) void boost_free(void *heap, void *pointer);
__attribute__((weak)) void *boost_realloc(void *heap, void *pointer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
