/* Several processes on one heap, and what the others find when one dies. */
#include "ledger.h"
#include "unit.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 64 << 10, WRITERS = 3 };

/* What the processes have in common beside the heap's file. */
static struct {
  pthread_mutex_t mutex;
  _Atomic size_t rounds;
} * common;

static int file;
static char *buffer;
static unsigned reports;

static void lock(void *context) {
  (void)context;
  if (pthread_mutex_lock(&common->mutex) == EOWNERDEAD)
    pthread_mutex_consistent(&common->mutex);
}

static void unlock(void *context) {
  (void)context;
  pthread_mutex_unlock(&common->mutex);
}

static void report(void *context, snug_misuse misuse, const void *pointer) {
  (void)context;
  if (misuse != SNUG_CORRUPT_HEAP || pointer)
    abort();
  reports++;
}

static const snug_heap_config locked = {.lock = lock, .unlock = unlock, .on_misuse = report};

static char *map_file(void) {
  return mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

static int open_file(void **state) {
  (void)state;
  common = mmap(NULL, sizeof *common, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  file = memfd_create("heap", 0);
  return ftruncate(file, SIZE) || pthread_mutex_init(&common->mutex, &kind) ||
         (buffer = map_file()) == MAP_FAILED;
}

/* In the child, gives the heap at another address, with the parent's gone; in the parent, NULL. */
static snug_heap *fork_attached(pid_t *child, const snug_heap_config *config) {
  if ((*child = fork()))
    return NULL;
  char *own = map_file();
  munmap(buffer, SIZE);
  snug_heap *heap = snug_heap_attach(own, SIZE, config);
  if (!heap)
    _exit(EXIT_FAILURE);
  return heap;
}

static int status_of(pid_t child) {
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  return status;
}

TEST(processes_use_one_heap_at_once_each_at_its_own_address) {
  snug_heap *made = snug_heap_init(buffer, SIZE, &locked);
  struct ledger *ledgers[WRITERS + 1];
  pid_t children[WRITERS];
  for (uint32_t each = 0; each <= WRITERS; each++)
    ledgers[each] = ledger_make(made, each);
  for (size_t each = 0; each < WRITERS; each++) {
    snug_heap *heap = fork_attached(&children[each], &locked);
    if (heap) {
      ledger_churn(heap, snug_heap_pointer(heap, (size_t)((char *)ledgers[each] - buffer)), 100000);
      _exit(reports != 0);
    }
  }
  ledger_churn(made, ledgers[WRITERS], 100000);
  for (size_t each = 0; each < WRITERS; each++)
    assert_int_equal(status_of(children[each]), 0);
  for (size_t each = 0; each <= WRITERS; each++) {
    assert_true(ledger_holds(made, ledgers[each]));
    ledger_drop(made, ledgers[each]);
  }
  assert_int_equal(snug_heap_get_stats(made).used, 0);
  assert_int_equal(snug_heap_interruptions(made), 0);
}

static void die(void *context, const snug_event *event) {
  (void)context, (void)event;
  raise(SIGKILL);
}

/* No hook runs inside a change, so this sets that mark as docs/arenas.md gives it. The processes
 * in deaths.c do die there. */
static void let_a_process_die_in_malloc(bool is_changing) {
  snug_heap_config config = locked;
  config.on_alloc = die;
  pid_t child;
  snug_heap *heap = fork_attached(&child, &config);
  if (heap)
    _exit(!snug_heap_malloc(heap, 1000));
  assert_int_equal(WTERMSIG(status_of(child)), SIGKILL);
  enum { MARK_OFFSET = 35, CHANGING = 4 };
  if (is_changing)
    buffer[MARK_OFFSET] = CHANGING;
  reports = 0;
}

TEST(a_death_outside_a_change_is_counted_and_costs_one_block) {
  snug_heap *made = snug_heap_init(buffer, SIZE, &locked);
  let_a_process_die_in_malloc(false);
  snug_heap_free(made, snug_heap_malloc(made, 10));
  assert_int_equal(snug_heap_interruptions(made), 1);
  let_a_process_die_in_malloc(false);
  snug_heap *heap = snug_heap_attach(buffer, SIZE, &locked);
  assert_int_equal(snug_heap_interruptions(heap), 2);
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_int_equal(stats.allocations - stats.frees, 2);
  assert_int_equal(reports, 0);
  snug_heap_detach(heap);
}

static bool visit_nothing(void *context, const snug_block *block) {
  (void)context, (void)block;
  abort();
}

static void assert_every_call_is_refused(snug_heap *heap, char *block) {
  reports = 0;
  assert_null(snug_heap_malloc(heap, 1));
  assert_null(snug_heap_calloc(heap, 1, 1));
  assert_null(snug_heap_aligned_alloc(heap, 64, 1));
  assert_null(snug_heap_realloc(heap, block, 1));
  snug_heap_free(heap, block);
  assert_int_equal(snug_heap_usable_size(heap, block), 0);
  assert_int_equal(snug_heap_largest_request(heap), 0);
  assert_false(snug_heap_walk(heap, visit_nothing, NULL));
  assert_int_equal(reports, 8);
}

TEST(a_death_inside_a_change_stops_every_user_until_a_reset) {
  static char before[SIZE];
  snug_heap *made = snug_heap_init(buffer, SIZE, &locked);
  snug_heap *heap = snug_heap_attach(buffer, SIZE, &locked);
  char *block = memcpy(snug_heap_malloc(heap, 100), "kept", 5);
  snug_heap_set_root(heap, block);
  let_a_process_die_in_malloc(true);
  assert_int_equal(snug_heap_refusal(buffer, SIZE, &locked), SNUG_REFUSED_INTERRUPTED);
  assert_int_equal(snug_heap_interruptions(heap), 1);

  memcpy(before, buffer, SIZE);
  assert_every_call_is_refused(heap, block);
  assert_every_call_is_refused(made, block);
  assert_null(snug_heap_attach(buffer, SIZE, &locked));
  assert_true(!memcmp(before, buffer, SIZE));
  assert_string_equal(snug_heap_root(heap), "kept");
  assert_non_null(snug_heap_check(heap).invariant);

  snug_heap_reset(heap);
  assert_non_null(snug_heap_malloc(made, 1));
  assert_int_equal(snug_heap_refusal(buffer, SIZE, &locked), SNUG_NOT_REFUSED);
  snug_heap_detach(heap);
}

/* What must hold for a heap that goes on after a death. */
static void assert_usable(snug_heap *heap) {
  struct ledger *ledger = snug_heap_root(heap);
  assert_true(ledger_holds(heap, ledger));
  ledger_churn(heap, ledger, 100);
  ledger_flood(heap);
  assert_true(ledger_holds(heap, ledger));
  ledger_drop(heap, ledger);
  assert_null(snug_heap_check(heap).invariant);
  /* A realloc holds two blocks for a moment, and the largest has some 600 bytes. */
  assert_in_range(snug_heap_get_stats(heap).used, 0, 1300);
}

TEST(a_survivor_of_a_killed_writer_goes_on_unharmed_or_is_told) {
  for (uint32_t seed = 0; seed < 100; seed++) {
    snug_heap *made = snug_heap_init(buffer, SIZE, &locked);
    snug_heap_set_root(made, ledger_make(made, seed));
    common->rounds = reports = 0;
    pid_t child;
    snug_heap *heap = fork_attached(&child, &locked);
    if (heap)
      for (;; common->rounds++)
        ledger_churn(heap, snug_heap_root(heap), 10);
    while (common->rounds <= seed && !waitpid(child, NULL, WNOHANG))
      usleep(100);
    kill(child, SIGKILL);
    assert_int_equal(WTERMSIG(status_of(child)), SIGKILL);

    void *block = snug_heap_malloc(made, 1);
    assert_int_equal(reports, !block);
    snug_heap_free(made, block);
    assert_int_equal(snug_heap_refusal(buffer, SIZE, &locked),
                     block ? SNUG_NOT_REFUSED : SNUG_REFUSED_INTERRUPTED);
    assert_true(ledger_holds(made, snug_heap_root(made)));
    if (block)
      assert_usable(made);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(processes_use_one_heap_at_once_each_at_its_own_address),
      cmocka_unit_test(a_death_outside_a_change_is_counted_and_costs_one_block),
      cmocka_unit_test(a_death_inside_a_change_stops_every_user_until_a_reset),
      cmocka_unit_test(a_survivor_of_a_killed_writer_goes_on_unharmed_or_is_told),
  };
  return cmocka_run_group_tests(tests, open_file, NULL);
}
