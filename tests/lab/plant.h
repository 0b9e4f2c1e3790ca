/* Makes an mm.c from one of the layouts, with a bug planted in it. */
#ifndef SNUG_TESTS_SOLUTION_PLANT_H
#define SNUG_TESTS_SOLUTION_PLANT_H

/* Shell commands that write the layout to `path` as one file, with `sound` replaced by `planted`
 * unless that is NULL. `sound` must occur exactly once. The caller frees the result. */
char *plant(const char *layout, const char *sound, const char *planted, const char *path);

/* As assert_shell, in a folder with such an mm.c, and a short.rep of a few ops. */
#define assert_planted(layout, sound, planted, script, status, out, err)                           \
  assert_planted_at(layout, sound, planted, script, status, out, err, __FILE__, __LINE__)

void assert_planted_at(const char *layout, const char *sound, const char *planted,
                       const char *script, int status, const char *out, const char *err,
                       const char *file, int line);

#endif
