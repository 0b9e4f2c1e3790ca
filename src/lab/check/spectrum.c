#include "spectrum.h"

/* No code lies at this place, so it counts the trials themselves. */
enum { ALL_TRIALS = 0 };

spectrum *spectrum_new(void) {
  return g_hash_table_new(NULL, NULL);
}

static unsigned passes_of(spectrum *self, uint32_t place) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(self, GUINT_TO_POINTER(place)));
}

static void count(spectrum *self, uint32_t place) {
  g_hash_table_insert(self, GUINT_TO_POINTER(place), GUINT_TO_POINTER(passes_of(self, place) + 1));
}

void spectrum_add(spectrum *self, const trial *run) {
  if (!run->request.is_probed || run->outcome.verdict != VERDICT_PASSED)
    return;
  count(self, ALL_TRIALS);
  for (size_t i = 0; i < JOB_MAX_BLOCKS; i++)
    if (run->outcome.blocks[i].place)
      count(self, run->outcome.blocks[i].place);
}

static int compare_passes(const void *a, const void *b, void *self) {
  uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
  int difference = (int)passes_of(self, left) - (int)passes_of(self, right);
  return difference ? difference : (left > right) - (left < right);
}

GArray *spectrum_rank(spectrum *self, const trial *failure) {
  GArray *places = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  for (size_t i = 0; i < JOB_MAX_BLOCKS; i++) {
    uint32_t place = failure->outcome.blocks[i].place;
    if (place && passes_of(self, place) < passes_of(self, ALL_TRIALS))
      g_array_append_val(places, place);
  }
  g_array_sort_with_data(places, compare_passes, self);
  return places;
}
