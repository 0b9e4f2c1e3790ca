/* With -fsanitize=kernel-address, gcc and clang put a call before each access through a pointer and
 * bring no run-time library: this file is that library. It knows nothing of the solution's layout,
 * only who last wrote each byte of the heap.
 *
 * gcc leaves out the call for a store to an address that was just loaded, as in `*tag |= 1`. So a
 * payload counts as overwritten by its value when the op returns, not by the kind of access. That
 * also lets pass a solution that puts back what it borrowed, as the lab's drivers do. */
#include "probe.h"
#include "journal.h"
#include "library.h"
#include "runner.h"

#include "trace/memlib.h"

#include <sys/mman.h>

enum {
  /* A writer is remembered for this many bytes: the smallest tag in common use. */
  WORD = 4,
  /* Bytes of other blocks that one op may touch before all blocks are checked instead. */
  MAX_TOUCHED = 4096,
  /* A copy of a whole block's size reads the next block's tags, as the textbook's does. It is an
   * over-read only from this many bytes of another payload, or past the heap's end. */
  OVERREAD_BYTES = 8,
  /* Bytes handled in bulk that cost as much as one access, for the work limit. */
  BYTES_PER_ACCESS = 64,
  /* Added to a job_contents once unwritten memory has been read. Such a byte is never poisoned
   * again, because the read may have been the first half of a store that gcc did not report. */
  SEEN = 4,
};

typedef struct writer {
  uint32_t op, place : 31, is_spill : 1;
} writer;

/* The tables are indexed by offset, from `-margin`. */
static struct {
  unsigned char *start, *contents;
  writer *writers;
  int64_t margin, limit;
  int64_t extent; /* the end of what the tables say anything about */
} heap;

static struct {
  bool is_running;
  bool has_read;              /* the last access was a read of one word of the heap */
  int64_t own_start, own_end; /* the payload that realloc was given */
  int64_t new_size;           /* that realloc was asked for */
  int64_t copied_to;          /* how far the op has read from own_start without a gap */
  size_t foreign_bytes;       /* of those, how many were not the solution's to read */
  size_t touched_count;
  struct {
    int64_t offset;
    unsigned char value;
  } touched[MAX_TOUCHED];
  job_access stray; /* the write that lies furthest outside the heap */
  job_stack stray_stack;
  unsigned char watched_value;
} call;

static uint64_t access_count, bulk_bytes;

static void *reserve(size_t size) {
  void *table =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (table == MAP_FAILED)
    runner_fail(VERDICT_NO_RUNNER, "too little memory to follow the solution's accesses");
  return table;
}

static void reset_tables(void) {
  if (!heap.contents) {
    heap.start = mem_heap_lo();
    heap.margin = runner_request.has_margin ? (int64_t)mem_pagesize() : 0;
    heap.limit = (int64_t)memlib_limit();
    size_t size = (size_t)(heap.margin + heap.limit);
    heap.contents = (unsigned char *)reserve(size) + heap.margin;
    heap.writers = (writer *)reserve((size / WORD + 1) * sizeof(writer)) + heap.margin / WORD;
  }
  memset(heap.contents - heap.margin, CONTENTS_FRESH, (size_t)(heap.margin + heap.extent));
}

static void mark(int64_t offset, size_t size, job_contents contents) {
  memset(heap.contents + offset, (int)contents, size);
  bulk_bytes += size;
  if (offset + (int64_t)size > heap.extent)
    heap.extent = offset + (int64_t)size;
}

static writer *writer_of(int64_t offset) {
  return &heap.writers[(offset + heap.margin) / WORD - heap.margin / WORD];
}

static void blame(const job_access *access) {
  runner_outcome->culprit = *access;
  runner_outcome->culprit_heap_size = mem_heapsize();
  library_stack(&runner_outcome->culprit_stack);
}

static bool covers(const job_access *access, int64_t offset) {
  return offset >= access->offset && offset < access->offset + access->size;
}

static bool is_watched(uint32_t op) {
  return op != JOB_INIT && runner_request.watch_op == op + 1;
}

/* Blames the access that changes the watched byte. A load that still finds the old value is blamed
 * too, until a later access replaces it, because gcc does not report a store that directly follows
 * a load. */
