/* What the user has chosen about running and scoring an allocator. */
#ifndef SNUG_LAB_SETTINGS_H
#define SNUG_LAB_SETTINGS_H

#include "trace/rules.h"

#include <stdint.h>

/* A member that is 0 leaves the choice to snug. */
typedef struct lab_settings {
  const lab_rules *rules;
  double reference_kops; /* for the modern rules */
  uint64_t heap_limit;
  unsigned bits;    /* 32 or 64, for a solution */
  unsigned seconds; /* that a solution may take for one trace */
  char *handout;    /* the folder of the course's files, if they are not beside the solution */
  char *adapter;    /* a C file that gives the solution the lab's interface */
  bool is_grading;  /* a config.h beside the solution is the student's, and sets no rules */
  bool is_confined;
  bool gives_partial_credit;
} lab_settings;

#endif
