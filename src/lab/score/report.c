#include "report.h"

#include "io/json.h"
#include "io/message.h"
#include "io/text.h"

#include <inttypes.h>
#include <string.h>

/* A median this far above the best time draws a warning: less would warn on a quiet machine. */
#define NOISY_SPREAD 0.25

static double spread(timing seconds) {
  return seconds.best > 0 ? seconds.median / seconds.best - 1 : 0;
}

static void print_rules(const scorecard *card) {
  printf("%s rules (%s): %zu-byte alignment", card->rules->name, card->rules_reason,
         card->rules->alignment);
  if (card->rules->by_reference)
    printf(", reference %.0f Kops/s", card->reference_kops);
  if (card->settings)
    printf("\nsettings: %s", card->settings);
  puts("\n");
}

/* The length of the folder that starts every trace's path. */
static size_t shared_folder(const scorecard *card) {
  const char *first = card->results[0].source->path;
  size_t shared = strlen(first);
  for (size_t i = 0; i < card->count; i++)
    while (shared &&
           (first[shared - 1] != '/' || strncmp(first, card->results[i].source->path, shared) != 0))
      shared--;
  return shared;
}

static void print_result(const trace_result *result, bool shows_weight) {
  static const char *const weights[] = {[TRACE_UNSCORED] = "  unscored",
                                        [TRACE_SCORED] = "",
                                        [TRACE_UTILIZATION_ONLY] = "  util only",
                                        [TRACE_THROUGHPUT_ONLY] = "  speed only"};
  const trace *source = result->source;
  printf(" %9zu %11" PRIu64, source->op_count, source->peak_bytes);
  if (result->fault) {
    printf(" %s%11s%s\n", style(stdout, STYLE_RED), "FAILED", style(stdout, STYLE_PLAIN));
    return;
  }
  printf(" %11" PRIu64 " %6.1f%% %8.0f", result->heap_bytes, 100 * result_utilization(result),
         result_kops(result));
  if (spread(result->seconds) > 0)
    printf(" %5.0f%%", 100 * spread(result->seconds));
  else
    printf(" %6s", "-"); /* there was time for only one run */
  puts(shows_weight ? weights[source->weight] : "");
}

static void print_points(const scorecard *card, points earned) {
  if (earned.failures)
    printf("\n%sFailed %zu of %zu traces: 0/100%s\n", style(stdout, STYLE_RED), earned.failures,
           card->count, style(stdout, STYLE_PLAIN));
  else
    printf("\n%sPerf index = %.0f (util) + %.0f (thru) = %.0f/100%s\n", style(stdout, STYLE_BOLD),
           earned.for_utilization, earned.for_throughput, earned.total, style(stdout, STYLE_PLAIN));
}

void report_table(const scorecard *card) {
  size_t shared = shared_folder(card);
  int width = (int)strlen("overall");
  for (size_t i = 0; i < card->count; i++)
    width = MAX(width, text_width(card->results[i].source->path + shared));

  progress_end();
  text_print_padded(stdout, card->allocator, 0);
  printf(" under the ");
  print_rules(card);
  printf("%s%-*s %9s %11s %11s %7s %8s %6s%s\n", style(stdout, STYLE_BOLD), width, "trace", "ops",
         "peak bytes", "heap bytes", "util", "Kops/s", "noise", style(stdout, STYLE_PLAIN));
  for (size_t i = 0; i < card->count; i++) {
    text_print_padded(stdout, card->results[i].source->path + shared, width);
    print_result(&card->results[i], card->rules->weighted);
  }
  points earned = scorecard_points(card);
  if (!earned.failures)
    printf("%-*s %33s %6.1f%% %8.0f\n", width, "overall", "", 100 * earned.utilization,
           earned.kops);
  print_points(card, earned);
}

