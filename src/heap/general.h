/* The general calls of general.c, which serve any heap. */
#ifndef SNUG_GENERAL_H
#define SNUG_GENERAL_H

#include "dispatch.h"

extern const struct heap_calls snug_general_calls;

void *snug_general_malloc(snug_heap *heap, size_t size);
void snug_general_free(snug_heap *heap, void *pointer);
void *snug_general_realloc(snug_heap *heap, void *pointer, size_t size);

#endif
