/* Usage: bench_patterns PATTERN [THREADS]. Does a fixed amount of work, for snug compare
 * to time. */
#include "load.h"

#include <semaphore.h>
#include <string.h>

enum {
  /* Blocks that a pattern allocates in all: more is steadier, and slower. */
  BLOCKS = 6 * 1000 * 1000,
  LIVE_BLOCKS = 100 * 1000,
  OCTAVES = 6, /* up to 512 bytes */
  MAX_THREADS = 64,
};

static size_t thread_count = 1;

/* The indexes of a table's blocks, in the order in which they are freed. */
static uint32_t order[LIVE_BLOCKS];

static void fill_and_empty(void) {
  void **table = new_table(LIVE_BLOCKS);
  uint64_t seed = 1;
  for (size_t done = 0; done < BLOCKS; done += LIVE_BLOCKS) {
    for (size_t i = 0; i < LIVE_BLOCKS; i++)
      table[i] = new_block(draw_size(&seed, OCTAVES));
    for (size_t i = 0; i < LIVE_BLOCKS; i++)
      free(table[order[i]]);
  }
  free(table);
}

static void lifo(void) {
  for (uint32_t i = 0; i < LIVE_BLOCKS; i++)
    order[i] = LIVE_BLOCKS - 1 - i;
  fill_and_empty();
}

static void fifo(void) {
  for (uint32_t i = 0; i < LIVE_BLOCKS; i++)
    order[i] = i;
  fill_and_empty();
}

static void shuffled(void) {
  uint64_t seed = 2;
  for (uint32_t i = 0; i < LIVE_BLOCKS; i++) {
    size_t place = draw(&seed, i + 1);
    order[i] = order[place];
    order[place] = i;
  }
  fill_and_empty();
}

/* Each phase fills as many bytes with blocks of a new size, and a few of them outlive it. The peak
 * shows whether memory freed at one size serves another. */
static void phases(void) {
  enum { PHASE_BYTES = 64 << 20, SURVIVES_ONE_IN = 500, MAX_SURVIVORS = 1 << 14 };
  static const size_t sizes[] = {32, 200, 64, 3000, 500, 20000, 100, 1000, 48, 8000};
  void **survivors = new_table(MAX_SURVIVORS);
  size_t survived = 0;
  uint64_t seed = 1;
  for (size_t phase = 0; phase < sizeof sizes / sizeof *sizes; phase++) {
    size_t count = PHASE_BYTES / sizes[phase];
    void **table = new_table(count);
    for (size_t i = 0; i < count; i++) {
      size_t size = sizes[phase] * 3 / 4 + draw(&seed, sizes[phase] / 2);
      void *block = memset(new_block(size), 1, size);
      if (draw(&seed, SURVIVES_ONE_IN) == 0 && survived < MAX_SURVIVORS)
        survivors[survived++] = block;
      else
        table[i] = block;
    }
    free_table(table, count);
  }
  free_table(survivors, survived);
}

static void *churn_alone(void *number) {
  enum { BLOCKS_PER_THREAD = 2000 };
  void **table = new_table(BLOCKS_PER_THREAD);
  uint64_t seed = (uintptr_t)number;
  churn(table, BLOCKS_PER_THREAD, 4 * BLOCKS / thread_count, OCTAVES, &seed);
  free_table(table, BLOCKS_PER_THREAD);
  return NULL;
}

static void threads(void) {
  run_threads(thread_count, churn_alone);
}

/* A ring of batches, long enough that waking the other thread is rare. */
enum { BATCH = 1000, RING = 32 };
static void *ring[RING][BATCH];
static sem_t empty_batches, full_batches;
static size_t batch_blocks = BATCH;
static unsigned passed_octaves = OCTAVES;

static void *produce_or_consume(void *is_consumer) {
  uint64_t seed = 1;
  for (size_t batch = 0; batch < BLOCKS / BATCH; batch++) {
    void **blocks = ring[batch % RING];
    sem_wait(is_consumer ? &full_batches : &empty_batches);
    for (size_t i = 0; i < batch_blocks; i++)
      if (is_consumer)
        free(blocks[i]);
      else
        blocks[i] = new_block(draw_size(&seed, passed_octaves));
    sem_post(is_consumer ? &empty_batches : &full_batches);
  }
  return NULL;
}

static void producer_consumer(void) {
  sem_init(&empty_batches, 0, RING);
  sem_init(&full_batches, 0, 0);
  run_threads(2, produce_or_consume);
}

/* The same with blocks of up to 32 KiB, as a server passes to its workers. */
static void pipeline(void) {
  passed_octaves = 2 * OCTAVES;
  batch_blocks = BATCH / 8;
  producer_consumer();
}

static void start_up(void) {
  free(new_block(1));
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } patterns[] = {
      {"lifo", lifo},         {"fifo", fifo},         {"random", shuffled},
      {"phases", phases},     {"threads", threads},   {"producer-consumer", producer_consumer},
      {"pipeline", pipeline}, {"start-up", start_up},
  };
  if (argc > 2)
    thread_count = strtoul(argv[2], NULL, 10);
  if (thread_count < 1 || thread_count > MAX_THREADS)
    errx(EXIT_FAILURE, "expected 1 to %d threads", MAX_THREADS);
  for (size_t i = 0; argc > 1 && i < sizeof patterns / sizeof *patterns; i++)
    if (strcmp(argv[1], patterns[i].name) == 0) {
      patterns[i].run();
      return EXIT_SUCCESS;
    }
  errx(EXIT_FAILURE, "expected the name of a pattern");
}
