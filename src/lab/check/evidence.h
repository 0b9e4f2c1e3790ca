/* Runs a short failing trace again in several ways, to learn what led to the fault. */
#ifndef SNUG_LAB_CHECK_EVIDENCE_H
#define SNUG_LAB_CHECK_EVIDENCE_H

#include "finding.h"

/* Fills in a finding that has its reproducer and failure. `original` is the trial that was shrunk.
 */
void evidence_gather(finding *self, const trial *original);

#endif
