#include "transcribe.h"

#include "stack_reader.h"

#include "io/shell_word.h"
#include "trace/callers.h"
#include "trace/write.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Ids are kept in a shadow of the program's heap, a cell for each place where a block can start.
 * That has the program's own locality; a hash table of addresses takes several times as long. */
enum { CELL_SPAN = 8, PAGE_SPAN = 4096 };

/* Sizes below this are counted in an array, and the rest in a hash table. */
enum { SMALL_SIZES = 4096 };

struct transcriber {
  int spool;
  spool_header *header; /* mapped, so its count of events is current */
  uint64_t events_done;
  FILE *stream;       /* NULL until the trace has its header */
  GHashTable *shadow; /* by page: arrays of uint32_t, each an id plus 1, or 0 */
  GArray *sizes;      /* uint32_t, by id */
  GArray *idle_ids;   /* uint32_t; to use them again makes a trace compress far better */
  uint32_t small_requests[SMALL_SIZES];
  GHashTable *large_requests;
  uint64_t realloc_from;
  stack_reader *stacks;
  transcript result;
};

static uint32_t *cell_of(transcriber *self, uint64_t address) {
  void *key = GSIZE_TO_POINTER(address / PAGE_SPAN);
  uint32_t *cells = g_hash_table_lookup(self->shadow, key);
  if (!cells) {
    cells = g_new0(uint32_t, PAGE_SPAN / CELL_SPAN);
    g_hash_table_insert(self->shadow, key, cells);
  }
  return &cells[address % PAGE_SPAN / CELL_SPAN];
}

static void write_call(transcriber *self, trace_op op, uint32_t id) {
  trace_write_op(op, id, self->stream);
  self->result.calls[op.kind]++;
  self->result.total++;
}

/* Forgets a cell's block, and returns its id, or TRACE_NULL_ID if there is none. */
static uint32_t detach(transcriber *self, uint32_t *cell) {
  if (!*cell)
    return TRACE_NULL_ID;
  uint32_t id = *cell - 1;
  *cell = 0;
  self->result.live_bytes -= g_array_index(self->sizes, uint32_t, id);
  self->result.live_blocks--;
  return id;
}

static void write_free(transcriber *self, uint32_t id) {
  if (id == TRACE_NULL_ID)
    return;
  write_call(self, (trace_op){.kind = TRACE_FREE}, id);
  g_array_append_val(self->idle_ids, id);
}

static uint32_t take_id(transcriber *self) {
  GArray *idle = self->idle_ids;
  if (idle->len == 0)
    return g_array_set_size(self->sizes, self->sizes->len + 1)->len - 1;
  uint32_t id = g_array_index(idle, uint32_t, idle->len - 1);
  g_array_set_size(idle, idle->len - 1);
  return id;
}

static void count_request(transcriber *self, uint32_t size) {
  if (size < SMALL_SIZES) {
    self->small_requests[size]++;
    return;
  }
  void *key = GUINT_TO_POINTER(size);
  size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(self->large_requests, key));
  g_hash_table_insert(self->large_requests, key, GSIZE_TO_POINTER(count + 1));
}

/* `id` is that of the block that a realloc resizes, else TRACE_NULL_ID. */
static void write_request(transcriber *self, trace_op_kind kind, spool_event event, uint32_t id) {
  uint32_t *cell = cell_of(self, event.address);
  /* A block still thought to be here was freed in a way that the recorder does not see. */
  write_free(self, detach(self, cell));
  if (event.size > TRACE_MAX_SIZE || UINT64_C(1) << event.alignment_log2 > TRACE_MAX_ALIGNMENT) {
    write_free(self, id);
    self->result.oversized++;
    return;
  }
  if (kind == TRACE_REALLOC && event.size == 0) { /* in a trace, that would only free */
    write_free(self, id);
    id = TRACE_NULL_ID;
    kind = TRACE_MALLOC;
  }
  if (id == TRACE_NULL_ID)
    id = take_id(self);
  trace_op op = {.kind = kind & 7U,
                 .alignment_log2 = event.alignment_log2 & 31U,
                 .size = (uint32_t)event.size};
  write_call(self, op, id);
  count_request(self, op.size);
  *cell = id + 1;
  self->result.live_blocks++;
  g_array_index(self->sizes, uint32_t, id) = op.size;
  self->result.live_bytes += op.size;
  self->result.peak_bytes = MAX(self->result.peak_bytes, self->result.live_bytes);
}

