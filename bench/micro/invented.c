/* Usage: bench_invented SEED [quietly|describe]. Makes up a program from the seed, runs it and
 * prints its peak RSS; or only runs it; or only says what it would do. search.py tries many.
 *
 * A program repeats a few phases for some rounds. In a phase each thread builds a set of blocks,
 * may replace them at random, and then frees all but the survivors, which live to the end. */
#include "load.h"

#include <semaphore.h>
#include <string.h>

#define PICK(...)                                                                                  \
  ((const size_t[]){__VA_ARGS__})[draw(&seed, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t))]

/* What keeps a run to about a second, and within the machine. */
#define MAX_CALLS 3e6
#define MAX_WRITTEN (600. * MIB)
#define MAX_ADDRESSES (2048. * MIB)

enum { MAX_PHASES = 4, MAX_THREADS = 1000, PAGE = 4096 };

enum call { MALLOC, CALLOC, ALIGNED, DOUBLED, STEPPED };
enum touch { ALL, FIRST_BYTES, BOTH_ENDS, FIRST_TENTH, LAST_TENTH, SOME_PAGES };
enum order { OLDEST_FIRST, NEWEST_FIRST, AT_RANDOM };
enum schedule { TOGETHER, IN_TURN };
enum { STEPS = 16, PAGE_STRIDE = 16 * PAGE };

struct kind {
  size_t least, most, call, alignment, touch;
};

struct phase {
  struct kind kinds[2]; /* blocks are of each in turn */
  size_t count, replacements, order, survives_one_in;
};

static struct phase phases[MAX_PHASES];
static size_t phase_count, rounds, threads, schedule, frees_neighbours;
static uint64_t seed;

static struct kind invent_kind(void) {
  struct kind kind = {.least = draw_size(&seed, (unsigned)PICK(6, 8, 12, 16, 20, 25))};
  kind.least = PICK(kind.least, kind.least, (size_t)1 << (63 - __builtin_clzl(kind.least)));
  kind.most = kind.least * PICK(2, 2, 3, 8, 64) / 2;
  kind.most = kind.most > 300 * MIB ? kind.least : kind.most;
  kind.call = PICK(MALLOC, MALLOC, MALLOC, MALLOC, CALLOC, CALLOC, ALIGNED, DOUBLED, STEPPED);
  kind.alignment = PICK(32, 64, 64, 512, PAGE, PAGE);
  kind.touch =
      PICK(ALL, ALL, ALL, ALL, FIRST_BYTES, BOTH_ENDS, FIRST_TENTH, LAST_TENTH, SOME_PAGES);
  return kind;
}

static double mean_size(const struct kind *kind) {
  return (double)(kind->least + kind->most) / 2 +
         (kind->call == ALIGNED ? (double)kind->alignment : 0);
}

/* About how many bytes a block of the kind makes resident. */
static double mean_written(const struct kind *kind) {
  double size = mean_size(kind), part = 2 * PAGE + (kind->touch >= FIRST_TENTH ? size / 10 : 0);
  return kind->touch == ALL || size < part ? size : part;
}

static double lesser(double a, double b) {
  return a < b ? a : b;
}

static struct phase invent_phase(double resident) {
  struct phase phase = {.kinds[0] = invent_kind()};
  phase.kinds[1] = PICK(0, 0, 1) ? invent_kind() : phase.kinds[0];
  phase.order = PICK(OLDEST_FIRST, NEWEST_FIRST, AT_RANDOM);
  phase.survives_one_in = PICK(0, 0, 0, 2, 5, 20, 200, 5000);
  size_t churn = PICK(0, 0, 0, 1, 4, 30);
  double size = 0, written = 0, calls = 0, times = (double)(rounds * phase_count * (1 + churn));
  for (const struct kind *kind = phase.kinds; kind < phase.kinds + 2; kind++) {
    size += mean_size(kind) / 2;
    written += mean_written(kind) / 2;
    calls += kind->call >= DOUBLED ? STEPS / 2.0 : 0.5;
  }
  double count = lesser(lesser(resident / written, MAX_WRITTEN / times / written),
                        lesser(MAX_CALLS / times / calls, MAX_ADDRESSES / size));
  if (phase.survives_one_in)
    count = lesser(count, MAX_ADDRESSES / size * (double)phase.survives_one_in / (double)rounds);
  phase.count = (size_t)count / threads;
  phase.replacements = phase.count * churn;
  return phase;
}

static void invent(void) {
  threads = PICK(1, 1, 1, 1, 1, 1, 2, 2, 4, 8, 16, 64, 250, MAX_THREADS);
  schedule = PICK(TOGETHER, TOGETHER, IN_TURN);
  frees_neighbours = threads > 1 && PICK(0, 0, 1);
  rounds = threads > 64 ? PICK(1, 2, 3) : PICK(1, 1, 2, 3, 10, 100);
  phase_count = 1 + draw(&seed, MAX_PHASES);
  double resident = (double)(PICK(2, 8, 24, 48, 100, 200) * MIB);
  for (size_t each = 0; each < phase_count; each++)
    do
      phases[each] = invent_phase(resident);
    while (!phases[each].count);
}

static void describe_kind(const struct kind *kind) {
  static const char *const calls[] = {"malloc", "calloc", "aligned_alloc", "realloc by doubling",
                                      "realloc in steps"};
  static const char *const touches[] = {"all",         "first bytes", "both ends",
                                        "first tenth", "last tenth",  "some pages"};
  printf("%zu to %zu B from %s", kind->least, kind->most, calls[kind->call]);
  if (kind->call == ALIGNED)
    printf(" at %zu", kind->alignment);
  printf(" (%s written)", touches[kind->touch]);
}

