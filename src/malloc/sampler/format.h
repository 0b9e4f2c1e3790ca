/* A profile, as the drop-in keeps it in memory and in a file, and as the command reads it.
 *
 *   | profile_header | record | record | ... |
 *                                            ^ header.size
 *
 * Records are only ever added, and `size` rises once a record is whole. So a profile can be read
 * while its process runs, and after it was killed at any instruction. */
#ifndef SNUG_SAMPLER_FORMAT_H
#define SNUG_SAMPLER_FORMAT_H

#include <stdint.h>

#define PROFILE_MAGIC "snugprof"

enum {
  PROFILE_VERSION = 1,
  PROFILE_MAX_SIZE = 16 << 20, /* more: room for more call stacks, in more address space */
  PROFILE_POINTS = 512,
  FRAME_ADDRESS_BITS = 48
};

/* Estimates for all allocations, from the sampled ones. Bytes are as the program asked for them. */
struct profile_amount {
  double bytes, blocks;
};

struct profile_point {
  uint64_t nanoseconds; /* from the start of the profile to the start of this point */
  double bytes;         /* the most that was live until the next point */
};

struct profile_header {
  char magic[8];
  uint32_t version, process;
  uint64_t rate;    /* the mean bytes between samples */
  uint64_t size;    /* of the header and the records */
  uint64_t peaks;   /* how often the live bytes have reached a new peak */
  uint64_t dropped; /* samples that there was no room for */
  uint32_t point_count;
  uint32_t is_cut_short; /* the file could not grow, and has not been kept up since */
  char command[1024];    /* arguments, each ended by a zero */
  struct profile_point points[PROFILE_POINTS];
};

enum profile_record_kind { RECORD_OBJECT = 1, RECORD_SITE };

struct profile_record {
  uint32_t kind, size;
};

/* A program or library. Objects are numbered in the order of their records, from 0. */
struct profile_object {
  struct profile_record record;
  uint32_t build_id_size;
  uint8_t build_id[36];
  char path[976];
};

/* One call stack. To note a peak would take a pass over all sites, so each notes it before its own
 * next change: `at_peak` counts only if `peaks` is the header's, and otherwise `live` stands in. */
struct profile_site {
  struct profile_record record;
  uint32_t next, depth; /* `next` and `hash` are for the drop-in's own table */
  uint64_t hash, peaks;
  struct profile_amount live, at_peak, allocated;
  uint64_t frames[]; /* the innermost first */
};

/* A frame is the number of an object, and an address in its file that lies within a call. */
static inline uint64_t frame_make(uint64_t object, uint64_t address) {
  return object << FRAME_ADDRESS_BITS | address;
}

static inline uint32_t frame_object(uint64_t frame) {
  return (uint32_t)(frame >> FRAME_ADDRESS_BITS);
}

static inline uint64_t frame_address(uint64_t frame) {
  return frame & ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1);
}

#endif
