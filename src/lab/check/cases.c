#include "cases.h"

#include "trace/script.h"

enum {
  /* Short traces shrink fast, and many fresh heaps try many ways of starting. */
  SHORT_RANDOM_TRACES = 24,
  SHORT_RANDOM_OPS = 150,
  /* Long ones reach the states that take many blocks. */
  LONG_RANDOM_TRACES = 6,
  LONG_RANDOM_OPS = 2000,
  /* Larger than the smallest block of any layout, with its tags, plus one more such block. */
  SMALL_SIZES = 80,
  /* What most solutions grow their heap by. */
  PAGE = 4096,
  /* A larger heap takes seconds to fill, and no course's traces come near its limit. */
  MAX_FILLED_HEAP = 256 << 20,
};

static void allocate(GArray *script, uint32_t id, uint32_t size) {
  script_add(script, TRACE_MALLOC, id, size);
}

static void resize(GArray *script, uint32_t id, uint32_t size) {
  script_add(script, TRACE_REALLOC, id, size);
}

static void release(GArray *script, uint32_t id) {
  script_add(script, TRACE_FREE, id, 0);
}

static void small_sizes(GArray *script, const lab_rules *rules) {
  (void)rules;
  for (uint32_t size = 1; size <= SMALL_SIZES; size++)
    allocate(script, size, size);
  for (uint32_t size = 1; size <= SMALL_SIZES; size += 2)
    release(script, size);
  for (uint32_t size = 1; size <= SMALL_SIZES; size++)
    allocate(script, SMALL_SIZES + size, size);
}

/* Three neighbours between two fences are freed in each order, and their space is asked for.
 */
static void merges(GArray *script, const lab_rules *rules) {
  (void)rules;
  static const uint32_t orders[][3] = {{1, 2, 3}, {1, 3, 2}, {2, 1, 3},
                                       {2, 3, 1}, {3, 1, 2}, {3, 2, 1}};
  for (uint32_t i = 0, id = 0; i < G_N_ELEMENTS(orders); i++, id += 8) {
    for (uint32_t block = 0; block < 5; block++)
      allocate(script, id + block, SMALL_SIZES);
    for (size_t turn = 0; turn < 3; turn++)
      release(script, id + orders[i][turn]);
    allocate(script, id + 5, 2 * SMALL_SIZES);
    allocate(script, id + 6, SMALL_SIZES);
  }
}

/* A hole is refilled to leave each small remainder, which its neighbours then merge with. */
static void remainders(GArray *script, const lab_rules *rules) {
  for (uint32_t rest = 0, id = 0; rest < SMALL_SIZES; rest += (uint32_t)rules->alignment, id += 4) {
    allocate(script, id, 2 * SMALL_SIZES);
    allocate(script, id + 1, SMALL_SIZES);
    allocate(script, id + 2, SMALL_SIZES);
    release(script, id);
    allocate(script, id + 3, 2 * SMALL_SIZES - rest);
    release(script, id + 1);
    release(script, id + 3);
    release(script, id + 2);
  }
}

static void page_edges(GArray *script, const lab_rules *rules) {
  for (uint32_t size = PAGE - SMALL_SIZES; size < PAGE + SMALL_SIZES;
       size += (uint32_t)rules->alignment) {
    allocate(script, size, size);
    allocate(script, size + 1, 1);
    release(script, size);
  }
}

/* A block between two others shrinks and grows, with each of them live and then free. */
static void resizes(GArray *script, const lab_rules *rules) {
  (void)rules;
  static const uint32_t sizes[] = {SMALL_SIZES, SMALL_SIZES + 1, 1, 2 * SMALL_SIZES, 2 * PAGE, 9};
  for (uint32_t freed = 0, id = 0; freed < 4; freed++, id += 4) {
    for (uint32_t block = 0; block < 4; block++)
      allocate(script, id + block, SMALL_SIZES);
    if (freed & 1)
      release(script, id);
    if (freed & 2)
      release(script, id + 2);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
      resize(script, id + 1, sizes[i]);
  }
}

/* The heap is filled nearly to its limit. One block is freed, then three that merge both ways, and
 * each of the four is needed again. The second requests are smaller, for those who round up. */
static trace *reuse_case(const lab_rules *rules) {
  g_autoptr(GArray) script = script_new();
  static const uint32_t freed[] = {0, 3, 2, 4};
  uint32_t size = (uint32_t)(rules->heap_limit / 100 * 16), id = 0;
  while (id < 6)
    allocate(script, id++, size);
  for (size_t i = 0; i < G_N_ELEMENTS(freed); i++)
    release(script, freed[i]);
  for (size_t i = 0; i < G_N_ELEMENTS(freed); i++)
    allocate(script, id++, size / 100 * 85);
  return script_trace(script, "the case \"large blocks freed and asked for again\"", rules);
}

static void free_null(GArray *script, const lab_rules *rules) {
  (void)rules;
  release(script, TRACE_NULL_ID);
  allocate(script, 0, SMALL_SIZES);
}

static void realloc_null(GArray *script, const lab_rules *rules) {
  (void)rules;
  resize(script, 0, SMALL_SIZES);
  g_array_index(script, script_call, 0).is_from_null = true;
  release(script, 0);
}

