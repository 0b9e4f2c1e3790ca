/* Saves a finding's short trace, and prints the command that debugs it. */
#ifndef SNUG_LAB_CHECK_REPRODUCER_H
#define SNUG_LAB_CHECK_REPRODUCER_H

#include "finding.h"

#include "io/output.h"

/* Writes to `named` or, if that is NULL, to mm-fault.rep or a name like it, which is opened with
 * `flags`. A failure to write is printed and not returned, since the diagnosis stands without it.
 */
void reproducer_save(const finding *found, output *named, unsigned flags);

#endif
