/* Usage: runner SOLUTION.so, with a job open on JOB_DESCRIPTOR. */
#include "journal.h"
#include "library.h"
#include "probe.h"
#include "runner.h"
#include "watchdog.h"

#include "trace/memlib.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char *path;
static library mm;
static replay run;

/* The solution as it is timed. */

static void *bare_start(const void *settings) {
  (void)settings;
  if (mm.needs_reloading)
    library_reload(&mm, path);
  /* Some courses pass the driver's list of ranges, and NULL where there is none. */
  bool has_started = runner_request.init_answer == ANSWER_BOOL
                         ? ((bool (*)(void))mm.init)()
                         : ((int (*)(void *))mm.init)(NULL) >= 0;
  return has_started ? &mm : NULL;
}

static void *bare_malloc(void *heap, size_t size) {
  (void)heap;
  return mm.malloc(size);
}

static void bare_free(void *heap, void *pointer) {
  (void)heap;
  mm.free(pointer);
}

/* Only a verified run knows the old size, and only there do the contents matter. */
static void *emulate_realloc(void *pointer, size_t size) {
  void *moved = size ? mm.malloc(size) : NULL;
  size_t old_size = run.blocks ? run.blocks[run.source->ops[run.next_op].slot].size : 0;
  if (moved && pointer)
    memmove(moved, pointer, old_size < size ? old_size : size);
  if (pointer && (moved || !size))
    mm.free(pointer);
  return moved;
}

static void *bare_realloc(void *heap, void *pointer, size_t size) {
  (void)heap;
  if (runner_request.emulates_realloc)
    return emulate_realloc(pointer, size);
  if (!mm.realloc)
    runner_fail(VERDICT_NOT_LOADED, "it has no mm_realloc, which the trace calls");
  return mm.realloc(pointer, size);
}

static void *bare_calloc(void *heap, size_t size) {
  if (mm.calloc)
    return mm.calloc(1, size);
  void *block = bare_malloc(heap, size);
  return block ? memset(block, 0, size) : NULL;
}

static void bare_run(void *heap, const trace *source, void **blocks);

static const allocator bare = {.start = bare_start,
                               .malloc = bare_malloc,
                               .free = bare_free,
                               .realloc = bare_realloc,
                               .calloc = bare_calloc,
                               .run = bare_run};

static void bare_run(void *heap, const trace *source, void **blocks) {
  allocator_run(&bare, heap, source, blocks);
}

/* The solution as it is verified. */

static void enter(uint32_t op) {
  runner_outcome->op = op;
  if (runner_request.is_probed)
    probe_enter(&run, op == JOB_INIT);
  if (++runner_outcome->calls == runner_request.pause_call)
    runner_pause();
}

static void *leave(void *result) {
  if (runner_request.is_probed)
    probe_leave(&run, mm.has_fixed_heap);
  return result;
}

static void *watched_start(const void *settings) {
  enter(JOB_INIT);
  return leave(bare_start(settings));
}

static void *watched_malloc(void *heap, size_t size) {
  enter((uint32_t)run.next_op);
  return leave(bare_malloc(heap, size));
}

static void watched_free(void *heap, void *pointer) {
  enter((uint32_t)run.next_op);
  bare_free(heap, pointer);
  leave(NULL);
}

static void *watched_realloc(void *heap, void *pointer, size_t size) {
  enter((uint32_t)run.next_op);
  return leave(bare_realloc(heap, pointer, size));
}

static void *watched_calloc(void *heap, size_t size) {
  enter((uint32_t)run.next_op);
  return leave(bare_calloc(heap, size));
}

static const allocator watched = {.start = watched_start,
                                  .malloc = watched_malloc,
                                  .free = watched_free,
                                  .realloc = watched_realloc,
                                  .calloc = watched_calloc};

/* Courses disagree on what mm_checkheap returns for a sound heap, and many checkers only print.
 * So a complaint is anything that it does now and did not do on the heap that mm_init made. */
