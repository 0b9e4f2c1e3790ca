/* Ends a run that the solution does not end properly. */
#ifndef SNUG_LAB_RUNNER_WATCHDOG_H
#define SNUG_LAB_RUNNER_WATCHDOG_H

#include <stdbool.h>

/* Turns a crash, an exit, a flood and a call that does not return into a verdict. */
void watchdog_start(void);

/* Whether the request's time limit has passed. */
bool watchdog_is_late(void);

/* A timed run reports no progress, so only the command's limit on the whole run applies. */
void watchdog_allow_long_calls(void);

#endif