static void print_summary_row(const scorecard *card) {
  points earned = scorecard_points(card);
  if (earned.failures)
    printf(" %sfailed %zu of %zu traces%s\n", style(stdout, STYLE_RED), earned.failures,
           card->count, style(stdout, STYLE_PLAIN));
  else
    printf(" %6.1f%% %8.0f %9.1f %9.1f %7.1f\n", 100 * earned.utilization, earned.kops,
           earned.for_utilization, earned.for_throughput, earned.total);
}

void report_summary(const GPtrArray *cards) {
  const scorecard *const *all = (const scorecard *const *)cards->pdata;
  int width = (int)strlen("strategy");
  const scorecard *heading = all[0]; /* one with settings, if any has them */
  for (unsigned i = 0; i < cards->len; i++) {
    width = MAX(width, (int)strlen(all[i]->allocator));
    if (all[i]->settings)
      heading = all[i];
  }

  progress_end();
  printf("%zu %s under the ", all[0]->count, all[0]->count == 1 ? "trace" : "traces");
  print_rules(heading);
  printf("%s%-*s %7s %8s %9s %9s %7s%s\n", style(stdout, STYLE_BOLD), width, "strategy", "util",
         "Kops/s", "util pts", "thru pts", "points", style(stdout, STYLE_PLAIN));
  for (unsigned i = 0; i < cards->len; i++) {
    text_print_padded(stdout, all[i]->allocator, width);
    print_summary_row(all[i]);
  }
}

void report_notes(const GPtrArray *cards) {
  size_t results = 0, noisy = 0;
  for (unsigned i = 0; i < cards->len; i++) {
    const scorecard *card = cards->pdata[i];
    for (const trace_result *each = card->results; each < card->results + card->count; each++) {
      if (each->fault)
        note("%s failed: %s", card->allocator, each->fault);
      else if (each->source->rules && each->heap_bytes > card->rules->heap_limit)
        note("%s: %s took a heap of %" PRIu64 " bytes; the %s driver would fail it at %zu",
             each->source->path, card->allocator, each->heap_bytes, card->rules->name,
             card->rules->heap_limit);
      noisy += spread(each->seconds) > NOISY_SPREAD;
      results++;
    }
  }
  if (scorecard_points(cards->pdata[0]).ignores_weights)
    note("by their weights, no trace counts for one part of the score, so all were counted for it");
  if (2 * noisy > results)
    note("the machine is noisy: most timings vary by over %.0f%%", 100 * NOISY_SPREAD);
}

static json_t *result_json(const trace_result *result) {
  const trace *source = result->source;
  json_t *object = json_pack("{so si sI sI sb so}", "trace", json_text(source->path), "weight",
                             (int)source->weight, "ops", (json_int_t)source->op_count, "peak_bytes",
                             (json_int_t)source->peak_bytes, "passed", !result->fault, "fault",
                             json_text(result->fault));
  if (!result->fault)
    json_object_update_new(object, json_pack("{sI sf sf sf sf}", "heap_bytes",
                                             (json_int_t)result->heap_bytes, "utilization",
                                             result_utilization(result), "kops",
                                             result_kops(result), "seconds", result->seconds.best,
                                             "median_seconds", result->seconds.median));
  return object;
}

json_t *report_json(const scorecard *card) {
  json_t *traces = json_array();
  for (size_t i = 0; i < card->count; i++)
    json_array_append_new(traces, result_json(&card->results[i]));
  points earned = scorecard_points(card);
  return json_pack("{so ss? ss so? sb sf sf s{sf sf sf} so}", "allocator",
                   json_text(card->allocator), "settings", card->settings, "rules",
                   card->rules->name, "reference_kops",
                   card->rules->by_reference ? json_real(card->reference_kops) : NULL, "passed",
                   !earned.failures, "utilization", earned.utilization, "kops", earned.kops,
                   "points", "utilization", earned.for_utilization, "throughput",
                   earned.for_throughput, "total", earned.total, "traces", traces);
}
