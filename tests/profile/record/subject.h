/* What the recorded program and the tests both know. Macros, so that scripts can quote them. */
#ifndef SNUG_TESTS_RECORD_SUBJECT_H
#define SNUG_TESTS_RECORD_SUBJECT_H

#define ROUNDS 20000 /* enough calls to fill several of the spool's windows */
#define THREADS 4
#define CHILDREN 5

/* Sizes that libc itself does not ask for. */
#define MARKED 1237
#define MARKED_TOO 2477
#define IN_CHILD 1511

/* Where the spool runs out of room: after its header and three windows, which is 6,144 rounds. */
#define FILE_LIMIT 262144

#endif
