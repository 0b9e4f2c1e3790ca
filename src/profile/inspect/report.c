#include "report.h"

#include "figures.h"
#include "verdict.h"

#include "io/message.h"
#include "io/text.h"
#include "profile/sites/export.h"
#include "profile/sites/summary.h"

/* The table leaves out a size that has less than this share of the bytes, or of their growth. */
enum { LEAST_SHARE = 100 };

static double seconds_between(const snapshot *earlier, const snapshot *state) {
  return (double)(state->time - earlier->time) / G_USEC_PER_SEC;
}

static double change_of(size_t before, size_t now) {
  return (double)now - (double)before;
}

static void print_amount(FILE *stream, figure_kind kind, double amount, bool is_change) {
  g_autofree char *text =
      kind == FIGURE_BYTES ? text_size(amount) : g_strdup_printf("%.0f", amount);
  g_autofree char *sign = g_strconcat(is_change && amount > 0 ? "+" : "", text, NULL);
  fprintf(stream, " %11s", is_change && amount == 0 ? "" : sign);
}

static void print_figures(FILE *stream, const snapshot *state, const snapshot *earlier) {
  for (const figure *each = figures; each->key; each++) {
    size_t value = figure_value(each, state);
    fprintf(stream, "  %-16s", each->label);
    print_amount(stream, each->kind, (double)value, false);
    if (earlier)
      print_amount(stream, each->kind, change_of(figure_value(each, earlier), value), true);
    fprintf(stream, "  %s%s%s\n", style(stream, STYLE_DIM), each->meaning,
            style(stream, STYLE_PLAIN));
  }
}

static void print_size_row(FILE *stream, const size_row *row, const double *growth) {
  print_amount(stream, FIGURE_NUMBER, (double)row->live_blocks, false);
  print_amount(stream, FIGURE_BYTES, (double)row->live, false);
  print_amount(stream, FIGURE_BYTES, (double)row->cached, false);
  print_amount(stream, FIGURE_BYTES, (double)row->free, false);
  if (growth)
    print_amount(stream, FIGURE_BYTES, *growth, true);
  fputc('\n', stream);
}

static void print_sizes(FILE *stream, const snapshot *state, const snapshot *earlier) {
  fprintf(stream, "\n%s %11s %11s %11s %11s %11s%s%s\n", style(stream, STYLE_BOLD), "size up to",
          "live blocks", "live", "cached", "free slots", earlier ? "      growth" : "",
          style(stream, STYLE_PLAIN));
  double growth[SIZE_ROWS] = {0}, all_growth = 0, other_growth = 0;
  for (size_t i = 0; earlier && i < SIZE_ROWS; i++) {
    growth[i] = change_of(earlier->sizes[i].live, state->sizes[i].live);
    all_growth += ABS(growth[i]);
  }
  size_t all = state->stats.live + state->stats.cached + state->slab_free;
  size_row others = {0};
  for (size_t i = 0; i < SIZE_ROWS; i++) {
    const size_row *row = &state->sizes[i];
    if (row->live + row->cached + row->free > all / LEAST_SHARE ||
        ABS(growth[i]) > all_growth / LEAST_SHARE) {
      print_amount(stream, FIGURE_BYTES, (double)row->size, false);
      print_size_row(stream, row, earlier ? &growth[i] : NULL);
    } else {
      others = (size_row){0, others.live_blocks + row->live_blocks, others.live + row->live,
                          others.cached + row->cached, others.free + row->free};
      other_growth += growth[i];
    }
  }
  fprintf(stream, " %11s", "others");
  print_size_row(stream, &others, earlier ? &other_growth : NULL);
}