static void describe(void) {
  static const char *const orders[] = {"oldest first", "newest first", "at random"};
  printf("%zu rounds in %zu threads%s%s", rounds, threads,
         threads > 1 && schedule == IN_TURN ? ", in turn" : "",
         frees_neighbours ? ", freeing each other's" : "");
  for (const struct phase *phase = phases; phase < phases + phase_count; phase++) {
    printf("; %zu blocks of ", phase->count);
    describe_kind(&phase->kinds[0]);
    if (memcmp(&phase->kinds[0], &phase->kinds[1], sizeof *phase->kinds) != 0) {
      printf(" and ");
      describe_kind(&phase->kinds[1]);
    }
    printf(", %zu replaced, freed %s", phase->replacements, orders[phase->order]);
    if (phase->survives_one_in)
      printf(" but for 1 in %zu", phase->survives_one_in);
  }
  printf("\n");
}

/* Writes to the bytes from `from` on that the kind uses, in a block that has `size`. */
static char *write_to(char *block, size_t from, size_t size, size_t how) {
  size_t tenth = size / 10 + 1, start = how == LAST_TENTH ? size - tenth : 0, end = size;
  if (!block)
    errx(EXIT_FAILURE, "no memory for a block of %zu bytes", size);
  if (how == BOTH_ENDS)
    return touch(block, size);
  for (size_t at = 0; how == SOME_PAGES && at < size; at += PAGE_STRIDE)
    block[at] = 1;
  end = how == FIRST_TENTH ? tenth : how == FIRST_BYTES && size > 100 ? 100 : end;
  start = start > from ? start : from;
  if (how != SOME_PAGES && start < end)
    memset(block + start, 1, end - start);
  return block;
}

static void *make_block(const struct kind *kind, uint64_t *state) {
  size_t size = kind->least + draw(state, kind->most - kind->least + 1);
  void *block = NULL;
  if (kind->call == ALIGNED && posix_memalign(&block, kind->alignment, size) != 0)
    block = NULL;
  if (kind->call < DOUBLED)
    return write_to(kind->call == MALLOC   ? malloc(size)
                    : kind->call == CALLOC ? calloc(1, size)
                                           : block,
                    0, size, kind->touch);
  for (size_t had = 0, next; had < size; had = next) {
    next = kind->call == DOUBLED ? 2 * had + 16 : had + size / STEPS + 1;
    next = next < size ? next : size;
    block = write_to(realloc(block, next), had, next, kind->touch);
  }
  return block;
}

static void build(const struct phase *phase, void **table, uint64_t *state) {
  for (size_t each = 0; each < phase->count; each++)
    table[each] = make_block(&phase->kinds[each % 2], state);
  for (size_t left = phase->replacements; left--;) {
    size_t each = draw(state, phase->count);
    free(table[each]); /* NOLINT(clang-analyzer-unix.Malloc): it was replaced when last freed */
    table[each] = make_block(&phase->kinds[each % 2], state);
  }
}

static void tear_down(const struct phase *phase, void **table, uint64_t *state) {
  for (size_t left = phase->count; left; left--) {
    size_t each = phase->order == OLDEST_FIRST ? phase->count - left : left - 1;
    void *block = table[each];
    if (phase->order == AT_RANDOM) {
      size_t other = draw(state, left);
      block = table[other];
      table[other] = table[each];
    }
    if (!phase->survives_one_in || draw(state, phase->survives_one_in))
      free(block); /* NOLINT(clang-analyzer-unix.Malloc): each is drawn once */
  }
}

static void **tables[MAX_THREADS];
static pthread_barrier_t step;
static sem_t turns[MAX_THREADS];

/* In turn, a thread frees what it has built before the next one builds; or what the one before it
 * has built. */
static void *work(void *argument) {
  size_t own = (size_t)argument, next = (own + 1) % threads;
  size_t freed = frees_neighbours ? (own + threads - 1) % threads : own;
  uint64_t state = seed + own;
  for (size_t done = 0; done < rounds * phase_count; done++) {
    const struct phase *phase = &phases[done % phase_count];
    if (schedule == IN_TURN)
      sem_wait(&turns[own]);
    build(phase, tables[own], &state);
    if (schedule == TOGETHER)
      pthread_barrier_wait(&step);
    if (schedule == TOGETHER || freed <= own)
      tear_down(phase, tables[freed], &state);
    if (schedule == IN_TURN && frees_neighbours && !next)
      tear_down(phase, tables[own], &state);
    if (schedule == TOGETHER)
      pthread_barrier_wait(&step);
    else
      sem_post(&turns[next]);
  }
  pthread_barrier_wait(&step);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc < 2)
    errx(EXIT_FAILURE, "expected a seed");
  /* Seeds that differ by one must not start alike. */
  seed = strtoull(argv[1], NULL, 10) * 0x9e3779b97f4a7c15U;
  seed ^= seed >> 29;
  invent();
  if (argc > 2 && strcmp(argv[2], "describe") == 0) {
    describe();
    return EXIT_SUCCESS;
  }
  size_t most = 0;
  for (size_t each = 0; each < phase_count; each++)
    most = phases[each].count > most ? phases[each].count : most;
  void **all = outside_heap(threads * most * sizeof *all);
  for (size_t each = 0; each < threads; each++) {
    tables[each] = all + each * most;
    sem_init(&turns[each], 0, !each);
  }
  pthread_barrier_init(&step, NULL, (unsigned)threads);
  run_threads(threads, work);
  if (argc == 2)
    print_peak(0, MIB);
  return EXIT_SUCCESS;
}
