/* What the scripts of these tests share. */
#ifndef SNUG_TESTS_PROFILE_SITES_PRELUDE_H
#define SNUG_TESTS_PROFILE_SITES_PRELUDE_H

#include "cli/shell.h"

/* `ask FILE EXPRESSION` prints a Python expression of the JSON in FILE, which is `j`.
 * `first FILE MEASURE BYTES` prints the function of the largest site, and whether it is within a
 * fifth of BYTES. The tests sample so finely that this is six standard deviations or more. */
#define PRELUDE                                                                                    \
  "HERE=$BUILD/tests/profile/sites; PATH=$HERE:$PATH; DROP_IN=$BUILD/libsnugmalloc.so\n"           \
  "ask() { python3 -c \"import json; j = json.load(open('$1')); print($2)\"; }\n"                  \
  "first() {\n"                                                                                    \
  "  site=\"j.get('profile', j)['$2']['sites'][0]\"\n"                                             \
  "  ask $1 \"$site['stack'][0]['function'], abs($site['bytes'] / $3 - 1) < 0.2\"\n"               \
  "}\n"

#define assert_script(script, out, err) assert_shell(PRELUDE script, 0, out, err)

#endif
