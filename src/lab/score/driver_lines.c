#include "driver_lines.h"

#include "io/message.h"
#include "io/text.h"
#include "trace/libc_allocator.h"

void driver_print_libc(const GPtrArray *traces) {
  printf("Results for libc malloc:\n%8s  %s\n", "Kops/s", "trace");
  for (unsigned i = 0; i < traces->len; i++) {
    trace_result result = {.source = traces->pdata[i]};
    result.seconds = timing_measure(result.source, &libc_allocator, TIMING_BUDGET_SECONDS);
    printf("%8.0f  %s\n", result_kops(&result), result.source->path);
  }
  putchar('\n');
}

void driver_print_team(const job_outcome *loading) {
  g_auto(GStrv) fields = g_new0(char *, JOB_TEAM_FIELDS + 1);
  for (size_t i = 0; i < JOB_TEAM_FIELDS; i++) {
    const char *field = loading->team[i];
    fields[i] = text_line(field, strnlen(field, JOB_TEXT_SIZE));
  }
  if (!*fields[0] || !*fields[1] || !*fields[2] || !*fields[3] != !*fields[4])
    note("the team in mm.c is not filled in, which the course's driver refuses without -a");
  printf("Team Name:%s\nMember 1 :%s:%s\n", fields[0], fields[1], fields[2]);
  if (*fields[3])
    printf("Member 2 :%s:%s\n", fields[3], fields[4]);
  putchar('\n');
}

void driver_print_totals(const scorecard *card) {
  points earned = scorecard_points(card);
  if (earned.failures)
    printf("Terminated with %zu errors\n", earned.failures);
  printf("correct:%zu\nperfidx:%.0f\n", card->count - earned.failures, earned.total);
}
