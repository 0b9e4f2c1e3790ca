/* The heap under measurement, behind one set of names: snug, or the peer that a macro chooses. */
#ifndef SNUG_BENCH_SUBJECT_H
#define SNUG_BENCH_SUBJECT_H

#include <stddef.h>
#include <stdint.h>

enum { SUBJECT_MEMORY = 8 << 20 };

static _Alignas(32) char subject_memory[SUBJECT_MEMORY];

#if defined(TLSF)
#include <tlsf.h>
static tlsf_t subject;
#define subject_init(size)                                                                         \
  (subject = (size) > tlsf_size() + 64 ? tlsf_create_with_pool(subject_memory, size) : NULL)
#define subject_malloc(size) tlsf_malloc(subject, size)
#define subject_free(block) tlsf_free(subject, block)
#define subject_realloc(block, size) tlsf_realloc(subject, block, size)

#elif defined(UMM_MALLOC)
#include <umm_malloc.h>
#define subject_init(size) (umm_init_heap(subject_memory, size), 1)
#define subject_malloc umm_malloc
#define subject_free umm_free
#define subject_realloc umm_realloc

#elif defined(O1HEAP)
#include <o1heap.h>
static O1HeapInstance *subject;
#define subject_init(size) (subject = o1heapInit(subject_memory, size))
#define subject_malloc(size) o1heapAllocate(subject, size)
#define subject_free(block) o1heapFree(subject, block)

#elif defined(HEAP_4)
#include <FreeRTOS.h>
/* Its size is fixed when it is compiled, so one block takes what it must not use. */
#define subject_init(size) (vPortHeapResetState(), pvPortMalloc(configTOTAL_HEAP_SIZE - 8 - (size)))
#define subject_malloc pvPortMalloc
#define subject_free vPortFree

#else
#include <snug/heap.h>
#ifdef ALIGNMENT
static const snug_heap_config subject_config = {.alignment = ALIGNMENT};
#define subject_init(size) (subject = snug_heap_init(subject_memory, size, &subject_config))
#else
#define subject_init(size) (subject = snug_heap_init(subject_memory, size, NULL))
#endif
static snug_heap *subject;
#define subject_malloc(size) snug_heap_malloc(subject, size)
#define subject_free(block) snug_heap_free(subject, block)
#define subject_realloc(block, size) snug_heap_realloc(subject, block, size)
#endif

#endif
