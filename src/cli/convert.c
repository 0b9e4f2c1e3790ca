/* snug convert: rewrites a trace for a stock driver. */
#include "command.h"
#include "options/lab.h"
#include "options/output.h"

#include "io/message.h"
#include "trace/load.h"
#include "trace/write.h"

static bool allocates(const trace *source) {
  return source->slot_count > 1;
}

static void note_losses(const trace *source, const lab_rules *rules, size_t changed) {
  if (changed)
    note("changed or dropped %zu of %zu operations that a stock driver cannot replay", changed,
         source->op_count);
  if (source->peak_bytes > rules->heap_limit)
    note("the peak of %" G_GUINT64_FORMAT " bytes is over the %s driver's heap of %zu; raise the "
         "limit in its config.h",
         source->peak_bytes, rules->name, rules->heap_limit);
}

static int run(char **operands) {
  if (!lab_options.rules)
    return fail_usage("say which driver to write for: --rules classic, 2012 or modern");
  g_autoptr(output) file = output_open(output_path, output_flags() | OUTPUT_MAY_BE_INPUT);
  g_autoptr(trace) source = file ? traces_load_one(operands[0]) : NULL;
  if (!source)
    return STATUS_USAGE;
  if (!allocates(source))
    return fail("%s allocates nothing, and no stock driver reads such a trace", source->path);
  size_t changed = trace_write_for_driver(source, lab_options.rules, file->stream);
  if (!output_commit(file))
    return STATUS_USAGE;
  note_losses(source, lab_options.rules, changed);
  return STATUS_OK;
}

const command convert_command = {
    .name = "convert",
    .operands = "TRACE",
    .summary = "Rewrite a trace so that a stock lab driver reads it",
    .details = "Without -o, the trace goes to standard output.\n\n"
               "Examples:\n"
               "  snug convert --rules classic -o app.rep app.rep.gz\n"
               "  snug convert --rules modern binary-bal.rep | head\n",
    .options = {rules_options, output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
