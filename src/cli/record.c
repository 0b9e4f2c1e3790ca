/* snug record: runs a program under the recorder. */
#include "command.h"
#include "options/output.h"

#include "io/message.h"
#include "profile/preload.h"
#include "profile/recorder/spool.h"
#include "profile/recording.h"
#include "profile/supervise.h"

static bool advance(void *traces, pid_t process) {
  return recording_advance(traces, process);
}

static int run(char **operands) {
  if (!output_path || g_str_equal(output_path, "-"))
    return fail_usage("name the trace's file with -o; standard output is the program's");
  g_autofree char *program = preload_find_recordable(operands[0]);
  g_auto(GStrv) environment = program ? preload_recorder_environment(program) : NULL;
  g_autoptr(recording) traces = environment ? recording_new(output_path, output_flags()) : NULL;
  if (!traces)
    return STATUS_USAGE;
  environment = g_environ_setenv(environment, SPOOL_VARIABLE, recording_folder(traces), TRUE);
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
        "each call takes 16 bytes in $TMPDIR. The exit status is the program's.\n\n"
        "Examples:\n"
        "  snug record -o sort.rep.gz -- sort big.txt\n"
        "  PYTHONMALLOC=malloc snug record -o app.rep.gz -- python3 app.py\n",
    .options = {output_options},
    .min_operands = 1,
    .takes_program = true,
    .run = run,
};