static void consult_checker(void) {
  static int usual_answer;
  static bool usually_prints;
  if (!mm.checkheap || runner_request.checker_answer == ANSWER_NONE)
    return;
  runner_outcome->in_checker = true;
  /* What is left in the output is then the checker's own. */
  if (ftruncate(STDOUT_FILENO, 0) != 0 || lseek(STDOUT_FILENO, 0, SEEK_SET) != 0)
    runner_fail(VERDICT_NO_RUNNER, "the output cannot be rewound");
  int answer = 0;
  if (runner_request.checker_answer == ANSWER_BOOL)
    answer = !((bool (*)(int))mm.checkheap)(0);
  else if (runner_request.checker_answer == ANSWER_INT)
    answer = ((int (*)(int))mm.checkheap)(0);
  else
    ((void (*)(int))mm.checkheap)(0);
  bool prints = lseek(STDOUT_FILENO, 0, SEEK_CUR) > 0;
  if (runner_outcome->op == JOB_INIT) {
    usual_answer = runner_request.checker_answer == ANSWER_INT ? answer : 0;
    usually_prints = prints || runner_request.checker_answer == ANSWER_BOOL;
  }
  if (answer != usual_answer || (prints && !usually_prints))
    runner_finish(VERDICT_COMPLAINT);
  runner_outcome->in_checker = false;
}

static void record_step(job_step *steps) {
  /* FNV's prime: any odd multiplier with high bits would do. */
  const uint64_t mixer = 0x100000001b3;
  uint32_t op = runner_outcome->op = (uint32_t)run.next_op - 1;
  const replay_block *block = &run.blocks[run.source->ops[op].slot];
  job_step step = {.offset = block->pointer ? block->pointer - (unsigned char *)mem_heap_lo() : -1,
                   .heap_size = mem_heapsize()};
  runner_outcome->digest =
      ((runner_outcome->digest ^ (uint64_t)step.offset) * mixer ^ step.heap_size) * mixer;
  if (runner_request.keeps_steps)
    steps[op] = step;
  if (runner_request.is_probed)
    probe_adopt(block);
}

static void verify(const trace *source, job *shared) {
  runner_outcome->digest = 0;
  if (replay_begin(&run, source, &watched, runner_request.alignment)) {
    run.fills = runner_request.has_fills ? job_fills(shared) : NULL;
    consult_checker();
    while (replay_step(&run)) {
      record_step(job_steps(shared, source->op_count));
      consult_checker();
      if (probe_is_at_work_limit() || watchdog_is_late())
        runner_finish(VERDICT_GAVE_UP);
    }
  }
  replay_end(&run);
  runner_outcome->fault = run.fault;
  if (run.fault.kind == REPLAY_OUT_OF_MEMORY)
    runner_fail(VERDICT_NO_RUNNER, "too little memory to replay the trace");
  if (run.fault.kind != REPLAY_OK)
    runner_finish(VERDICT_BAD_BLOCK);
}

/* Under a time limit, a trace is repeated only if that is quick. */
static bool has_time_for_round(void) {
  enum { QUICK_SHARE = 20 };
  return runner_outcome->round == 1 || !runner_request.time_limit_ms ||
         QUICK_SHARE * 1000 * timing_clock(CLOCK_THREAD_CPUTIME_ID) < runner_request.time_limit_ms;
}

static void discard_output(void) {
  fflush(stdout);
  int sink = open("/dev/null", O_WRONLY);
  dup2(sink, STDOUT_FILENO);
  dup2(sink, STDERR_FILENO);
  close(sink);
}

