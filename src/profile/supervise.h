/* Runs a program that is being recorded or profiled, and passes signals on to it. */
#ifndef SNUG_PROFILE_SUPERVISE_H
#define SNUG_PROFILE_SUPERVISE_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct ending {
  pid_t process; /* 0 if the program could not be run */
  int status;    /* as a shell reports it */
} ending;

/* Does a little work while the program runs. Returns false if there was none to do. */
typedef bool background_work(void *context, pid_t process);

/* `work` may be NULL. Prints why if the program cannot be run, or if a signal ends it. */
ending supervise(const char *program, char **arguments, char **environment, background_work *work,
                 void *context);

#endif
