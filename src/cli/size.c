/* snug size: the smallest fixed buffer in which a trace completes. */
#include "command.h"
#include "heap_limit.h"
#include "json_output.h"
#include "message.h"
#include "option.h"
#include "strategies.h"
#include "text.h"
#include "traces.h"

#include "lab/memlib.h"
#include "trace/fault.h"
#include "trace/region_allocator.h"
#include "trace/sizing.h"

#include <inttypes.h>
#include <stdalign.h>

enum {
  /* The probes on each side of the answer share this much work, counted in blocks visited: more
   * finds rarer surprises, and takes longer. */
  PROBE_WORK = 200000000,
  /* The work of a call that walks no list. */
  CALL_WORK = 50,
  MIN_PROBES = 12,
  MAX_PROBES = 2048,
  /* A list that is too slow for MIN_PROBES gets fewer, and sizes this fraction of the peak apart.
   */
  COARSE_PROBES = 2,
  COARSE_FRACTION = 128,
};

static uint64_t alignment = alignof(max_align_t);

static gboolean parse_alignment(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return (g_ascii_string_to_unsigned(value, 10, 8, SNUG_HEAP_MAX_ALIGNMENT, &alignment, NULL) &&
          __builtin_popcountll(alignment) == 1) ||
         option_refuse(error, option, "a power of two from 8 to 4096", value);
}

static const GOptionEntry options[] = {
    {"alignment", 0, 0, G_OPTION_ARG_CALLBACK, parse_alignment,
     "Of every block (default: 16, as for max_align_t)", "BYTES"},
    G_OPTION_ENTRY_NULL,
};

/* A heap in the first `size` bytes of memlib. */
typedef struct fixed_heap {
  const trace *source;
  snug_heap_config config;
  allocator subject;
  uint64_t size;
  void **blocks;
} fixed_heap;

static void *start_fixed(const void *settings) {
  const fixed_heap *self = settings;
  return snug_heap_init(mem_sbrk((intptr_t)self->size), self->size, &self->config);
}

static bool completes(void *context, uint64_t size) {
  fixed_heap *self = context;
  self->size = size;
  mem_reset_brk();
  void *heap = start_fixed(self);
  memset(self->blocks, 0, self->source->slot_count * sizeof *self->blocks);
  for (size_t i = 0; heap && i < self->source->op_count; i++) {
    trace_op op = self->source->ops[i];
    void **slot = &self->blocks[op.slot];
    *slot = allocator_call(&self->subject, heap, op, slot);
    if (!*slot && op.slot && op.kind != TRACE_FREE && (op.size || op.kind != TRACE_REALLOC))
      return false;
  }
  return heap != NULL;
}

/* Replays at `size` with every check. */
static bool verify(fixed_heap *self, uint64_t size, const char *name) {
  self->size = size;
  replay_fault fault = replay_verify(self->source, &self->subject, alignment);
  if (fault.kind == REPLAY_OK)
    return true;
  g_autofree char *text = fault_text(self->source, &fault);
  note("%s failed in %" PRIu64 " bytes: %s", name, size, text);
  return false;
}

static sizing_problem plan_search(fixed_heap *heap, bool is_linear) {
  const trace *source = heap->source;
  size_t call_work = is_linear ? source->slot_count : MIN(source->slot_count, CALL_WORK);
  size_t probes = PROBE_WORK / source->op_count / call_work;
  bool is_coarse = is_linear && probes < MIN_PROBES;
  return (sizing_problem){
      .completes = completes,
      .context = heap,
      .too_small = source->peak_bytes,
      .limit = memlib_limit(),
      .step = alignment * (is_coarse ? 1 + source->peak_bytes / COARSE_FRACTION / alignment : 1),
      .probes = is_coarse ? COARSE_PROBES : (unsigned)CLAMP(probes, MIN_PROBES, MAX_PROBES),
  };
}

static sizing find_size(const trace *source, const strategy_choice *choice) {
  g_autofree void **blocks = g_new(void *, source->slot_count);
  fixed_heap heap = {.source = source, .config = choice->config, .blocks = blocks};
  heap.config.alignment = alignment;
  heap.subject = region_allocator(&heap.config);
  heap.config.grow = NULL;
  heap.subject.start = start_fixed;
  heap.subject.settings = &heap;

  sizing_problem problem = plan_search(&heap, choice->is_linear);
  sizing found = sizing_search(&problem);
  found.is_exact &= problem.step == alignment;
  if (!found.smallest)
    note("%s does not complete in %zu bytes", choice->name, memlib_limit());
  return found.smallest && verify(&heap, found.smallest, choice->name) ? found : (sizing){0};
}

static void print_heading(const trace *source) {
  text_print_padded(stdout, source->path, 0);
  printf(": %zu ops, peak payload %" PRIu64 " bytes, %" PRIu64 "-byte alignment\n",
         source->op_count, source->peak_bytes, alignment);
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
         "it is 10%% or more above every size that was seen to fail.\n"
         "A 32-bit build with -Os has no slabs; --no-slabs gives its sizes.\n",
         all_exact ? "" : " Smaller ones were sampled.");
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
  bool all_found = true, all_exact = true;
  if (!json_option)
    print_heading(source);
  for (unsigned i = 0; i < choices->len; i++) {
    /* Unless the user gave an order, the default comes first and the slow lists last. */
    unsigned place = strategies_named() ? i : choices->len - 1 - i;
    const strategy_choice *choice = &g_array_index(choices, strategy_choice, place);
    progress("sizing %s", choice->name);
    sizing found = find_size(source, choice);
    all_found &= found.smallest != 0;
    all_exact &= found.is_exact;
    json_array_append_new(rows, row_json(choice->name, found));
    if (!json_option)
      print_row(source, choice->name, found);
  }
  if (json_option)
    json_print(stdout, JSON_ROUNDED,
               json_pack("{so sI sI sO}", "trace", json_text(source->path), "peak_bytes",
                         (json_int_t)source->peak_bytes, "alignment", (json_int_t)alignment,
                         "results", rows));
  else
    print_advice(all_exact);
  return all_found ? STATUS_OK : STATUS_FAULT;
}

static int run(char **operands) {
  g_autoptr(GArray) choices = strategies_chosen("all");
  g_autoptr(trace) source = choices ? traces_load_one(operands[0]) : NULL;
  if (!source || !heap_limit_open(source, trace_ample_heap(source, alignment)))
    return STATUS_USAGE;
  return size_all(source, choices);
}

const command size_command = {
    .name = "size",
    .operands = "TRACE",
    .summary = "Find the smallest buffer in which a trace completes",
    .details = "Without --strategy, tries them all. The implicit and explicit lists are slow on\n"
               "traces with many live blocks. For a 32-bit build with -Os, add --no-slabs.\n\n"
               "Examples:\n"
               "  snug size --alignment 8 firmware.rep.gz\n"
               "  snug size --strategy snug,tree --json firmware.rep.gz\n",
    .options = {options, strategy_options, json_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