static void watch(const job_access *access, probe_kind kind) {
  int64_t offset = runner_request.watch_offset;
  if (!is_watched(access->op) || !covers(access, offset))
    return;
  if (runner_request.watches_last_write
          ? kind == PROBE_WRITE
          : kind != PROBE_COPY && heap.start[offset] == call.watched_value)
    blame(access);
}

/* Remembers the live bytes that an access touches. Returns whether there are any. */
static bool touch_payloads(const job_access *access) {
  const unsigned char *first =
      memchr(heap.contents + access->offset, CONTENTS_PAYLOAD, access->size);
  if (!first)
    return false;
  for (int64_t at = first - heap.contents; covers(access, at) && call.touched_count < MAX_TOUCHED;
       at++) {
    if (heap.contents[at] != CONTENTS_PAYLOAD)
      continue;
    call.touched[call.touched_count].offset = at;
    call.touched[call.touched_count++].value = heap.start[at];
  }
  return true;
}

static void follow_copy(const job_access *access) {
  if (!covers(access, call.copied_to) || call.own_start == call.own_end)
    return;
  int64_t end = access->offset + access->size, heap_size = (int64_t)mem_heapsize();
  for (int64_t at = call.copied_to > call.own_end ? call.copied_to : call.own_end;
       at < end && call.foreign_bytes < OVERREAD_BYTES; at++)
    call.foreign_bytes += at >= heap_size || heap.contents[at] == CONTENTS_PAYLOAD;
  call.copied_to = end;
  if (call.foreign_bytes < OVERREAD_BYTES)
    return;
  runner_outcome->overreads++;
  if (runner_request.forbids_overread) {
    blame(access);
    runner_finish(VERDICT_OVERREAD);
  }
}

/* Whether a byte holds nothing that the solution wrote or was given, and has not been read yet. */
static bool is_unwritten(int64_t offset) {
  return heap.contents[offset] == CONTENTS_FRESH ||
         (heap.contents[offset] == CONTENTS_STALE &&
          (offset < call.own_start || offset >= call.own_end));
}

static void read_unwritten(job_access *access) {
  bool is_poisoned = runner_outcome->unwritten_reads < runner_request.poisoned_reads;
  bool has_any = false;
  for (int64_t at = access->offset; covers(access, at); at++) {
    /* What realloc reads of its own block may be half of a store as well. */
    if (heap.contents[at] == CONTENTS_STALE && !is_unwritten(at))
      mark(at, 1, CONTENTS_STALE + SEEN);
    if (!is_unwritten(at))
      continue;
    has_any = true;
    access->contents = heap.contents[at];
    mark(at, 1, access->contents + SEEN);
    if (is_poisoned)
      heap.start[at] ^= 0xff;
  }
  memcpy(&access->value, heap.start + access->offset, access->size < 8 ? access->size : 8);
  if (has_any && ++runner_outcome->unwritten_reads == runner_request.poisoned_reads)
    blame(access);
}

static void note_read(job_access *access, bool is_copy) {
  follow_copy(access);
  if (is_copy)
    return;
  read_unwritten(access);
  if (touch_payloads(access) && !runner_outcome->payload_read.number)
    runner_outcome->payload_read = *access;
  runner_outcome->trail[runner_outcome->trail_count++ % JOB_TRAIL_LENGTH] = *access;
  call.has_read = access->size <= sizeof access->value;
}

static bool is_outside(const job_access *access) {
  return access->offset < 0 || (uint64_t)access->offset + access->size > mem_heapsize();
}

static void note_write(const job_access *access) {
  if (is_outside(access) && (!is_outside(&call.stray) || !call.stray.number)) {
    call.stray = *access;
    library_stack(&call.stray_stack);
  }
  if (touch_payloads(access))
    return;
  mark(access->offset, access->size, CONTENTS_WRITTEN);
  bool is_copy = call.own_start != call.own_end && access->size > sizeof access->value;
  int64_t spill = is_copy ? access->offset + call.new_size : INT64_MAX;
  for (int64_t at = access->offset & -WORD; at < access->offset + access->size; at += WORD)
    *writer_of(at) = (writer){access->op, access->place & INT32_MAX, at >= spill};
}

/* If the word that was just read has changed, gcc left out the call for a store to it. This records
 * that store. */
static void settle_read(void) {
  const job_access *read = &runner_outcome->last_access;
  if (call.has_read && memcmp(&read->value, heap.start + read->offset, read->size) != 0) {
    journal_add(EVENT_WRITE, read, false);
    note_write(read);
  }
  journal_settle();
  call.has_read = false;
}

