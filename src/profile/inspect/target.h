/* Another process that runs on the drop-in, whose memory is read while it runs on. */
#ifndef SNUG_PROFILE_INSPECT_TARGET_H
#define SNUG_PROFILE_INSPECT_TARGET_H

#include "malloc/sampler/descriptor.h"

#include <glib.h>
#include <stdbool.h>

typedef struct target {
  int process;
  int memory, pagemap; /* in /proc; they yield nothing after an exec, or for a reused id */
  struct descriptor heap;
} target;

/* On failure, prints why and returns NULL. */
target *target_open(int process);
void target_free(target *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(target, target_free)

/* False once the process has ended, or has gone on to another program. */
bool target_is_running(const target *self);

/* Memory may be unmapped at any moment. Then this gives false and zeros. */
bool target_read(const target *self, uint64_t address, void *buffer, size_t size);
uint64_t target_word(const target *self, uint64_t address);

/* How many bytes of these whole pages are in memory. */
uint64_t target_resident(const target *self, uint64_t address, uint64_t size);

/* The contents of one of its files in /proc, or "". The caller frees it. */
char *target_file(const target *self, const char *name, size_t *size);

#endif