static void transcribe_free(transcriber *self, uint64_t address) {
  uint32_t id = detach(self, cell_of(self, address));
  if (id != TRACE_NULL_ID)
    write_free(self, id);
  else if (address)
    self->result.foreign++;
  else
    write_call(self, (trace_op){.kind = TRACE_FREE}, TRACE_NULL_ID);
}

static void transcribe_event(transcriber *self, spool_event event) {
  switch (event.kind) {
  case SPOOL_MALLOC:
    write_request(self, TRACE_MALLOC, event, TRACE_NULL_ID);
    break;
  case SPOOL_CALLOC:
    write_request(self, TRACE_CALLOC, event, TRACE_NULL_ID);
    break;
  case SPOOL_ALIGNED:
    write_request(self, TRACE_ALIGNED, event, TRACE_NULL_ID);
    break;
  case SPOOL_FREE:
    transcribe_free(self, event.address);
    break;
  case SPOOL_REALLOC_FROM:
    self->realloc_from = event.address;
    break;
  case SPOOL_REALLOC_TO:
    write_request(self, TRACE_REALLOC, event, detach(self, cell_of(self, self->realloc_from)));
    break;
  case SPOOL_STACK:
    stack_reader_take(self->stacks, event, self->stream);
    break;
  default:
    self->result.failed++;
  }
}

static void rank_size(void *size, void *requests, void *context) {
  transcript *result = context;
  __typeof__(*result->common) entry = {GPOINTER_TO_UINT(size), GPOINTER_TO_SIZE(requests)};
  for (size_t i = 0; i < COMMON_SIZES; i++) {
    if (entry.requests > result->common[i].requests) {
      __typeof__(entry) displaced = result->common[i];
      result->common[i] = entry;
      entry = displaced;
    }
  }
}

/* An event makes three calls at most, and one block. */
static bool has_room(const transcriber *self) {
  return self->result.total + 3 <= TRACE_MAX_OPS && self->sizes->len + 2 < TRACE_MAX_SLOTS;
}

transcriber *transcriber_open(const char *path, const wrapper_rules *rules) {
  transcriber *self = g_new0(transcriber, 1);
  self->stacks = stack_reader_new(rules);
  self->shadow = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  self->large_requests = g_hash_table_new(NULL, NULL);
  self->sizes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  self->idle_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  self->spool = open(path, O_RDONLY | O_CLOEXEC);
  self->header = MAP_FAILED;
  if (lseek(self->spool, 0, SEEK_END) >= (off_t)sizeof(spool_header))
    self->header = mmap(NULL, sizeof(spool_header), PROT_READ, MAP_SHARED, self->spool, 0);
  if (self->header != MAP_FAILED && self->header->pid)
    return self;
  transcriber_free(self);
  return NULL;
}

void transcriber_free(transcriber *self) {
  if (self->header != MAP_FAILED)
    munmap(self->header, sizeof(spool_header));
  if (self->spool >= 0)
    close(self->spool);
  stack_reader_free(self->stacks);
  g_hash_table_unref(self->shadow);
  g_hash_table_unref(self->large_requests);
  g_array_unref(self->sizes);
  g_array_unref(self->idle_ids);
  g_free(self);
}

const spool_header *transcriber_header(const transcriber *self) {
  return self->header;
}

bool transcriber_advance(transcriber *self, FILE *stream) {
  if (!self->stream) {
    g_autofree char *comment = shell_line(self->header->command, SPOOL_COMMAND);
    trace_write_header(comment, self->header->pointer_size, stream);
    if (self->header->has_callers)
      callers_write_header(stream);
    self->stream = stream;
  }
  spool_event events[SPOOL_WINDOW_EVENTS];
  uint64_t waiting = self->header->events - self->events_done;
  size_t count = MIN(waiting, SPOOL_WINDOW_EVENTS), size = count * sizeof *events;
  if (!count || !has_room(self) ||
      pread(self->spool, events, size, spool_offset(self->events_done)) != (ssize_t)size)
    return false;
  for (size_t i = 0; i < count && has_room(self); i++)
    transcribe_event(self, events[i]);
  self->events_done += count;
  return true;
}

transcript transcriber_finish(transcriber *self, FILE *stream) {
  /* A process that outlives the command might add events for ever. */
  uint64_t events = self->header->events;
  while (transcriber_advance(self, stream) && self->events_done < events)
    continue;
  self->result.is_full = !has_room(self);
  for (size_t size = 0; size < SMALL_SIZES; size++)
    rank_size(GSIZE_TO_POINTER(size), GSIZE_TO_POINTER(self->small_requests[size]), &self->result);
  g_hash_table_foreach(self->large_requests, rank_size, &self->result);
  return self->result;
}
