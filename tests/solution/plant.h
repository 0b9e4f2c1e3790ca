/* Makes an mm.c from one of the layouts, with a bug planted in it. */
#ifndef SNUG_TESTS_SOLUTION_PLANT_H
#define SNUG_TESTS_SOLUTION_PLANT_H

/* Shell commands that write the layout to `path` as one file, with `sound` replaced by `planted`
 * unless that is NULL. `sound` must occur exactly once. The caller frees the result. */
char *plant(const char *layout, const char *sound, const char *planted, const char *path);

#endif
