#include "tags.h"

#include <stdlib.h>

enum {
  /* The most that a header holds, with links and sizes of its own. */
  MAX_LEAD = 32,
  /* How far into the heap the first block is looked for, past tables of lists. */
  MAX_FIRST = 4096,
};

tagged_block tags_read(const tag_format *format, const snapshot *heap, int64_t start) {
  tagged_block block = {start, start, .header = snapshot_word(heap, start, format->width)};
  uint64_t size = block.header.value & ~(uint64_t)TAG_FLAGS;
  if (!block.header.is_known || size == 0 || size > INT32_MAX)
    return block;
  block.end = start + (int64_t)size + format->uncounted;
  block.is_used = (block.header.value & format->flag) == format->when_used;
  block.footer = snapshot_word(heap, block.end - format->width, format->width);
  return block;
}

GArray *tags_walk(const tag_format *format, const snapshot *heap, int64_t *stop) {
  GArray *blocks = g_array_new(FALSE, FALSE, sizeof(tagged_block));
  for (*stop = format->first;;) {
    tagged_block block = tags_read(format, heap, *stop);
    if (block.end == block.start || block.end > heap->heap_size)
      return blocks;
    g_array_append_val(blocks, block);
    *stop = block.end;
  }
}

bool tags_is_end(const tag_format *format, const snapshot *heap, int64_t stop) {
  return heap->heap_size - stop <= format->lead;
}

bool tags_footer_agrees(const tag_format *format, const tagged_block *block) {
  uint64_t mask = ~(uint64_t)TAG_FLAGS | format->flag;
  return block->footer.is_known && (block->footer.value & mask) == (block->header.value & mask);
}

static int compare_with_block(const void *offset, const void *block) {
  const tagged_block *other = block;
  return (*(const int64_t *)offset >= other->end) - (*(const int64_t *)offset < other->start);
}

const tagged_block *tags_find(const GArray *blocks, int64_t offset) {
  return blocks->len
             ? bsearch(&offset, blocks->data, blocks->len, sizeof(tagged_block), compare_with_block)
             : NULL;
}

/* Simpler formats come first, and win a tie. */
static GArray *list_formats(void) {
  static const uint64_t flags[][2] = {{1, 1}, {1, 0}, {2, 2}, {4, 4}};
  GArray *formats = g_array_new(FALSE, FALSE, sizeof(tag_format));
  for (size_t flag = 0; flag < G_N_ELEMENTS(flags); flag++)
    for (int64_t lead = 4; lead <= MAX_LEAD; lead += 4)
      for (int64_t width = MIN(lead, 8); width >= 4; width -= 4)
        for (int64_t tags = 0; tags <= 2; tags++) {
          tag_format format = {.width = width,
                               .lead = lead,
                               .uncounted = tags ? lead + (tags - 1) * width : 0,
                               .flag = flags[flag][0],
                               .when_used = flags[flag][1]};
          g_array_append_val(formats, format);
        }
  return formats;
}

/* How well a format explains the block that a call has just returned. A header that leads to
 * another word of the solution's counts for more, unless that is its own footer. */
static unsigned rate(const tag_format *format, const snapshot *heap) {
  tagged_block block = tags_read(format, heap, heap->returned.start - format->lead);
  if (!block.is_used || block.end < heap->returned.end || block.end > heap->heap_size ||
      block.header.writer->size > format->width)
    return 0;
  heap_word next = snapshot_word(heap, block.end, format->width);
  return block.end == heap->heap_size || (next.is_known && next.value != block.header.value) ? 2
                                                                                             : 1;
}

/* The offset of the payload that the call has just freed, or -1. */
static int64_t freed_payload(const snapshot *heap) {
  const trace_op *ops = heap->run->source->ops;
  if (heap->op == JOB_INIT || ops[heap->op].kind != TRACE_FREE)
    return -1;
  for (uint32_t op = heap->op; op-- > 0;)
    if (ops[op].slot == ops[heap->op].slot && ops[op].kind != TRACE_WRITE)
      return heap->run->steps[op].offset;
  return -1;
}

static bool shows_free(const tag_format *format, const snapshot *heap, int64_t payload) {
  tagged_block block = tags_read(format, heap, payload - format->lead);
  return block.end > block.start && block.end <= heap->heap_size && !block.is_used;
}

/* Whether the frees write a flag that the format does not know: in another word of the header, or
 * in another bit while the format's own is never set. */
static bool misses_flag(const tag_format *format, const trial *run) {
  g_autoptr(snapshot) heap = snapshot_new(run);
  bool has_missed = false;
  while (snapshot_advance(heap)) {
    int64_t payload = freed_payload(heap), start = payload - format->lead;
    if (payload < 0)
      continue;
    if (!tags_read(format, heap, start).is_used)
      return false;
    for (int64_t at = start; at < payload; at += 4) {
      const job_event *writer = snapshot_word(heap, at, 4).writer;
      has_missed |= writer && writer->op == heap->op &&
                    (at < start + format->width ? !format->when_used : writer->value <= 1);
    }
  }
  return has_missed;
}

