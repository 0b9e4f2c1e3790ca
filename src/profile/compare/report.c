#include "report.h"

#include "comparison.h"
#include "sample.h"

#include "io/json.h"
#include "io/message.h"
#include "io/text.h"

#include <string.h>
#include <sys/wait.h>

/* A spread of wall time above this draws a warning: less would warn on a quiet machine. */
#define NOISY_SPREAD 0.05
/* In a shorter run, loading the program and the library outweighs what the allocator does. */
#define SHORT_RUN_SECONDS 0.02
#define NOISE_MARK "~"

static const struct {
  const char *title, *key;
} metrics[METRIC_COUNT] = {
    [WALL_SECONDS] = {"wall time", "wall_seconds"},
    [CPU_SECONDS] = {"CPU time", "cpu_seconds"},
    [PEAK_RSS_BYTES] = {"peak RSS", "peak_rss_bytes"},
};

static const candidate *entry(const GPtrArray *candidates, unsigned index) {
  return candidates->pdata[index];
}

/* A column's unit follows the baseline's figure, so that its rows line up. */
static void print_cell(FILE *stream, const candidate *self, const candidate *baseline, metric which,
                       const char *separator) {
  double figure = candidate_median(self, which);
  if (which == PEAK_RSS_BYTES)
    fprintf(stream, "%7.1f MiB", figure / (1 << 20));
  else if (candidate_median(baseline, which) < 1)
    fprintf(stream, "%8.1f ms", figure * 1000);
  else
    fprintf(stream, "%9.2f s", figure);
  fprintf(stream, " ±%2.0f%%%s%s%.2f", 100 * sample_spread(self->samples[which]), separator,
          self != baseline && candidates_are_within_noise(self, baseline, which) ? NOISE_MARK : " ",
          candidate_ratio(self, baseline, which));
}