void snapshot_print(FILE *stream, const snapshot *state, const snapshot *earlier, unsigned sites) {
  g_autofree char *verdict = memory_explain(state);
  fprintf(stream, "%s\n\nProcess %d: %.200s\n", verdict, state->process, state->command);
  if (earlier)
    fprintf(stream, "Changes are over %.1f s.\n", seconds_between(earlier, state));
  print_figures(stream, state, earlier);
  print_sizes(stream, state, earlier);
  if (!state->profile) {
    fputs("\nTo see which code holds the memory, start the program with SNUG_PROFILE=1.\n", stream);
    return;
  }
  if (earlier && earlier->profile)
    summary_print_sites(stream, state->profile, MEASURE_GROWTH, "Grew", sites);
  summary_print_sites(stream, state->profile, MEASURE_LIVE, "Held now", sites);
  summary_note_gaps(state->profile);
}

static void add_size_tables(json_t *json, const snapshot *state) {
  json_t *classes = json_array(), *sizes = json_array();
  for (const snug_malloc_class *class = state->stats.classes;
       class < state->stats.classes + SNUG_MALLOC_CLASSES; class ++)
    json_array_append_new(classes,
                          json_pack("{sI sI sI sI}", "size", (json_int_t) class->size, "live",
                                    (json_int_t) class->live, "cached", (json_int_t) class->cached,
                                    "free", (json_int_t) class->free));
  for (const size_row *row = state->sizes; row < state->sizes + SIZE_ROWS; row++)
    if (row->live + row->cached + row->free)
      json_array_append_new(
          sizes, json_pack("{sI sI sI sI sI}", "size", (json_int_t)row->size, "live_blocks",
                           (json_int_t)row->live_blocks, "live", (json_int_t)row->live, "cached",
                           (json_int_t)row->cached, "free", (json_int_t)row->free));
  json_object_set_new(json, "classes", classes);
  json_object_set_new(json, "sizes", sizes);
}

json_t *snapshot_json(const snapshot *state, const snapshot *earlier) {
  json_t *json = json_pack("{si so ss}", "process", state->process, "command",
                           json_text(state->command), "verdict", memory_judge(state).name);
  json_t *growth = earlier ? json_pack("{sf}", "seconds", seconds_between(earlier, state)) : NULL;
  for (const figure *each = figures; each->key; each++) {
    json_int_t value = (json_int_t)figure_value(each, state);
    json_object_set_new(json, each->key, json_integer(value));
    if (earlier)
      json_object_set_new(growth, each->key,
                          json_integer(value - (json_int_t)figure_value(each, earlier)));
  }
  if (earlier)
    json_object_set_new(json, "growth", growth);
  add_size_tables(json, state);
  measure end = earlier && earlier->profile ? MEASURES : MEASURE_GROWTH;
  json_object_set_new(json, "profile",
                      state->profile ? export_json(state->profile, end) : json_null());
  return json;
}

void snapshot_print_metrics(FILE *stream, const snapshot *state) {
  static const char *const suffixes[] = {
      [FIGURE_BYTES] = "_bytes", [FIGURE_NUMBER] = "", [FIGURE_COUNTER] = "_total"};
  for (const figure *each = figures; each->key; each++) {
    g_autofree char *name = g_strconcat("snug_", each->key, suffixes[each->kind], NULL);
    fprintf(stream, "# HELP %s %s: %s\n# TYPE %s %s\n%s{pid=\"%d\"} %zu\n", name, each->label,
            each->meaning, name, each->kind == FIGURE_COUNTER ? "counter" : "gauge", name,
            state->process, figure_value(each, state));
  }
  fputs("# HELP snug_size_bytes blocks up to a size, by their state\n"
        "# TYPE snug_size_bytes gauge\n",
        stream);
  static const char *const states[] = {"live", "cached", "free"};
  for (const size_row *row = state->sizes; row < state->sizes + SIZE_ROWS; row++) {
    size_t bytes[] = {row->live, row->cached, row->free};
    for (size_t i = 0; i < G_N_ELEMENTS(states) && row->live + row->cached + row->free; i++)
      fprintf(stream, "snug_size_bytes{pid=\"%d\",size=\"%zu\",state=\"%s\"} %zu\n", state->process,
              row->size, states[i], bytes[i]);
  }
}
