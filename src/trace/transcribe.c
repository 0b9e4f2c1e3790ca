#include "transcribe.h"

#include "write.h"

#include <glib.h>

typedef struct scribe {
  FILE *stream;
  GHashTable *id_at;    /* by address, for live blocks */
  GArray *sizes;        /* uint32_t, by id */
  GArray *idle_ids;     /* uint32_t; to use them again makes a trace compress far better */
  GHashTable *requests; /* counts, by size */
  uint64_t realloc_from;
  transcript result;
} scribe;

static void write_call(scribe *self, trace_op op, uint32_t id) {
  trace_write_op(op, id, self->stream);
  self->result.calls[op.kind]++;
  self->result.total++;
}

/* Forgets the block at an address, and returns its id, or TRACE_NULL_ID if there is none. */
static uint32_t detach(scribe *self, uint64_t address) {
  void *value;
  if (!g_hash_table_steal_extended(self->id_at, GSIZE_TO_POINTER(address), NULL, &value))
    return TRACE_NULL_ID;
  uint32_t id = GPOINTER_TO_UINT(value);
  self->result.live_bytes -= g_array_index(self->sizes, uint32_t, id);
  return id;
}

static void write_free(scribe *self, uint32_t id) {
  if (id == TRACE_NULL_ID)
    return;
  write_call(self, (trace_op){.kind = TRACE_FREE}, id);
  g_array_append_val(self->idle_ids, id);
}

static uint32_t take_id(scribe *self) {
  GArray *idle = self->idle_ids;
  if (idle->len == 0)
    return g_array_set_size(self->sizes, self->sizes->len + 1)->len - 1;
  uint32_t id = g_array_index(idle, uint32_t, idle->len - 1);
  g_array_set_size(idle, idle->len - 1);
  return id;
}

static void count_request(scribe *self, uint32_t size) {
  void *key = GUINT_TO_POINTER(size);
  size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(self->requests, key));
  g_hash_table_insert(self->requests, key, GSIZE_TO_POINTER(count + 1));
}

/* `id` is that of the block that a realloc resizes, else TRACE_NULL_ID. */
static void write_request(scribe *self, trace_op_kind kind, spool_event event, uint32_t id) {
  /* A block still thought to be here was freed in a way that the recorder does not see. */
  write_free(self, detach(self, event.address));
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
  g_hash_table_insert(self->id_at, GSIZE_TO_POINTER(event.address), GUINT_TO_POINTER(id));
  g_array_index(self->sizes, uint32_t, id) = op.size;
  self->result.live_bytes += op.size;
  self->result.peak_bytes = MAX(self->result.peak_bytes, self->result.live_bytes);
}

static void transcribe_free(scribe *self, uint64_t address) {
  uint32_t id = detach(self, address);
  if (id != TRACE_NULL_ID)
    write_free(self, id);
  else if (address)
    self->result.foreign++;
  else
    write_call(self, (trace_op){.kind = TRACE_FREE}, TRACE_NULL_ID);
}

static void transcribe_event(scribe *self, spool_event event) {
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
    write_request(self, TRACE_REALLOC, event, detach(self, self->realloc_from));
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

/* The command line as one line of text. */
static char *command_line(const spool_header *header) {
  char line[SPOOL_COMMAND];
  for (size_t i = 0; i < SPOOL_COMMAND; i++)
    line[i] = (char)(g_ascii_iscntrl(header->command[i]) ? ' ' : header->command[i]);
  return g_strchomp(g_utf8_make_valid(line, SPOOL_COMMAND));
}

/* An event makes three calls at most, and one block. */
static bool has_room(const scribe *self) {
  return self->result.total + 3 <= TRACE_MAX_OPS && self->sizes->len + 2 < TRACE_MAX_SLOTS;
}

bool spool_read_header(FILE *spool, spool_header *header) {
  return fread(header, sizeof *header, 1, spool) == 1 && header->pid != 0;
}

transcript transcribe(FILE *spool, const spool_header *header, FILE *stream) {
  g_autoptr(GHashTable) id_at = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) requests = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  g_autoptr(GArray) idle_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  scribe self = {
      .stream = stream, .id_at = id_at, .sizes = sizes, .idle_ids = idle_ids, .requests = requests};
  g_autofree char *comment = command_line(header);
  trace_write_header(comment, stream);

  uint64_t left = header->events;
  spool_event event;
  fseek(spool, SPOOL_WINDOW, SEEK_SET);
  for (; left && has_room(&self) && fread_unlocked(&event, sizeof event, 1, spool) == 1; left--)
    transcribe_event(&self, event);
  self.result.is_full = !has_room(&self);
  self.result.live_blocks = g_hash_table_size(id_at);
  g_hash_table_foreach(requests, rank_size, &self.result);
  return self.result;
}