static void measure(const trace *source) {
  uint64_t heap_size = mem_heapsize();
  discard_output();
  watchdog_allow_long_calls();
  /* A driver times a heap whose pages it has used before. */
  for (uint64_t at = 0; at < runner_request.warm_bytes && at < memlib_limit(); at += mem_pagesize())
    ((volatile char *)mem_heap_lo())[at] = 0;
  memlib_charge_growth(runner_request.charges_growth != 0);
  double start = timing_clock(CLOCK_MONOTONIC), used = timing_clock(CLOCK_THREAD_CPUTIME_ID);
  runner_outcome->seconds = timing_measure(source, &bare, runner_request.timing_ms / 1000.0);
  runner_outcome->processor_share =
      (timing_clock(CLOCK_THREAD_CPUTIME_ID) - used) / (timing_clock(CLOCK_MONOTONIC) - start);
  if (runner_outcome->seconds.best == 0) {
    runner_outcome->fault.kind = REPLAY_NO_START;
    runner_finish(VERDICT_BAD_BLOCK);
  }
  timing *seconds = &runner_outcome->seconds;
  /* The drivers average their runs, so the median stands for the best. The spread is kept. */
  *seconds = (timing){seconds->median, 2 * seconds->median - seconds->best};
  /* The size that is reported is the verified run's. */
  mem_reset_brk();
  mem_sbrk((mem_increment)heap_size);
}

static void read_team(void) {
  for (size_t i = 0; i < JOB_TEAM_FIELDS; i++)
    snprintf(runner_outcome->team[i], JOB_TEXT_SIZE, "%s", mm.team[i] ? mm.team[i] : "");
  runner_outcome->has_team = true;
}

/* The classic driver gets its heap from malloc, which maps it just below the C library. Solutions
 * that step back from their first block read the header of malloc's chunk, and its size leads them
 * on to the library's first bytes. Some pass only by what they find there, so the same is here. */
static void open_margins(void) {
  enum { MALLOC_ALIGNMENT = 16, CHUNK_IS_MAPPED = 2 };
  size_t page = mem_pagesize(), *start = mem_heap_lo();
  size_t length = (memlib_limit() + MALLOC_ALIGNMENT + page - 1) / page * page;
  char *end = (char *)start - MALLOC_ALIGNMENT + length;
  if (mprotect((char *)start - page, length + 2 * page, PROT_READ | PROT_WRITE) != 0)
    return;
  start[-1] = (size_t)(end - (char *)(start - 2)) | CHUNK_IS_MAPPED;
  memcpy(end, ELFMAG, sizeof ELFMAG);
}

static void open_heap(void) {
  if (runner_request.heap_limit != (size_t)runner_request.heap_limit ||
      memlib_open_at((uintptr_t)runner_request.heap_address, (size_t)runner_request.heap_limit))
    runner_fail(VERDICT_NO_RUNNER, "cannot reserve the heap; try a smaller --heap-limit");
  runner_outcome->heap_address = (uintptr_t)mem_heap_lo();
  if (runner_request.has_margin)
    open_margins();
}

static job *map_job(void) {
  struct stat file;
  if (fstat(JOB_DESCRIPTOR, &file) != 0)
    return NULL;
  job *shared =
      mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, JOB_DESCRIPTOR, 0);
  close(JOB_DESCRIPTOR);
  return shared != MAP_FAILED && shared->request.job_size == sizeof(job) ? shared : NULL;
}

int main(int argc, char **argv) {
  job *shared = argc == 2 ? map_job() : NULL;
  if (!shared)
    return 2;
  runner_request = shared->request;
  runner_outcome = &shared->outcome;
  trace source = {.ops = job_ops(shared),
                  .op_count = runner_request.op_count,
                  .slot_count = runner_request.slot_count};
  if (!runner_request.keeps_output)
    discard_output();
  else if (runner_request.is_probed)
    setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash loses none of it */

  if (runner_request.journal_size)
    journal_open(job_events(shared, source.op_count));
  open_heap();
  watchdog_start();
  path = argv[1];
  mm = library_load(path);
  if (runner_request.reads_team && mm.team)
    read_team();
  for (runner_outcome->round = 1;
       runner_outcome->round <= runner_request.rounds && has_time_for_round();
       runner_outcome->round++)
    verify(&source, shared);
  if (runner_request.is_timed)
    measure(&source);
  runner_finish(VERDICT_PASSED);
}
