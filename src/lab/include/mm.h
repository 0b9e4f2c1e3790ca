/* What a lab solution defines. This stands in for a course's mm.h of any generation: snug compiles
 * with it when there is none beside mm.c, and defines these macros from what it sees in mm.c.
 *
 *   MM_INIT_TYPE        what mm_init returns: int, or _Bool in the modern generation
 *   MM_CHECKHEAP_TYPE   what mm_checkheap returns, if there is one: courses differ
 *   MM_TAKES_RANGES     if mm_init is given the driver's list of ranges */
#ifndef SNUG_LAB_MM_H
#define SNUG_LAB_MM_H

#include <stdio.h>

#ifndef MEMLIB_BEFORE_MODERN
#include <stdbool.h>
#endif

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each solution has its own */
#ifdef MM_TAKES_RANGES
typedef struct range_t {
  char *lo, *hi;
  struct range_t *next;
} range_t;
#else
MM_INIT_TYPE mm_init(void);
#endif
void *mm_malloc(size_t size);
void mm_free(void *pointer);
void *mm_realloc(void *pointer, size_t size);

#ifdef DRIVER
void *mm_calloc(size_t count, size_t size);
#ifdef MM_CHECKHEAP_TYPE
MM_CHECKHEAP_TYPE mm_checkheap(int argument);
#endif
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

typedef struct {
  char *teamname;
  char *name1, *id1;
  char *name2, *id2;
} team_t;

#endif