void probe_access(const void *address, size_t size, probe_kind kind, const void *caller) {
  if (!call.is_running || size == 0)
    return;
  settle_read();
  job_access *access = &runner_outcome->last_access;
  *access = (job_access){.number = ++access_count,
                         .offset = (intptr_t)((uintptr_t)address - (uintptr_t)heap.start),
                         .size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX,
                         .op = runner_outcome->op,
                         .place = library_place(caller)};
  if (access_count == runner_request.pause_access) {
    blame(access);
    runner_pause();
  }
  if (access->offset < -heap.margin || access->offset >= heap.limit)
    return;
  if (access->size > heap.limit - access->offset)
    access->size = (uint32_t)(heap.limit - access->offset);
  access->contents = heap.contents[access->offset] % SEEN;
  writer last = *writer_of(access->offset);
  access->writer_op = last.op;
  access->writer_place = last.place;
  access->is_spill = last.is_spill;
  watch(access, kind);
  if (kind != PROBE_COPY)
    journal_add(kind == PROBE_WRITE ? EVENT_WRITE : EVENT_READ, access, true);
  if (kind == PROBE_WRITE)
    note_write(access);
  else
    note_read(access, kind == PROBE_COPY);
}

void probe_enter(const replay *run, bool is_init) {
  call.own_start = call.own_end = 0;
  call.touched_count = call.foreign_bytes = 0;
  runner_outcome->trail_count = runner_outcome->payload_read.number = 0;
  runner_outcome->last_access.number = call.stray.number = 0;
  call.is_running = true;
  if (runner_request.keeps_globals && runner_outcome->round == 1)
    library_copy_globals(runner_outcome->globals.at_last);
  if (is_init) {
    reset_tables();
    return;
  }
  if (is_watched(runner_outcome->op))
    call.watched_value = heap.start[runner_request.watch_offset];
  trace_op op = run->source->ops[run->next_op];
  const replay_block *given = &run->blocks[op.slot];
  if (!given->pointer)
    return;
  mark(given->pointer - heap.start, given->size, CONTENTS_STALE);
  if (op.kind == TRACE_REALLOC) {
    call.own_start = call.copied_to = given->pointer - heap.start;
    call.own_end = call.own_start + given->size;
    call.new_size = op.size;
  }
}

static void check_payloads(replay *run) {
  bool is_suspect = call.touched_count == MAX_TOUCHED;
  for (size_t i = 0; i < call.touched_count; i++)
    is_suspect |= heap.start[call.touched[i].offset] != call.touched[i].value;
  if (!is_suspect)
    return;
  for (size_t slot = 0; slot < run->source->slot_count; slot++) {
    if (slot != run->source->ops[run->next_op].slot && !replay_check_block(run, slot)) {
      runner_outcome->fault = run->fault;
      runner_finish(VERDICT_BAD_BLOCK);
    }
  }
}

void probe_leave(replay *run, bool has_fixed_heap) {
  settle_read();
  call.is_running = false;
  journal_end_call();
  job_globals *globals = &runner_outcome->globals;
  if (runner_request.keeps_globals && runner_outcome->op == JOB_INIT)
    library_copy_globals(runner_outcome->round == 1 ? globals->at_first : globals->at_last);
  if (is_watched(runner_outcome->op) && !runner_request.watches_last_write &&
      heap.start[runner_request.watch_offset] == call.watched_value)
    runner_outcome->culprit.number = 0;
  check_payloads(run);
  /* The heap may have grown over the write since it was made. */
  bool has_strayed = call.stray.number && is_outside(&call.stray) && !has_fixed_heap;
  runner_outcome->stray_writes += has_strayed;
  if (has_strayed && runner_request.forbids_stray_write) {
    runner_outcome->culprit = call.stray;
    runner_outcome->culprit_stack = call.stray_stack;
    runner_finish(VERDICT_STRAY_WRITE);
  }
}

void probe_adopt(const replay_block *block) {
  if (block->pointer)
    mark(block->pointer - heap.start, block->size, CONTENTS_PAYLOAD);
}

bool probe_is_at_work_limit(void) {
  return runner_request.work_limit &&
         access_count + bulk_bytes / BYTES_PER_ACCESS > runner_request.work_limit;
}
