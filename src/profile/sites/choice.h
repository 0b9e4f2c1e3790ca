/* Chooses among the profiles that a command and its children have left in a folder. */
#ifndef SNUG_PROFILE_SITES_CHOICE_H
#define SNUG_PROFILE_SITES_CHOICE_H

#include <sys/types.h>

/* The path of the profile with the highest peak, where that of `process` counts double. So a
 * wrapper script or a compiler's driver leaves it to the program that does the work. The largest of
 * the others get a note. Returns NULL if there is none. */
char *choose_profile(const char *folder, pid_t process);

#endif
