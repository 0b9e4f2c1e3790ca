#include "generate.h"

#include <string.h>

/* The blocks that a workload keeps live are a tenth of its ops, up to this many: more would stress
 * an index harder, and make a long trace's heap large. */
enum { MAX_POPULATION = 20000 };

typedef struct live_block {
  uint32_t id, size;
} live_block;

struct generator {
  trace_builder *builder;
  GRand *random; /* only its integers are used, which are the same everywhere */
  GArray *live;  /* of live_block; a new one goes last */
  uint32_t next_id;
  size_t spare_ops; /* not yet made, nor needed to free the live blocks */
  uint32_t population;
};

/* From `low` to `high`, both included. */
static uint32_t between(generator *self, uint32_t low, uint32_t high) {
  return (uint32_t)g_rand_int_range(self->random, (gint32)low, (gint32)high + 1);
}

static live_block *block_at(const generator *self, uint32_t index) {
  return &g_array_index(self->live, live_block, index);
}

static void emit(generator *self, trace_op_kind kind, live_block block) {
  trace_call call = {.kind = kind, .id = block.id, .size = block.size};
  if (!trace_builder_add(self->builder, call, NULL))
    g_assert_not_reached();
}

/* The next three do nothing once the trace is long enough, so a round needs no such test. */

static void allocate(generator *self, uint32_t size) {
  if (self->spare_ops < 2)
    return;
  self->spare_ops -= 2;
  live_block block = {self->next_id++, size};
  g_array_append_val(self->live, block);
  emit(self, TRACE_MALLOC, block);
}

static void resize(generator *self, uint32_t index, uint32_t size) {
  if (self->spare_ops == 0 || index >= self->live->len)
    return;
  self->spare_ops--;
  block_at(self, index)->size = size;
  emit(self, TRACE_REALLOC, *block_at(self, index));
}

/* The last block takes the freed one's index. */
static void release(generator *self, uint32_t index) {
  if (index >= self->live->len)
    return;
  emit(self, TRACE_FREE, *block_at(self, index));
  g_array_remove_index_fast(self->live, index);
}

static void release_down_to(generator *self, uint32_t count) {
  while (self->live->len > count)
    release(self, between(self, 0, self->live->len - 1));
}

/* Allocation is the likelier the fewer blocks are live, so their number settles at
 * the population. */
static void allocate_or_release(generator *self, uint32_t size) {
  if (between(self, 1, 2 * self->population) > self->live->len)
    allocate(self, size);
  else
    release_down_to(self, self->live->len - 1);
}

static void random_round(generator *self) {
  allocate_or_release(self, between(self, 1, 8192));
}

static void alternating_round(generator *self) {
  uint32_t small = between(self, 8, 96), large = small * between(self, 4, 8);
  for (uint32_t i = 0; i < self->population; i++) {
    allocate(self, small);
    allocate(self, large);
  }
  for (uint32_t i = self->live->len / 2; i > 0; i--)
    release(self, 2 * i - 1);
  for (uint32_t i = 0; i < self->population; i++)
    allocate(self, small + large);
  release_down_to(self, 0);
}

static void coalescing_round(generator *self) {
  uint32_t total = 0;
  for (uint32_t pieces = between(self, 2, 8); pieces > 0; pieces--) {
    uint32_t size = between(self, 256, 4096);
    allocate(self, size);
    total += size;
  }
  release_down_to(self, 0);
  allocate(self, total);
  release_down_to(self, 0);
}

static void realloc_round(generator *self) {
  enum { MAX_BUFFERS = 3, NEIGHBOURS = 4 };
  uint32_t buffers = between(self, 1, MAX_BUFFERS);
  for (uint32_t i = 0; i < buffers; i++)
    allocate(self, between(self, 64, 1024));
  for (uint32_t step = 0; step < self->population && self->spare_ops >= 2; step++) {
    uint32_t buffer = between(self, 0, buffers - 1);
    resize(self, buffer, block_at(self, buffer)->size + between(self, 1, 256));
    allocate(self, between(self, 8, 160));
    if (self->live->len > buffers + NEIGHBOURS)
      release(self, between(self, buffers, self->live->len - 1));
  }
  release_down_to(self, 0);
}

/* Each doubling of the size is half as likely as the one before, up to `doublings` of them. */
static uint32_t power_law_size(generator *self, uint32_t smallest, unsigned doublings) {
  uint32_t low = smallest << __builtin_ctz(g_rand_int(self->random) | 1u << doublings);
  return between(self, low, 2 * low - 1);
}

/* A phase has a few sizes of its own, as a program has its structures, and leaves survivors. */
static void phases_round(generator *self) {
  enum { STRUCTURES = 4, SURVIVES_ONE_IN = 8 };
  uint32_t smallest = between(self, 4, 32), structures[STRUCTURES];
  for (size_t i = 0; i < STRUCTURES; i++)
    structures[i] = 8 * power_law_size(self, 2, 4);
  for (uint32_t step = 0; step < 2 * self->population; step++)
    allocate_or_release(self, between(self, 0, 1) ? structures[between(self, 0, STRUCTURES - 1)]
                                                  : power_law_size(self, smallest, 10));
  release_down_to(self, self->live->len / SURVIVES_ONE_IN);
}

const trace_workload trace_workloads[] = {
    {"random", random_round},         {"alternating", alternating_round},
    {"coalescing", coalescing_round}, {"realloc", realloc_round},
    {"phases", phases_round},         {0},
};

const trace_workload *trace_workload_named(const char *name) {
  for (const trace_workload *each = trace_workloads; each->name; each++)
    if (strcmp(name, each->name) == 0)
      return each;
  return NULL;
}

trace *trace_generate(const trace_workload *workload, uint32_t seed, size_t op_count) {
  generator self = {.builder = trace_builder_new(),
                    .random = g_rand_new_with_seed(seed),
                    .live = g_array_new(FALSE, FALSE, sizeof(live_block)),
                    .spare_ops = op_count,
                    .population = (uint32_t)CLAMP(op_count / 10, 1, MAX_POPULATION)};
  while (self.spare_ops >= 2)
    workload->round(&self);
  release_down_to(&self, 0);
  if (self.spare_ops)
    emit(&self, TRACE_FREE, (live_block){.id = TRACE_NULL_ID});
  g_array_unref(self.live);
  g_rand_free(self.random);
  return trace_builder_end(self.builder, workload->name);
}
