/* C++'s operator new and sized operator delete, for C. */
#ifndef SNUG_BENCH_OPERATORS_H
#define SNUG_BENCH_OPERATORS_H

#include <stddef.h>

void *operator_new(size_t size);
void operator_delete(void *block, size_t size);

#endif
