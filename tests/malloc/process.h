/* What scenarios do to their process, and learn of it. */
#ifndef SNUG_TESTS_MALLOC_PROCESS_H
#define SNUG_TESTS_MALLOC_PROCESS_H

#include "scenario.h"

#include <pthread.h>
#include <snug/malloc.h>

/* The most that may stay resident with nothing live. Each cached block keeps a page or more. */
#define KEPT (page_size() < 64 * KIB ? 32 * MIB : 40 * MIB)

/* None of these allocates. */
size_t page_size(void); /* the one that the drop-in is told */
size_t resident_bytes(void);
size_t huge_page_bytes(void);
size_t mapping_count(void);
size_t page_faults(void);
snug_malloc_stats heap_stats(void);

/* Zeroed memory that is resident already, and not the allocator's. */
void *outside_heap(size_t bytes);

pthread_t start_thread(void *(*run)(void *), void *argument);
void *join_thread(pthread_t thread);
/* Runs `count` threads at once, each with its number as the argument. */
void run_threads(size_t count, void *(*run)(void *));

#endif
