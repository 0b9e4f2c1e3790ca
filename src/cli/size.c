/* snug size: the smallest fixed buffer in which a trace completes. */
#include "command.h"
#include "options/output.h"
#include "options/strategy.h"
#include "options/target.h"

#include "io/json.h"
#include "io/message.h"
#include "io/text.h"
#include "trace/fixed_heap.h"
#include "trace/load.h"
#include "trace/reserve.h"

#include <inttypes.h>

static heap_target target;

static void print_heading(const trace *source) {
  text_print_padded(stdout, source->path, 0);
  printf(": %zu ops, peak payload %" PRIu64 " bytes, %zu-byte alignment\n", source->op_count,
         source->peak_bytes, target.alignment);
  if (target.build->is_small || target.pointer_size != 8)
    printf("target: the %s build, %d-bit tags, %u-byte pointers\n",
           target.build->is_small ? "small" : "full", target.build->tag_bits, target.pointer_size);
  g_autofree char *settings = strategies_settings_text();
  if (settings)
    printf("settings: %s\n", settings);
  putchar('\n');
  printf("%s%-16s %12s %9s %15s %12s%s\n", style(stdout, STYLE_BOLD), "strategy", "smallest",
         "overhead", "fails again at", "suggested", style(stdout, STYLE_PLAIN));
}

static void print_bytes(int width, uint64_t bytes) {
  if (bytes)
    printf(" %*" PRIu64, width, bytes);
  else
    printf(" %*s", width, "-");
}

static void print_row(const trace *source, const char *name, sizing found) {
  progress_end();
  printf("%-16s", name);
  print_bytes(12, found.smallest);
  if (found.smallest && source->peak_bytes)
    printf(" %8.1f%%", 100 * ((double)found.smallest / (double)source->peak_bytes - 1));
  else
    print_bytes(9, 0);
  print_bytes(15, found.last_failure);
  print_bytes(12, found.suggested);
  putchar('\n');
}

static void print_advice(bool all_exact) {
  printf("\nSizes are in bytes, and the trace was replayed in each.%s\n"
         "A larger buffer can fail where a smaller one works, so use the suggested size:\n"
         "it is 10%% or more above every size that was seen to fail.\n",
         all_exact ? "" : " Smaller ones were sampled.");
  if (!target.build->is_small)
    puts("A 32-bit build with -Os is a small one; --small gives its sizes.");
}

static json_t *bytes_json(uint64_t bytes) {
  return bytes ? json_integer((json_int_t)bytes) : json_null();
}

static json_t *row_json(const char *name, sizing found) {
  return json_pack("{ss so sb so so}", "strategy", name, "smallest", bytes_json(found.smallest),
                   "exact", found.is_exact, "fails_again_at", bytes_json(found.last_failure),
                   "suggested", bytes_json(found.suggested));
}

static int size_all(const trace *source, const GArray *choices) {
  json_auto_t *rows = json_array();
  g_autoptr(GString) left_out = g_string_new(NULL);
  bool all_found = true, all_exact = true;
  if (!json_option)
    print_heading(source);
  for (unsigned i = 0; i < choices->len; i++) {
    /* Unless the user gave an order, the default comes first and the slow lists last. */
    unsigned place = strategies_named() ? i : choices->len - 1 - i;
    const strategy_choice *choice = &g_array_index(choices, strategy_choice, place);
    if (!strategies_named() && fixed_heap_is_slow(source, choice)) {
      g_string_append_printf(left_out, "%s%s", left_out->len ? ", " : "", choice->name);
      continue;
    }
    progress("sizing %s", choice->name);
    sizing found = fixed_heap_size(source, choice, &target);
    all_found &= found.smallest != 0;
    all_exact &= found.is_exact;
    json_array_append_new(rows, row_json(choice->name, found));
    if (!json_option)
      print_row(source, choice->name, found);
  }
  if (json_option)
    json_print(stdout, JSON_ROUNDED,
               json_pack("{so sI sI sb si si sO}", "trace", json_text(source->path), "peak_bytes",
                         (json_int_t)source->peak_bytes, "alignment", (json_int_t)target.alignment,
                         "small", target.build->is_small, "tag_bits", target.build->tag_bits,
                         "pointer_size", target.pointer_size, "results", rows));
  else
    print_advice(all_exact);
  if (left_out->len)
    note("left out %s, which can take minutes on so long a trace; --strategy all includes them",
         left_out->str);
  return all_found ? STATUS_OK : STATUS_FAULT;
}

static int run(char **operands) {
  g_autoptr(GArray) choices = target_chosen(&target) ? strategies_chosen("all") : NULL;
  g_autoptr(trace) source = choices ? traces_load_one(operands[0]) : NULL;
  if (!source || !reserve_heap(source, target.alignment, 0))
    return STATUS_USAGE;
  target_check_trace(&target, source);
  return size_all(source, choices);
}

const command size_command = {
    .name = "size",
    .operands = "TRACE",
    .summary = "Find the smallest buffer in which a trace completes",
    .details =
        "Without --strategy, tries them all, except that a long trace with many live blocks\n"
        "leaves out the implicit, explicit and segregated lists, which are slow on it.\n"
        "For firmware, give the options that it is built with, and a trace that the device\n"
        "or a 32-bit build of the program made.\n\n"
        "Examples:\n"
        "  snug size --small firmware.rep.gz\n"
        "  snug size --tag-bits 16 --alignment 4 firmware.rep.gz\n"
        "  snug size --strategy snug,tree --json firmware.rep.gz\n",
    .options = {target_options, strategy_options, json_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
