#include "journal.h"

#include "library.h"
#include "runner.h"

#include "trace/memlib.h"

static job_event *journal, *unsettled;

void journal_open(job_event *events) {
  journal = events;
}

static job_event *append(job_event_kind kind, int64_t offset, uint64_t value, uint32_t size) {
  if (!journal || runner_outcome->event_count == runner_request.journal_size)
    return NULL;
  job_event *event = &journal[runner_outcome->event_count++];
  *event = (job_event){
      .kind = kind, .op = runner_outcome->op, .offset = offset, .value = value, .size = size};
  return event;
}

void journal_add(job_event_kind kind, const job_access *access, bool has_stack) {
  bool is_brief = runner_request.journals_briefly;
  if (is_brief && kind == EVENT_READ)
    return;
  job_event *event = append(kind, access->offset, access->value, access->size);
  if (!event)
    return;
  event->is_outside = (uint64_t)access->offset + access->size > mem_heapsize();
  /* An endless loop only reads, and must not take long to fill the journal. */
  if (has_stack && !is_brief &&
      (kind != EVENT_READ || runner_outcome->trail_count < JOB_TRAIL_LENGTH))
    library_stack(&event->stack);
  else
    event->stack = (job_stack){1, {access->place}};
  if (kind == EVENT_WRITE)
    unsettled = event;
}

void journal_settle(void) {
  if (unsettled && unsettled->size <= sizeof unsettled->value)
    memcpy(&unsettled->value, (char *)mem_heap_lo() + unsettled->offset, unsettled->size);
  unsettled = NULL;
}

void journal_end_call(void) {
  static unsigned char before[JOB_GLOBALS_SIZE], now[JOB_GLOBALS_SIZE];
  if (!journal)
    return;
  library_copy_globals(now);
  const job_globals *globals = &runner_outcome->globals;
  for (size_t at = 0; at + sizeof(uintptr_t) <= globals->size; at += sizeof(uintptr_t)) {
    uintptr_t value;
    memcpy(&value, now + at, sizeof value);
    if (memcmp(before + at, &value, sizeof value) != 0)
      append(EVENT_VARIABLE, (int64_t)(globals->place + at), value, sizeof value);
  }
  memcpy(before, now, globals->size);
  append(EVENT_RETURN, 0, mem_heapsize(), 0);
}

/* The table is open-addressed. Blocks that find it crowded are not counted. */
void journal_count_block(uint32_t place) {
  enum { MAX_PROBES = 32 };
  runner_outcome->path[runner_outcome->path_count++ % JOB_PATH_LENGTH] = place;
  for (uint32_t probe = 0; place && probe < MAX_PROBES; probe++) {
    job_block *block = &runner_outcome->blocks[(place + probe) % JOB_MAX_BLOCKS];
    if (block->place == place || block->place == 0) {
      block->place = place;
      block->runs++;
      return;
    }
  }
}
