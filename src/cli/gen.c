/* snug gen: makes a synthetic trace from a seed. */
#include "command.h"
#include "options/lab.h"
#include "options/output.h"
#include "options/value.h"

#include "io/message.h"
#include "trace/generate.h"
#include "trace/write.h"

static uint64_t op_count = 20000;

static gboolean parse_ops(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return option_number(option, value, 2, TRACE_MAX_OPS, &op_count, error);
}

static const GOptionEntry options[] = {
    {"ops", 0, 0, G_OPTION_ARG_CALLBACK, parse_ops, "The trace's length (default: 20000)", "N"},
    G_OPTION_ENTRY_NULL,
};

static int fail_on_workload(const char *name) {
  g_autoptr(GString) known = g_string_new(NULL);
  for (const trace_workload *each = trace_workloads; each->name; each++)
    g_string_append_printf(known, "%s%s", known->len ? ", " : "", each->name);
  return fail_usage("unknown workload '%s'; choose from %s", name, known->str);
}

static int run(char **operands) {
  const trace_workload *workload = trace_workload_named(operands[0]);
  if (!workload)
    return fail_on_workload(operands[0]);
  g_autoptr(output) file = output_open(output_path, output_flags());
  if (!file)
    return STATUS_USAGE;
  g_autoptr(trace) made = trace_generate(workload, (uint32_t)seed_option, op_count);
  g_autofree char *recipe = g_strdup_printf("snug gen %s --seed %u --ops %zu", workload->name,
                                            (unsigned)seed_option, made->op_count);
  if (lab_options.rules)
    trace_write_for_driver(made, lab_options.rules, file->stream);
  else
    trace_write(made, recipe, file->stream);
  return output_commit(file) ? STATUS_OK : STATUS_USAGE;
}

const command gen_command = {
    .name = "gen",
    .operands = "WORKLOAD",
    .summary = "Make a synthetic trace from a seed",
    .details = "Workloads:\n"
               "  random       sizes up to 8 KiB, freed in random order\n"
               "  alternating  small and large in turn, then blocks too large for the holes\n"
               "  coalescing   neighbours freed, then asked for as one block\n"
               "  realloc      buffers that grow among small, short-lived blocks\n"
               "  phases       power-law sizes, in phases that each leave survivors\n\n"
               "Without -o, the trace goes to standard output. With --rules, it is written for\n"
               "that stock driver.\n\n"
               "Examples:\n"
               "  snug gen phases --seed 7 --ops 1000000 -o phases.rep.gz\n"
               "  snug gen realloc --rules classic -o realloc.rep\n"
               "  snug gen random | snug score -\n",
    .options = {seed_options, options, rules_options, output_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
