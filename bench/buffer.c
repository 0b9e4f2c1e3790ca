/* Usage: bench_buffer TRACE...
 *
 * What a fixed buffer needs beyond the payload, for the region heap and, if it is linked in, TLSF;
 * both at 8-byte alignment. Each trace is cut where its live payload would pass a budget, and then
 * the smallest buffer in which it completes is searched for. Prints the median over the traces. */
#include "tlsf_adapter.h"

#include "trace/memlib.h"
#include "trace/read.h"
#include "trace/region_allocator.h"
#include "trace/replay.h"
#include "trace/sizing.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  LEAST_BUDGET = 4 << 10,
  MOST_BUDGET = 1 << 20,
  MOST_OPS = 30000, /* more: a longer life for the heap, and a slower search */
  PROBES = 8
};

struct attempt {
  const trace *source;
  const allocator *subject;
};

static void *start_fixed(const void *config) {
  return snug_heap_init(mem_sbrk((intptr_t)memlib_limit()), memlib_limit(), config);
}

static bool completes(void *context, uint64_t size) {
  const struct attempt *attempt = context;
  if (memlib_open(size) != 0)
    err(EXIT_FAILURE, "cannot make a heap");
  return replay_verify(attempt->source, attempt->subject, TLSF_ALIGNMENT).kind == REPLAY_OK;
}

/* In percent of the peak payload. */
static double overhead(const trace *source, const allocator *subject, size_t control_bytes) {
  struct attempt attempt = {source, subject};
  sizing_problem problem = {.completes = completes,
                            .context = &attempt,
                            .too_small = source->peak_bytes + control_bytes,
                            .limit = 64 * source->peak_bytes,
                            .step = TLSF_ALIGNMENT,
                            .probes = PROBES};
  uint64_t smallest = sizing_search(&problem).smallest;
  if (!smallest)
    errx(EXIT_FAILURE, "%s completes in no buffer", source->path);
  return 100 * ((double)smallest / (double)source->peak_bytes - 1);
}

static trace cut(const trace *source, uint64_t budget) {
  uint32_t *sizes = g_new0(uint32_t, source->slot_count);
  trace start = *source;
  start.peak_bytes = start.op_count = 0;
  for (uint64_t live = 0; start.op_count < MIN(source->op_count, MOST_OPS); start.op_count++) {
    trace_op op = source->ops[start.op_count];
    if (op.kind == TRACE_WRITE)
      continue;
    live = live - sizes[op.slot] + op.size;
    sizes[op.slot] = op.size;
    if (live > budget)
      break;
    start.peak_bytes = MAX(start.peak_bytes, live);
  }
  g_free(sizes);
  return start;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  printf("  %6.1f%%", (values[(count - 1) / 2] + values[count / 2]) / 2);
}

enum { SNUG, NO_SLABS, TLSF, TLSF_BLOCKS, COLUMNS };

static void print_row(const GPtrArray *traces, uint64_t budget) {
  snug_heap_config config = {.alignment = TLSF_ALIGNMENT};
  allocator snug = region_allocator(&config);
  snug.start = start_fixed;
  config.grow = NULL;

  double *column[COLUMNS];
  for (size_t i = 0; i < COLUMNS; i++)
    column[i] = g_new(double, traces->len);
  size_t count = 0;
  for (size_t i = 0; i < traces->len; i++) {
    trace start = cut(traces->pdata[i], budget);
    if (start.peak_bytes < budget / 2)
      continue;
    config.settings = 0;
    column[SNUG][count] = overhead(&start, &snug, 0);
    config.settings = SNUG_NO_SLABS;
    column[NO_SLABS][count] = overhead(&start, &snug, 0);
    if (tlsf_size) {
      column[TLSF][count] = overhead(&start, &tlsf, tlsf_size());
      column[TLSF_BLOCKS][count] =
          column[TLSF][count] - 100 * (double)tlsf_size() / (double)start.peak_bytes;
    }
    count++;
  }
  printf("%4u KiB  %6zu", (unsigned)(budget >> 10), count);
  for (size_t i = 0; i < COLUMNS; i++) {
    if (count && (i < TLSF || tlsf_size))
      print_median(column[i], count);
    g_free(column[i]);
  }
  putchar('\n');
}

int main(int argc, char **argv) {
  g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
  for (int i = 1; i < argc; i++) {
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(traces, trace_read(argv[i], &error));
    if (error)
      errx(EXIT_FAILURE, "%s", error->message);
  }
  if (!traces->len)
    errx(EXIT_FAILURE, "expected some traces");
  printf("  budget  traces     snug no slabs%s\n",
         tlsf_size ? "     TLSF  without its control block" : "");
  for (uint64_t budget = LEAST_BUDGET; budget <= MOST_BUDGET; budget *= 4)
    print_row(traces, budget);
  return EXIT_SUCCESS;
}