static tag_format learn_header(const trial *run) {
  g_autoptr(GArray) formats = list_formats();
  g_autoptr(GArray) votes = g_array_sized_new(FALSE, TRUE, sizeof(unsigned), formats->len);
  unsigned *ratings = (unsigned *)g_array_set_size(votes, formats->len)->data;
  g_autoptr(snapshot) heap = snapshot_new(run);
  bool *sees_frees = g_new0(bool, formats->len);
  unsigned best = 0;
  while (snapshot_advance(heap)) {
    int64_t freed = freed_payload(heap);
    for (unsigned i = 0; i < formats->len; i++) {
      const tag_format *format = &g_array_index(formats, tag_format, i);
      if (heap->returned.is_payload)
        ratings[i] += rate(format, heap);
      else if (freed >= 0)
        sees_frees[i] |= shows_free(format, heap, freed);
    }
  }
  /* A bit that is always clear passes for a flag until a block is freed. */
  for (unsigned i = 0; i < formats->len; i++)
    ratings[i] *= sees_frees[i] ? 2 : 1;
  g_free(sees_frees);
  /* A bug spoils some of the votes, so a stranger format has to be clearly better. */
  for (unsigned i = 0; i < formats->len; i++)
    best = 3 * ratings[i] > 4 * ratings[best] ? i : best;
  if (ratings[best])
    return g_array_index(formats, tag_format, best);
  /* With no block to learn from, the textbook's format is tried, at the width of the first write.
   */
  for (size_t i = 0; i < run->outcome.event_count; i++)
    if (run->events[i].kind == EVENT_WRITE &&
        (run->events[i].size == 4 || run->events[i].size == 8))
      return (tag_format){
          .width = run->events[i].size, .lead = run->events[i].size, .flag = 1, .when_used = 1};
  return (tag_format){0};
}

/* The lowest header from which a walk first covers the heap, or else that of the first block that
 * was returned. False if there is neither. */
static bool learn_first(tag_format *format, const trial *run) {
  g_autoptr(snapshot) heap = snapshot_new(run);
  while (snapshot_advance(heap)) {
    for (format->first = 0; format->first < MIN(heap->heap_size, MAX_FIRST); format->first += 4) {
      int64_t stop;
      g_autoptr(GArray) blocks = tags_walk(format, heap, &stop);
      if (blocks->len && (format->first + format->lead) % 8 == 0 && tags_is_end(format, heap, stop))
        return true;
    }
    format->first = heap->returned.start - format->lead;
    if (heap->returned.is_payload)
      return tags_read(format, heap, format->first).is_used;
  }
  return false;
}

/* A list of one block has no pointer in the heap: a variable leads to it, and its link is NULL. */
static bool is_whole_list(const tag_format *format, const snapshot *heap,
                          const tagged_block *block) {
  int64_t payload = block->start + format->lead;
  heap_word link = snapshot_word(heap, payload, sizeof(uint32_t));
  if (block->is_used || !link.is_known || link.value != 0 || link.writer < block->header.writer)
    return false;
  for (GTreeNode *node = g_tree_node_first(heap->variables); node; node = g_tree_node_next(node)) {
    const job_event *variable = g_tree_node_value(node);
    if (variable->size == link.writer->size && snapshot_target(heap, variable->value) == payload)
      return true;
  }
  return false;
}

/* Counts the variables that point just below a free block's header, less those that point to it. */
static int vote_on_bias(const tag_format *format, const snapshot *heap, const tagged_block *block) {
  int votes = 0;
  for (GTreeNode *node = g_tree_node_first(heap->variables); node && !block->is_used;
       node = g_tree_node_next(node)) {
    int64_t target = snapshot_target(heap, ((const job_event *)g_tree_node_value(node))->value);
    votes += target >= 0 && target == block->start - format->width;
    votes -= target == block->start || target == block->start + format->lead;
  }
  return votes;
}

/* Each habit is put to the vote of the tags, at the call that writes them. */
static void learn_habits(tag_format *format, const trial *run) {
  enum { PREVIOUS_FLAG = 2 };
  int footers[2] = {0}, previous_flags = 0, biases = 0;
  bool has_seen_footer[2] = {0}, has_seen_flag = false;
  g_autoptr(snapshot) heap = snapshot_new(run);
  while (snapshot_advance(heap)) {
    int64_t stop;
    g_autoptr(GArray) blocks = tags_walk(format, heap, &stop);
    for (unsigned i = 0; i < blocks->len; i++) {
      const tagged_block *block = &g_array_index(blocks, tagged_block, i);
      /* A prologue has a footer even where no other used block does. */
      if (block->header.writer->op != heap->op || (block->is_used && heap->op == JOB_INIT))
        continue;
      format->has_lists |= is_whole_list(format, heap, block);
      biases += heap->op == JOB_INIT ? 0 : vote_on_bias(format, heap, block);
      footers[block->is_used] += tags_footer_agrees(format, block) ? 1 : -1;
      has_seen_footer[block->is_used] |= tags_footer_agrees(format, block);
      bool is_set = block->header.value & PREVIOUS_FLAG;
      has_seen_flag |= is_set;
      previous_flags += i == 0 ? 0 : is_set == block[-1].is_used ? 1 : -1;
    }
  }
  for (size_t used = 0; used < 2; used++)
    format->has_footer[used] = has_seen_footer[used] && footers[used] >= 0;
  if (format->flag != PREVIOUS_FLAG && has_seen_flag && previous_flags > 0)
    format->previous_flag = PREVIOUS_FLAG;
  format->bias = biases > 0 ? format->width : 0;
}

bool tags_shows_lists(const trial *run) {
  for (const job_event *each = run->events; each < run->events + run->outcome.event_count; each++)
    if (each->kind == EVENT_WRITE &&
        each->value - run->outcome.heap_address < run->outcome.heap_size)
      return true;
  return false;
}

tag_format tags_learn(const trial *run) {
  tag_format format = learn_header(run);
  format.has_lists = tags_shows_lists(run);
  if (format.width && misses_flag(&format, run))
    format.width = 0;
  if (!format.width)
    return format;
  if (learn_first(&format, run))
    learn_habits(&format, run);
  else
    format.first = -1;
  return format;
}