static void realloc_zero(GArray *script, const lab_rules *rules) {
  (void)rules;
  allocate(script, 0, SMALL_SIZES);
  resize(script, 0, 0);
  allocate(script, 1, SMALL_SIZES);
}

static void malloc_zero(GArray *script, const lab_rules *rules) {
  (void)rules;
  allocate(script, 0, 0);
  allocate(script, 1, SMALL_SIZES);
}

static void calloc_used(GArray *script, const lab_rules *rules) {
  (void)rules;
  allocate(script, 0, SMALL_SIZES);
  release(script, 0);
  script_add(script, TRACE_CALLOC, 1, SMALL_SIZES);
}

static void too_large(GArray *script, const lab_rules *rules) {
  allocate(script, 0, (uint32_t)(2 * rules->heap_limit));
}

static const struct {
  const char *name;
  void (*write)(GArray *script, const lab_rules *rules);
  rules_generation required_from; /* RULES_COUNT if no generation has a rule */
} corners[] = {
    {"every small size", small_sizes, RULES_CLASSIC},
    {"neighbours freed in every order", merges, RULES_CLASSIC},
    {"splits that leave little", remainders, RULES_CLASSIC},
    {"sizes near a page", page_edges, RULES_CLASSIC},
    {"realloc between neighbours", resizes, RULES_CLASSIC},
    {"mm_free(NULL)", free_null, RULES_2012},
    {"mm_realloc(NULL, size)", realloc_null, RULES_2012},
    {"mm_realloc(block, 0)", realloc_zero, RULES_2012},
    {"mm_calloc of used memory", calloc_used, RULES_2012},
    {"mm_malloc(0)", malloc_zero, RULES_COUNT},
    {"a request for more than the heap's limit", too_large, RULES_COUNT},
};

static GPtrArray *corner_cases(const lab_rules *rules, bool are_required) {
  GPtrArray *traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
  for (size_t i = 0; i < G_N_ELEMENTS(corners); i++) {
    if ((rules->generation >= corners[i].required_from) != are_required)
      continue;
    g_autoptr(GArray) script = script_new();
    corners[i].write(script, rules);
    g_autofree char *name = g_strdup_printf("the case \"%s\"", corners[i].name);
    g_ptr_array_add(traces, script_trace(script, name, rules));
  }
  return traces;
}

/* Each order of magnitude up to 2^`bits` is as likely as any other. */
static uint32_t random_size(GRand *dice, int bits) {
  return (uint32_t)g_rand_int_range(dice, 1, (1 << g_rand_int_range(dice, 3, bits + 1)) + 1);
}

/* Each trace has its own mix. All that one asks for is a small part of the heap's limit, so that no
 * placement, however wasteful, runs out. */
static GArray *random_script(GRand *dice, uint32_t op_count) {
  int bits = g_rand_int_range(dice, 5, op_count == SHORT_RANDOM_OPS ? 17 : 13);
  double frees = g_rand_double_range(dice, 0.3, 0.5),
         resizes = g_rand_double_range(dice, -0.1, 0.2);
  GArray *script = script_new();
  g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  for (uint32_t op = 0; op < op_count; op++) {
    double choice = live->len ? g_rand_double(dice) : 1;
    unsigned pick = live->len ? g_rand_int(dice) % live->len : 0;
    if (choice < frees) {
      release(script, g_array_index(live, uint32_t, pick));
      g_array_remove_index_fast(live, pick);
    } else if (choice < frees + resizes) {
      resize(script, g_array_index(live, uint32_t, pick), random_size(dice, bits));
    } else {
      allocate(script, op, random_size(dice, bits));
      g_array_append_val(live, op);
    }
  }
  return script;
}

GPtrArray *cases_required(const lab_rules *rules, uint32_t seed) {
  GPtrArray *traces = corner_cases(rules, true);
  g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
  for (unsigned i = 0; i < SHORT_RANDOM_TRACES + LONG_RANDOM_TRACES; i++) {
    g_autoptr(GArray) script =
        random_script(dice, i < SHORT_RANDOM_TRACES ? SHORT_RANDOM_OPS : LONG_RANDOM_OPS);
    g_autofree char *name = g_strdup_printf("random trace %u of seed %u", i + 1, seed);
    g_ptr_array_add(traces, script_trace(script, name, rules));
  }
  /* Last, since it is the slowest to shrink, and many faults that others show would fail it too. */
  if (rules->heap_limit <= MAX_FILLED_HEAP)
    g_ptr_array_add(traces, reuse_case(rules));
  return traces;
}

trace *cases_training(const lab_rules *rules) {
  g_autoptr(GArray) script = script_new();
  for (uint32_t id = 0; id < CASES_ROW; id++)
    allocate(script, id, 2 * SMALL_SIZES + 8 * id);
  release(script, 1);
  release(script, 3);
  resize(script, 2, 3 * SMALL_SIZES);
  return script_trace(script, "", rules);
}

GPtrArray *cases_optional(const lab_rules *rules) {
  return corner_cases(rules, false);
}
