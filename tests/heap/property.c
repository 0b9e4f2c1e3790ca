/* The shadow model, over every strategy, setting, alignment and kind of source. */
#include "model.h"
#include "unit.h"

static const size_t alignments[] = {0, 4, 8, 64, 512};

enum { ALIGNMENTS = sizeof alignments / sizeof *alignments };

/* The seed also picks the alignment, the source, the size, the lock, the hooks and the clearing. */
static void run(const struct rig_strategy *subject, unsigned settings, uint32_t seed,
                size_t choices) {
  bool locked = seed % 7 == 0;
  snug_hook *hook = seed % 11 == 0 ? rig_hook : NULL;
  settings |= seed % 13 == 0 ? SNUG_CLEAR_ON_FREE : 0;
  snug_heap_config config = {.alignment = alignments[seed % ALIGNMENTS],
                             .strategy = subject->strategy,
                             .settings = settings,
                             .lock = locked ? rig_lock : NULL,
                             .unlock = locked ? rig_unlock : NULL,
                             .on_alloc = hook,
                             .on_free = hook,
                             .on_failure = hook};
  enum rig_source source = (enum rig_source)(seed / ALIGNMENTS % RIG_SOURCES);
  assert_non_null(rig_open(config, source, (size_t)16384 << seed % 3 * 2, seed % 2 * (seed % 61)));
  const char *broken = model_run_seeded(seed, choices);
  if (broken)
    fail_msg("%s, settings %u, seed %u: %s", subject->name, settings, (unsigned)seed, broken);
}

TEST(classic_strategies_keep_every_promise) {
  uint32_t seed = 0;
  for (const struct rig_strategy *subject = rig_strategies; subject->strategy; subject++)
    for (unsigned settings = 0; settings < RIG_SETTINGS; settings++)
      for (int round = 0; round < ALIGNMENTS * RIG_SOURCES; round++)
        run(subject, settings, seed++, 800);
}

TEST(default_strategy_keeps_every_promise) {
  for (uint32_t seed = 0; seed < 3 * ALIGNMENTS * RIG_SOURCES; seed++)
    run(&rig_strategies[RIG_STRATEGIES - 1], 0, seed, 2500);
  for (uint32_t seed = 0; seed < ALIGNMENTS * RIG_SOURCES; seed++)
    run(&rig_strategies[RIG_STRATEGIES - 1], SNUG_NO_SLABS, seed, 800);
}

TEST(model_notices_a_heap_that_breaks_a_promise) {
  snug_heap *heap = rig_open((snug_heap_config){0}, RIG_BUFFER, 4096, 0);
  assert_non_null(snug_heap_malloc(heap, 1));
  assert_string_equal(model_run_seeded(1, 100), "the walk shows the live blocks");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(classic_strategies_keep_every_promise),
      cmocka_unit_test(default_strategy_keeps_every_promise),
      cmocka_unit_test(model_notices_a_heap_that_breaks_a_promise),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
