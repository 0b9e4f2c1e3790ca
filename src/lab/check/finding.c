#include "finding.h"

const job_access *finding_read(const finding *self, size_t age) {
  const job_outcome *outcome = &self->failure->outcome;
  if (age >= MIN(outcome->trail_count, JOB_TRAIL_LENGTH))
    return NULL;
  return &outcome->trail[(outcome->trail_count - 1 - age) % JOB_TRAIL_LENGTH];
}

size_t finding_loop_length(const finding *self) {
  if (self->failure->outcome.verdict != VERDICT_HUNG || !finding_read(self, JOB_TRAIL_LENGTH - 1))
    return 0;
  g_autoptr(GHashTable) words = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (size_t age = 0; age < JOB_TRAIL_LENGTH; age++)
    g_hash_table_add(words, (void *)&finding_read(self, age)->offset);
  size_t count = g_hash_table_size(words);
  return count <= JOB_TRAIL_LENGTH / 4 ? count : 0;
}

void finding_absorb(finding *self, finding *other) {
  if (other->severity < self->severity) {
    self->severity = other->severity;
    g_free(self->discovery);
    self->discovery = g_steal_pointer(&other->discovery);
  }
  finding_free(other);
}

void finding_free(finding *self) {
  trial *trials[] = {self->failure,   self->last_touch, self->origin,         self->decisive_read,
                     self->complaint, self->journal,    self->without_realloc};
  for (size_t i = 0; i < G_N_ELEMENTS(trials); i++)
    g_clear_pointer(&trials[i], trial_free);
  g_clear_pointer(&self->reproducer, trace_free);
  g_clear_pointer(&self->violation, violation_free);
  g_clear_pointer(&self->names, symbols_free);
  g_hash_table_unref(self->passes);
  g_free(self->discovery);
  g_free(self);
}
