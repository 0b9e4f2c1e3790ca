/* snug run: becomes a program, with the drop-in as its malloc. */
#include "command.h"

#include "io/message.h"
#include "profile/preload.h"

#include <errno.h>
#include <unistd.h>

static int run(char **operands) {
  g_autofree char *program = preload_find_program(operands[0], "replace the malloc of");
  g_autofree char *library = program ? preload_find_drop_in(program) : NULL;
  g_auto(GStrv) environment = library ? preload_environment(library) : NULL;
  if (!environment)
    return STATUS_USAGE;
  execvpe(program, operands, environment);
  return fail("cannot run %s: %s", program, g_strerror(errno));
}

const command run_command = {
    .name = "run",
    .operands = "-- CMD [ARG]...",
    .summary = "Run a program, and all that it starts, on the drop-in malloc",
    .details = "The program takes snug's place, so its input, output, signals and exit status are\n"
               "its own. It must be dynamically linked; link a static one with libsnugmalloc.a.\n\n"
               "Examples:\n"
               "  snug run -- sort --parallel=2 big.txt\n"
               "  PYTHONMALLOC=malloc snug run -- python3 app.py\n",
    .min_operands = 1,
    .takes_program = true,
    .run = run,
};
