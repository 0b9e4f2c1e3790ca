#include "tag_reader.h"

#include "cases.h"
#include "link_rules.h"
#include "mode.h"

enum {
  /* A longer trace is drawn without tags. These take a few seconds, and 100 MB. */
  MAX_ACCESSES = 100000000,
  MAX_EVENTS = 1 << 20,
};

struct tag_reader {
  tag_format format;
  int64_t pointer_size;
  int64_t next_link; /* which of a free block's links leads on along its list */
  trial *journal;
  snapshot *heap;
  GHashTable *held; /* the offsets of the live payloads */
};

/* The caller frees its blocks. */
static inspection inspect(const tag_reader *self, const snapshot *heap) {
  inspection look = {.format = &self->format, .heap = heap, .pointer_size = self->pointer_size};
  look.blocks = tags_walk(&self->format, heap, &look.stop);
  return look;
}

static void learn_lists(tag_reader *self, const trial *training) {
  unsigned counts[LINKS_PER_BLOCK] = {0};
  g_autoptr(snapshot) heap = snapshot_new(training);
  while (snapshot_advance(heap)) {
    inspection look = inspect(self, heap);
    link_rules_count_onward(&look, counts);
    g_array_unref(look.blocks);
  }
  self->next_link = counts[1] > counts[0];
}

/* The block that the last step returned; empty unless its header has room for the payload. */
static tagged_block returned_block(const tag_reader *self) {
  const layout_span *payload = &self->heap->returned;
  tagged_block block = tags_read(&self->format, self->heap, payload->start - self->format.lead);
  return block.is_used && block.end >= payload->end && block.end <= self->heap->heap_size
             ? block
             : (tagged_block){0};
}

/* Whether the headers lead through every live block to the heap's end. */
static bool covers_heap(const tag_reader *self) {
  inspection look = inspect(self, self->heap);
  unsigned held = 0;
  for (unsigned i = 0; i < look.blocks->len; i++) {
    int64_t payload = g_array_index(look.blocks, tagged_block, i).start + self->format.lead;
    held += g_hash_table_contains(self->held, (void *)payload) ? 1 : 0;
  }
  g_array_unref(look.blocks);
  return held == g_hash_table_size(self->held) && tags_is_end(&self->format, self->heap, look.stop);
}

/* A bug may spoil a header, but a sound solution's blocks must all have one. */
static bool explains(tag_reader *self, const trial *record) {
  const trial *journal = self->journal;
  if (journal->step_count < record->step_count || journal->outcome.event_count == MAX_EVENTS ||
      (record->step_count &&
       memcmp(journal->steps, record->steps, record->step_count * sizeof(job_step)) != 0))
    return false;
  tag_reader_rewind(self);
  for (size_t op = 0; op < record->step_count && !trial_has_fault(record); op++) {
    tag_reader_advance(self);
    if ((self->heap->returned.is_payload && !returned_block(self).end) ||
        (op == record->source->peak_op && !covers_heap(self)))
      return false;
  }
  return true;
}

tag_reader *tag_reader_new(solution *subject, const trial *record) {
  g_autoptr(trace) plain = cases_training(subject->rules);
  g_autoptr(trial) training = mode_journal((check_mode){.subject = subject}, plain);
  tag_format format = tags_learn(training);
  if (!format.width || format.first < 0)
    return NULL;
  tag_reader *self = g_new0(tag_reader, 1);
  self->held = g_hash_table_new(NULL, NULL);
  self->pointer_size = subject->bits / 8;
  self->format = format;
  learn_lists(self, training);
  job_request request = mode_request((check_mode){.subject = subject}, record->source);
  request.work_limit = MAX_ACCESSES;
  request.journal_size = MAX_EVENTS;
  request.journals_briefly = true;
  self->journal = trial_new(subject, record->source, request);
  if (explains(self, record))
    return self;
  tag_reader_free(self);
  return NULL;
}

void tag_reader_free(tag_reader *self) {
  g_clear_pointer(&self->heap, snapshot_discard);
  g_clear_pointer(&self->journal, trial_free);
  g_hash_table_unref(self->held);
  g_free(self);
}

const tag_format *tag_reader_format(const tag_reader *self) {
  return &self->format;
}

void tag_reader_rewind(tag_reader *self) {
  g_clear_pointer(&self->heap, snapshot_discard);
  g_hash_table_remove_all(self->held);
  self->heap = snapshot_new(self->journal);
  snapshot_advance(self->heap);
}

void tag_reader_advance(tag_reader *self) {
  snapshot *heap = self->heap;
  trace_op op = self->journal->source->ops[heap->op == JOB_INIT ? 0 : heap->op + 1];
  layout_span given = g_array_index(heap->payloads, layout_span, op.slot);
  if (given.is_payload && op.kind != TRACE_WRITE)
    g_hash_table_remove(self->held, (void *)given.start);
  if (snapshot_advance(heap) && heap->returned.is_payload)
    g_hash_table_add(self->held, (void *)heap->returned.start);
}

int64_t tag_reader_heap_size(const tag_reader *self) {
  return self->heap->heap_size;
}

int64_t tag_reader_extent(const tag_reader *self) {
  const tag_format *format = &self->format;
  tagged_block block = returned_block(self);
  int64_t least = self->heap->returned.end - self->heap->returned.start + format->lead +
                  (format->has_footer[true] ? format->width : 0);
  return MAX(block.end - block.start, least);
}

static int64_t linked_payload(const inspection *look, const tagged_block *block, int64_t link) {
  const tagged_block *target = inspection_follow(look, block, link);
  return target ? target->start + look->format->lead : 0;
}

/* A rover is the variable that a call has changed last, of those that point to a block. */
static int64_t find_rover(const inspection *look) {
  const job_event *latest = NULL;
  int64_t rover = 0;
  for (GTreeNode *node = g_tree_node_first(look->heap->variables); node;
       node = g_tree_node_next(node)) {
    const job_event *variable = g_tree_node_value(node);
    int64_t target = snapshot_target(look->heap, variable->value);
    const tagged_block *block = tags_find(look->blocks, target);
    if (variable->op != JOB_INIT && (!latest || variable > latest) && block &&
        inspection_is_start(look, block, target)) {
      latest = variable;
      rover = block->start;
    }
  }
  return rover;
}

static void add_range(GArray *ranges, read_range added) {
  if (added.end > added.start)
    g_array_append_val(ranges, added);
}

GArray *tag_reader_ranges(const tag_reader *self, int64_t *rover) {
  inspection look = inspect(self, self->heap);
  GArray *ranges = g_array_new(FALSE, FALSE, sizeof(read_range));
  add_range(ranges, (read_range){.end = MIN(self->format.first, self->heap->heap_size)});
  for (unsigned i = 0; i < look.blocks->len; i++) {
    const tagged_block *block = &g_array_index(look.blocks, tagged_block, i);
    read_range range = {.start = block->start, .end = block->end, .is_free = !block->is_used};
    if (g_hash_table_contains(self->held, (void *)(block->start + self->format.lead)))
      continue;
    if (range.is_free && self->format.has_lists) {
      range.next = linked_payload(&look, block, self->next_link);
      range.previous = linked_payload(&look, block, 1 - self->next_link);
    }
    add_range(ranges, range);
  }
  if (tags_is_end(&self->format, self->heap, look.stop))
    add_range(ranges, (read_range){.start = look.stop, .end = self->heap->heap_size});
  *rover = self->format.has_lists ? 0 : find_rover(&look);
  g_array_unref(look.blocks);
  return ranges;
}
