#include "snapshot.h"

/* The heap is kept in cells of the smallest tag in common use. */
enum { CELL = 4 };

typedef struct cell {
  unsigned char bytes[CELL];
  bool is_data; /* of the program, or of a copy */
  const job_event *writer, *sizer;
} cell;

static int compare_places(const void *a, const void *b) {
  return (a > b) - (a < b);
}

snapshot *snapshot_new(const trial *run) {
  snapshot *self = g_new0(snapshot, 1);
  self->run = run;
  self->cells = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  self->variables = g_tree_new(compare_places);
  self->payloads = g_array_new(FALSE, TRUE, sizeof(layout_span));
  g_array_set_size(self->payloads, (unsigned)run->source->slot_count);
  return self;
}

void snapshot_discard(snapshot *self) {
  g_hash_table_unref(self->cells);
  g_tree_unref(self->variables);
  g_array_unref(self->payloads);
  g_free(self);
}

static void cover_cell(cell *covered, const job_event *copy) {
  covered->is_data = true;
  if (copy)
    covered->writer = covered->sizer = copy;
}

/* `copy` is NULL for the program's own writes. This goes through the range or through the cells,
 * whichever is less. */
static void cover_with_data(snapshot *self, int64_t start, int64_t end, const job_event *copy) {
  void *offset, *value;
  if ((end - start) / CELL < g_hash_table_size(self->cells)) {
    for (int64_t at = start & -CELL; at < end; at += CELL)
      if ((value = g_hash_table_lookup(self->cells, (void *)at)))
        cover_cell(value, copy);
    return;
  }
  GHashTableIter each;
  for (g_hash_table_iter_init(&each, self->cells); g_hash_table_iter_next(&each, &offset, &value);)
    if ((intptr_t)offset + CELL > start && (intptr_t)offset < end)
      cover_cell(value, copy);
}

static void apply_write(snapshot *self, const job_event *write) {
  if (write->size > sizeof write->value) {
    cover_with_data(self, write->offset, write->offset + write->size, write);
    return;
  }
  for (int64_t i = 0; i < write->size; i++) {
    int64_t at = write->offset + i;
    cell *changed = g_hash_table_lookup(self->cells, (void *)(at & -CELL));
    if (!changed)
      g_hash_table_insert(self->cells, (void *)(at & -CELL), changed = g_new0(cell, 1));
    unsigned char *byte = &changed->bytes[at & (CELL - 1)], old = *byte;
    *byte = ((const unsigned char *)&write->value)[i];
    if (!changed->sizer || changed->is_data || (old ^ *byte) > (at % CELL ? 0 : TAG_FLAGS))
      changed->sizer = write;
    changed->is_data = false;
    changed->writer = write;
  }
}

/* The block of a call that failed is known only if the fault is in that block. */
static int64_t returned_offset(const trial *run, uint32_t op) {
  if (op < run->step_count)
    return run->steps[op].offset;
  uint32_t kind = run->outcome.fault.kind;
  return kind == REPLAY_OVERLAP || kind == REPLAY_OUTSIDE_HEAP || kind == REPLAY_NOT_COPIED
             ? run->outcome.fault.offset
             : -1;
}

static void end_call(snapshot *self, const job_event *end) {
  const trace *source = self->run->source;
  self->op = end->op;
  self->heap_size = (int64_t)end->value;
  self->returned = (layout_span){0};
  if (end->op == JOB_INIT)
    return;
  trace_op op = source->ops[end->op];
  if (op.kind == TRACE_WRITE)
    return;
  int64_t start = returned_offset(self->run, end->op);
  self->returned =
      (layout_span){start, start + op.size, start >= 0 && op.size, source->origins[end->op].id};
  g_array_index(self->payloads, layout_span, op.slot) = self->returned;
}

bool snapshot_advance(snapshot *self) {
  /* The program fills a block after the call, so its tags can be seen as the call left them. */
  if (self->returned.is_payload)
    cover_with_data(self, self->returned.start, self->returned.end, NULL);
  const job_event *events = self->run->events;
  size_t end = self->next_event;
  while (end < self->run->outcome.event_count && events[end].kind != EVENT_RETURN)
    end++;
  if (end == self->run->outcome.event_count)
    return false;
  for (const job_event *each = events + self->next_event; each < events + end; each++) {
    if (each->kind == EVENT_WRITE)
      apply_write(self, each);
    else if (each->kind == EVENT_VARIABLE)
      g_tree_insert(self->variables, (void *)each->offset, (void *)each);
  }
  end_call(self, &events[end]);
  self->next_event = end + 1;
  return true;
}

heap_word snapshot_word(const snapshot *self, int64_t offset, int64_t width) {
  heap_word word = {.is_known = true};
  for (int64_t at = 0; at < width; at += CELL) {
    const cell *part = g_hash_table_lookup(self->cells, (void *)(offset + at));
    word.is_known &= part && !part->is_data;
    if (!part)
      continue;
    memcpy((char *)&word.value + at, part->bytes, CELL);
    word.writer = MAX(word.writer, part->writer);
    word.sizer = MAX(word.sizer, part->sizer);
  }
  return word;
}

int64_t snapshot_target(const snapshot *self, uint64_t pointer) {
  uint64_t offset = pointer - self->run->outcome.heap_address;
  return offset <= (uint64_t)self->heap_size ? (int64_t)offset : -1;
}

bool snapshot_will_read_through(const snapshot *self, const job_event *variable, int64_t start,
                                int64_t end) {
  for (size_t i = self->next_event; i < self->run->outcome.event_count; i++) {
    const job_event *each = &self->run->events[i];
    if (variable && each->kind == EVENT_VARIABLE && each->offset == variable->offset)
      return false;
    if (each->offset + each->size <= start || each->offset >= end)
      continue;
    if (each->kind == EVENT_READ)
      return true;
    if (each->kind == EVENT_WRITE && each->offset <= start && each->offset + each->size >= end)
      return false;
  }
  return false;
}

bool snapshot_will_read(const snapshot *self, int64_t start, int64_t end) {
  return snapshot_will_read_through(self, NULL, start, end);
}
