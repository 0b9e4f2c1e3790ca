/* Leaves no half-written file and no stray process when a signal ends the command. */
#ifndef SNUG_IO_CLEANUP_H
#define SNUG_IO_CLEANUP_H

#include <sys/types.h>

/* Catches the signals that ask a process to end or say that it cannot write, unless they are
 * ignored. The handler kills and removes what is registered, says why, and lets the signal end the
 * process. Running out of memory cleans up likewise. */
void cleanup_install(void);

/* Registers a file, or a folder with all that it holds. The string must outlive its entry. */
void cleanup_add_path(const char *path);

/* Removes a registered path now, and forgets it. */
void cleanup_remove_path(const char *path);

/* Registers a child process, or a process group as kill(2) names one. */
void cleanup_add_process(pid_t process);
void cleanup_forget_process(pid_t process);

#endif
