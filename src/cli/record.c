/* snug record: runs a program under the recorder. */
#include "command.h"
#include "options/output.h"
#include "options/sites.h"

#include "io/message.h"
#include "profile/preload.h"
#include "profile/recorder/spool.h"
#include "profile/recording.h"
#include "profile/supervise.h"

static gboolean omits_callers;

static const GOptionEntry record_options[] = {
    {"no-callers", 0, 0, G_OPTION_ARG_NONE, &omits_callers,
     "Leave out the call stacks, for less time and a smaller file", NULL},
    G_OPTION_ENTRY_NULL,
};

static bool advance(void *traces, pid_t process) {
  return recording_advance(traces, process);
}

static int run(char **operands) {
  if (!output_path || g_str_equal(output_path, "-"))
    return fail_usage("name the trace's file with -o; standard output is the program's");
  g_autofree char *program = preload_find_recordable(operands[0]);
  g_auto(GStrv) environment = program ? preload_recorder_environment(program) : NULL;
  g_autoptr(recording) traces =
      environment ? recording_new(output_path, output_flags(), &wrappers_option) : NULL;
  if (!traces)
    return STATUS_USAGE;
  environment = g_environ_setenv(environment, SPOOL_VARIABLE, recording_folder(traces), TRUE);
  environment =
      g_environ_setenv(environment, SPOOL_CALLERS_VARIABLE, omits_callers ? "0" : "1", TRUE);
  ending ended = supervise(program, operands, environment, advance, traces);
  return ended.process && recording_finish(traces, ended.process, operands[0]) ? ended.status
                                                                               : STATUS_USAGE;
}

const command record_command = {
    .name = "record",
    .operands = "-o FILE -- CMD [ARG]...",
    .summary = "Record a program's allocation calls as a trace",
    .details =
        "The program must be dynamically linked. Each process that it starts gets a trace of\n"
        "its own beside FILE. A FILE that ends in .gz is compressed. While the program runs,\n"
        "a call takes 16 to 48 bytes in $TMPDIR. The exit status is the program's.\n\n"
        "Examples:\n"
        "  snug record -o sort.rep.gz -- sort big.txt\n"
        "  PYTHONMALLOC=malloc snug record -o app.rep.gz -- python3 app.py\n",
    .options = {output_options, record_options, wrapper_options},
    .min_operands = 1,
    .takes_program = true,
    .run = run,
};
