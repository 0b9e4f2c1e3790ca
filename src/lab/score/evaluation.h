/* Fills in a scorecard for a solution. Verifying may share the machine; timing should not. */
#ifndef SNUG_LAB_SCORE_EVALUATION_H
#define SNUG_LAB_SCORE_EVALUATION_H

#include "lab/solution/trial.h"
#include "scorecard.h"

#define EVALUATION_LUCK                                                                            \
  "passes a trace only with the bytes that the course's driver fills payloads with"

typedef struct evaluation {
  scorecard *card;
  trial *loading; /* of loading the solution. If that never ran, the card is blank. */
  char *output;   /* the last that the solution printed before its first fault, or NULL */
  char *remark;   /* on the size of its pointers, or NULL */
  bool is_lucky;  /* it passed a trace only with the bytes that the driver fills payloads with */
  bool is_noisy;  /* the points for throughput did not settle */
} evaluation;

/* Changes the solution's bits if it does better with the others. Unless `is_thorough`, the traces
 * after the first that fails are not run, and count as failed. */
evaluation *evaluation_verify(solution *subject, const GPtrArray *traces, bool is_thorough);

/* Times the traces that passed. */
void evaluation_time(evaluation *self, solution *subject);

/* The first fault on the card, or NULL. */
const char *evaluation_fault(const evaluation *self);

void evaluation_free(evaluation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evaluation, evaluation_free)

#endif