/* As "Fastest: snug, within the noise of mimalloc." An allocator at fault cannot win. */
static char *verdict(const GPtrArray *candidates, const char *title, metric which) {
  const candidate *baseline = entry(candidates, 0), *best = baseline;
  for (unsigned i = 1; i < candidates->len; i++)
    if (!candidate_fault(entry(candidates, i), baseline) &&
        candidate_median(entry(candidates, i), which) < candidate_median(best, which))
      best = entry(candidates, i);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s: %s", title, best->name);
  const char *joint = ", within the noise of";
  for (unsigned i = 0; i < candidates->len; i++) {
    const candidate *each = entry(candidates, i);
    if (each != best && !candidate_fault(each, baseline) &&
        candidates_are_within_noise(each, best, which)) {
      g_string_append_printf(text, "%s %s", joint, each->name);
      joint = ",";
    }
  }
  return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static char *closing_lines(const GPtrArray *candidates) {
  g_autofree char *fastest = verdict(candidates, "Fastest", WALL_SECONDS);
  g_autofree char *leanest = verdict(candidates, "Leanest", PEAK_RSS_BYTES);
  return g_strdup_printf("\nMedians of %u runs, ± their spread, and as ratios to %s; " NOISE_MARK
                         " is within the noise.\n%s\n%s\n",
                         entry(candidates, 0)->samples[WALL_SECONDS]->len,
                         entry(candidates, 0)->name, fastest, leanest);
}

void race_report_table(FILE *stream, const GPtrArray *candidates) {
  int width = (int)strlen("allocator");
  for (unsigned i = 0; i < candidates->len; i++)
    width = MAX(width, text_width(entry(candidates, i)->name));
  fprintf(stream, "%s%-*s", style(stream, STYLE_BOLD), width, "allocator");
  for (metric which = 0; which < METRIC_COUNT; which++)
    fprintf(stream, " %11s %10s", metrics[which].title, "ratio");
  fprintf(stream, "%s\n", style(stream, STYLE_PLAIN));

  for (unsigned i = 0; i < candidates->len; i++) {
    const candidate *each = entry(candidates, i), *baseline = entry(candidates, 0);
    text_print_padded(stream, each->name, width);
    for (metric which = 0; which < METRIC_COUNT; which++) {
      fputc(' ', stream);
      print_cell(stream, each, baseline, which, " ");
    }
    if (candidate_fault(each, baseline))
      fprintf(stream, "  %s%s%s", style(stream, STYLE_RED), candidate_fault(each, baseline),
              style(stream, STYLE_PLAIN));
    fputc('\n', stream);
  }
  g_autofree char *closing = closing_lines(candidates);
  fputs(closing, stream);
}

/* An allocator's name may come from a file name, and must not be read as markup. */
static void print_escaped(FILE *stream, const char *text) {
  for (; *text; text++)
    fprintf(stream, "%s%c", strchr("\\`*_[]<>|~&$", *text) ? "\\" : "", *text);
}

void race_report_markdown(FILE *stream, const GPtrArray *candidates) {
  fputs("| allocator |", stream);
  for (metric which = 0; which < METRIC_COUNT; which++)
    fprintf(stream, " %s | ratio |", metrics[which].title);
  fputs("\n|---|--:|--:|--:|--:|--:|--:|\n", stream);
  for (unsigned i = 0; i < candidates->len; i++) {
    const candidate *each = entry(candidates, i), *baseline = entry(candidates, 0);
    fputs("| ", stream);
    print_escaped(stream, each->name);
    if (candidate_fault(each, baseline))
      fprintf(stream, " (**%s**)", candidate_fault(each, baseline));
    for (metric which = 0; which < METRIC_COUNT; which++) {
      fputs(" | ", stream);
      print_cell(stream, each, baseline, which, " | ");
    }
    fputs(" |\n", stream);
  }
  g_autofree char *closing = closing_lines(candidates);
  print_escaped(stream, closing);
}

static json_t *metric_json(const candidate *self, const candidate *baseline, metric which) {
  GArray *sample = self->samples[which];
  json_t *runs = json_array();
  for (unsigned i = 0; i < sample->len; i++)
    json_array_append_new(runs, json_real(g_array_index(sample, double, i)));
  return json_pack("{sf sf sf sb so}", "median", candidate_median(self, which), "spread",
                   sample_spread(sample), "ratio", candidate_ratio(self, baseline, which),
                   "within_noise", candidates_are_within_noise(self, baseline, which), "runs",
                   runs);
}

/* As a shell reports it. */
static int exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void race_report_json(FILE *stream, const GPtrArray *candidates, char **arguments) {
  const candidate *baseline = entry(candidates, 0);
  json_t *words = json_array(), *allocators = json_array();
  for (; *arguments; arguments++)
    json_array_append_new(words, json_text(*arguments));
  for (unsigned i = 0; i < candidates->len; i++) {
    const candidate *each = entry(candidates, i);
    json_t *object = json_pack(
        "{ss so si ss?}", "name", each->name, "library", json_text(each->library), "exit_status",
        exit_status(each->wait_status), "fault", candidate_fault(each, baseline));
    for (metric which = 0; which < METRIC_COUNT; which++)
      json_object_set_new(object, metrics[which].key, metric_json(each, baseline, which));
    json_array_append_new(allocators, object);
  }
  json_t *race =
      json_pack("{so sb sb so}", "command", words, "output_compared", !baseline->output_differs,
                "status_compared", !baseline->status_differs, "allocators", allocators);
  json_print(stream, JSON_EXACT, race);
}

static char *describe_ending(int wait_status) {
  return WIFSIGNALED(wait_status)
             ? g_strdup_printf("dies of a signal (%s)", g_strsignal(WTERMSIG(wait_status)))
             : g_strdup_printf("exits with status %d", WEXITSTATUS(wait_status));
}

static void note_fault(const candidate *self, const candidate *baseline) {
  g_autofree char *ending = describe_ending(self->wait_status);
  g_autofree char *library = g_shell_quote(self->library);
  note("under %s the command %s, unlike under %s; to see it, run it with LD_PRELOAD=%s", self->name,
       self->status_differs && !baseline->status_differs ? ending : "prints something else",
       baseline->name, library);
}

static void note_baseline(const candidate *baseline) {
  g_autofree char *ending = describe_ending(baseline->wait_status);
  if (baseline->status_differs)
    note("the exit status varies even under %s, so it was not compared", baseline->name);
  else if (baseline->wait_status)
    note("the command %s even under %s", ending, baseline->name);
  if (baseline->output_differs)
    note("the output varies even under %s, so it was not compared", baseline->name);
  if (candidate_median(baseline, WALL_SECONDS) < SHORT_RUN_SECONDS)
    note("the command is so short that these figures mostly show the cost of starting");
}

bool race_report_notes(const GPtrArray *candidates) {
  const candidate *baseline = entry(candidates, 0);
  note_baseline(baseline);
  unsigned noisy = 0, faults = 0;
  for (unsigned i = 0; i < candidates->len; i++) {
    const candidate *each = entry(candidates, i);
    noisy += sample_spread(each->samples[WALL_SECONDS]) > NOISY_SPREAD;
    if (candidate_fault(each, baseline)) {
      note_fault(each, baseline);
      faults++;
    }
  }
  if (2 * noisy > candidates->len)
    note("most times vary by over %.0f%%; close other programs, or raise --runs",
         100 * NOISY_SPREAD);
  return faults > 0;
}
