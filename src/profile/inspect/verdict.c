#include "verdict.h"

#include "io/text.h"

static const struct {
  const char *name, *title, *meaning, *advice;
} uses[MEMORY_USES] = {
    [USE_LIVE] =
        {"live", "Live data", "in blocks that the program holds",
         "If it keeps growing, that is a leak or a cache, and no allocator can shrink it."},
    [USE_FRAGMENTATION] = {"fragmentation", "Fragmentation", "free, but between live blocks",
                           "New blocks will use it. The table shows which sizes keep it in place."},
    [USE_RETAINED] = {"retained", "Free memory", "kept for reuse",
                      "It goes back as the program makes more calls, or with malloc_trim(0)."},
    [USE_OUTSIDE] = {"outside", "Not the heap", "outside malloc's heap",
                     "Look at stacks, mapped files and a runtime's own pools, with pmap -x."}};

/* The counters include pages that were never touched, or are in swap. Those are taken to be live
 * blocks first, since a block's memory is seldom freed untouched. */
memory_verdict memory_judge(const snapshot *state) {
  const snug_malloc_stats *stats = &state->stats;
  memory_verdict result = {.total = MAX(state->process_resident, stats->resident)};
  size_t *bytes = result.bytes;
  bytes[USE_RETAINED] = MIN(stats->cached + stats->idle, stats->resident);
  size_t rest = stats->resident - bytes[USE_RETAINED];
  bytes[USE_FRAGMENTATION] = MIN(state->slab_free + state->holes, rest);
  bytes[USE_LIVE] = MIN(stats->live, rest - bytes[USE_FRAGMENTATION]);
  bytes[USE_FRAGMENTATION] = rest - bytes[USE_LIVE];
  bytes[USE_OUTSIDE] = result.total - stats->resident;
  for (memory_use use = 0; use < MEMORY_USES; use++)
    result.largest = bytes[use] > bytes[result.largest] ? use : result.largest;
  result.name = uses[result.largest].name;
  return result;
}

char *memory_explain(const snapshot *state) {
  memory_verdict verdict = memory_judge(state);
  size_t part = verdict.bytes[verdict.largest];
  g_autofree char *size = text_size((double)part), *total = text_size((double)verdict.total);
  return g_strdup_printf("%s: %s of the %s resident (%.0f%%) is %s.\n%s",
                         uses[verdict.largest].title, size, total,
                         100.0 * (double)part / (double)MAX(verdict.total, 1),
                         uses[verdict.largest].meaning, uses[verdict.largest].advice);
}
