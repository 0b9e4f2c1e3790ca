/* What a course's driver does that its config.h does not say. Its files are read as text. */
#ifndef SNUG_LAB_SOLUTION_DRIVER_H
#define SNUG_LAB_SOLUTION_DRIVER_H

#include "trace/rules.h"

/* Changes the rules by those of mdriver.c, memlib.c and throughputs.txt that are in the folder. */
void driver_read(lab_rules *rules, const char *folder);

#endif
