#include "next_steps.h"

#include "lab/score/strategy.h"

enum {
  /* A heap that grows by this much for a small request grows by chunks. */
  CHUNK = 1024,
};

/* A smaller gain is lost in the noise of timing. */
#define LEAST_WORTH 0.5

typedef struct bench {
  const solution *subject;
  const GPtrArray *traces;
  GArray *steps;
} bench;

static double points_of(const bench *self, const snug_strategy *strategy, unsigned settings) {
  strategy_choice choice = {.name = "comparing",
                            .config = {.strategy = strategy, .settings = settings}};
  g_autoptr(scorecard) card =
      strategy_estimate(choice, self->traces, self->subject->rules, self->subject->settings);
  return card ? scorecard_points(card).total : 0;
}

static void offer(bench *self, double from, double to, const char *text, const char *section) {
  if (from > 0 && to - from >= LEAST_WORTH)
    g_array_append_vals(self->steps, (&(next_step){text, section, to - from}), 1);
}

static int compare_worth(const void *a, const void *b) {
  const next_step *left = a, *right = b;
  return (left->worth < right->worth) - (left->worth > right->worth);
}

GArray *next_steps_for(const solution *subject, habits own, points earned,
                       const GPtrArray *traces) {
  static const struct {
    unsigned setting;
    const char *text;
  } changes[] = {
      {SNUG_FOOTERS_ALWAYS, "Leave the footer off blocks that are in use"},
      {SNUG_GROW_BY_CHUNK, "Grow the heap only by what the request lacks"},
      {SNUG_REALLOC_BY_COPY, "Let realloc resize a block where it lies"},
  };
  bench self = {subject, traces, g_array_new(FALSE, FALSE, sizeof(next_step))};
  unsigned settings = (own.has_used_footers ? SNUG_FOOTERS_ALWAYS : 0u) |
                      (own.growth_step >= CHUNK ? SNUG_GROW_BY_CHUNK : 0u) |
                      (own.copies_always ? SNUG_REALLOC_BY_COPY : 0u);
  double base = points_of(&self, &snug_segregated, settings);
  offer(&self, MAX(earned.total, G_MINDOUBLE), base,
        own.has_lists ? "Search only the list for the request's size, and take a close fit"
                      : "Keep the free blocks on lists, one for each class of sizes",
        "segregated-lists");
  double bare = base;
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
    if (!(settings & changes[i].setting))
      continue;
    double changed = points_of(&self, &snug_segregated, settings & ~changes[i].setting);
    offer(&self, base, changed, changes[i].text, "settings");
    bare += changed - base;
  }
  offer(&self, MAX(bare, earned.total), points_of(&self, NULL, 0),
        "With the rest done, keep finer lists, and small blocks in slabs", "snug");
  g_array_sort(self.steps, compare_worth);
  return self.steps;
}
