/* Finds the loaded program or library that holds an address. Like the rest of the unwinder, this
 * never allocates, and is also built into the recorder. */
#ifndef SNUG_SAMPLER_OBJECT_H
#define SNUG_SAMPLER_OBJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* For large variables, which would spread those that every process uses over more pages. */
#define SAMPLER_ONLY __attribute__((section(".bss.sampler")))

struct object {
  uint64_t key; /* differs between files, even if one is loaded where the other was */
  uintptr_t start, end;
  uintptr_t bias;              /* an address in memory, less the same address in the file */
  const uint8_t *eh_frame_hdr; /* or NULL */
  const uint8_t *build_id;
  size_t build_id_size;
  const char *name; /* as the loader has it: perhaps relative, and empty for the program */
};

bool object_find(uintptr_t address, struct object *object);

static inline uint64_t hash_add(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 32;
}

#pragma GCC visibility pop

#endif
