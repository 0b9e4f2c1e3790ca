#include "gradebook.h"

#include "io/json.h"
#include "io/message.h"
#include "io/text.h"
#include "lab/score/report.h"

#include <math.h>

/* Fit for one cell of a table. */
static char *one_line(const char *text) {
  return text_line(text, strlen(text));
}

/* In percentage points, or "" if it is unknown. */
static char *overfit_text(const submission *self) {
  return self->reason || isnan(self->overfit) ? g_strdup("")
                                              : g_strdup_printf("%.1f", 100 * self->overfit);
}

void gradebook_table(const GPtrArray *roster, FILE *stream) {
  int width = (int)strlen("submission");
  for (unsigned i = 0; i < roster->len; i++)
    width = MAX(width, text_width(((const submission *)roster->pdata[i])->name));
  fprintf(stream, "%s%-*s %6s %7s %8s %8s  %s%s\n", style(stream, STYLE_BOLD), width, "submission",
          "points", "util", "Kops/s", "overfit", "note", style(stream, STYLE_PLAIN));
  for (unsigned i = 0; i < roster->len; i++) {
    const submission *each = roster->pdata[i];
    points earned = submission_points(each);
    g_autofree char *name = one_line(each->name), *note = submission_note(each),
                    *overfit = overfit_text(each);
    text_print_padded(stream, name, width);
    fprintf(stream, " %6.1f", earned.total);
    if (each->reason)
      fprintf(stream, " %s%7s%s %17s", style(stream, STYLE_RED), "FAILED",
              style(stream, STYLE_PLAIN), "");
    else
      fprintf(stream, " %6.1f%% %8.0f %8s", 100 * earned.utilization, earned.kops, overfit);
    fprintf(stream, "%s%s\n", *note ? "  " : "", note);
  }
}

/* A spreadsheet takes a cell that starts with one of =+-@ for a formula, quoted or not, and in some
 * locales it starts a cell at each semicolon. An apostrophe keeps such a cell text. */
static void write_text_cell(const char *text, const char *separator, FILE *stream) {
  g_autoptr(GRegex) formula = g_regex_new("(^|;)(?=[\\s\"]*[-=+@])", 0, 0, NULL);
  g_autofree char *line = one_line(text);
  g_autofree char *safe = g_regex_replace(formula, line, -1, 0, "\\1'", 0, NULL);
  g_autoptr(GString) cell = g_string_new(safe);
  g_string_replace(cell, "\"", "\"\"", 0);
  fprintf(stream, "\"%s\"%s", cell->str, separator);
}

void gradebook_csv(const GPtrArray *roster, FILE *stream) {
  fputs("submission,passed,points,utilization_points,throughput_points,utilization,kops,overfit,"
        "path,note\n",
        stream);
  for (unsigned i = 0; i < roster->len; i++) {
    const submission *each = roster->pdata[i];
    points earned = submission_points(each);
    g_autofree char *note = submission_note(each), *overfit = overfit_text(each);
    write_text_cell(each->name, ",", stream);
    if (each->reason)
      fprintf(stream, "no,%.1f,%.1f,%.1f,,,,", earned.total, earned.for_utilization,
              earned.for_throughput);
    else
      fprintf(stream, "yes,%.1f,%.1f,%.1f,%.1f,%.0f,%s,", earned.total, earned.for_utilization,
              earned.for_throughput, 100 * earned.utilization, earned.kops, overfit);
    write_text_cell(each->path, ",", stream);
    write_text_cell(note, "\n", stream);
  }
}

void gradebook_json(const GPtrArray *roster, FILE *stream) {
  json_t *rows = json_array();
  for (unsigned i = 0; i < roster->len; i++) {
    const submission *each = roster->pdata[i];
    g_autofree char *note = submission_note(each);
    json_array_append_new(
        rows,
        json_pack("{so so sb sf so? so so?}", "name", json_text(each->name), "path",
                  json_text(each->path), "passed", !each->reason, "points",
                  submission_points(each).total, "overfit",
                  each->reason ? NULL : json_real(each->overfit), "note", json_text(note), "result",
                  !each->evaluated ||
                          (each->reason && !each->subject->settings->gives_partial_credit)
                      ? NULL
                      : report_json(each->evaluated->card)));
  }
  json_print(stream, JSON_ROUNDED, json_pack("{so}", "submissions", rows));
}
