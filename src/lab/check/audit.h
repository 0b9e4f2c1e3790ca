/* Checks a solution's heap after every call of a short trace, by the solution's own layout. */
#ifndef SNUG_LAB_CHECK_AUDIT_H
#define SNUG_LAB_CHECK_AUDIT_H

#include "inspection.h"

/* The first thing that is wrong; or for a heap that ran out, what kept its largest gap from being
 * used. NULL if there is nothing, or if the format is not known. The trial must have kept its
 * journal, and outlive the result. */
violation *audit_heap(const trial *run, tag_format format, const symbols *names, unsigned bits);

#endif
