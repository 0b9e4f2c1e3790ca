#include "call_rules.h"

#include "call.h"
#include "link_rules.h"

#include <inttypes.h>

static violation *check_bounds(const inspection *look, call self) {
  for (const job_event *each = self.start; each < self.end; each++)
    if (each->kind == EVENT_WRITE && each->is_outside && each->offset >= 0 &&
        each->op == JOB_INIT && call_first((call){each, self.end}, EVENT_READ, each->offset))
      return call_violation(
          violation_blaming(BLAME_FIRST_GROWTH,
                            violation_new(look, each->offset, each, NULL,
                                          "it writes %s before the heap reaches that far",
                                          AT(each->offset))),
          each);
  return NULL;
}

/* After growth, the heap's last word is read, and nothing is written there. */
static violation *check_epilogue(const inspection *look, call self, const job_event *growth) {
  int64_t last = growth->offset - look->format->width;
  const job_event *read = call_first((call){growth, self.end}, EVENT_READ, last);
  if (!read || call_first(self, EVENT_WRITE, last))
    return NULL;
  violation *found = violation_new(look, last, growth, NULL,
                                   "it reads the heap's new last word, at %s, where it has written "
                                   "no epilogue",
                                   AT(last));
  return call_violation(violation_blaming(BLAME_EPILOGUE, found), growth);
}

/* The failing call grows the heap, and even with the free block at its top that is too little. */
static violation *check_short_growth(const inspection *look, const job_event *growth) {
  const trial *run = look->heap->run;
  if (growth->op == JOB_INIT || growth->op != run->outcome.op || trial_ran_out(run) ||
      run->source->ops[growth->op].kind != TRACE_MALLOC ||
      (uint64_t)growth->offset != run->outcome.heap_size || run->outcome.verdict == VERDICT_HUNG)
    return NULL;
  int64_t start = look->stop;
  for (const tagged_block *top; (top = tags_find(look->blocks, start - 1)) && !top->is_used;)
    start = top->start;
  int64_t epilogue = look->heap->heap_size - look->stop;
  bool is_walked = tags_is_end(look->format, look->heap, look->stop);
  if (!is_walked ||
      growth->offset - start - look->format->lead - epilogue >= run->source->ops[growth->op].size)
    return NULL;
  violation *found = violation_new(look, look->stop, growth, NULL,
                                   "the heap grows by %" PRId64 " bytes, too few for the request",
                                   growth->offset - look->heap->heap_size);
  return call_violation(violation_blaming(BLAME_SHORT_GROWTH, found), growth);
}

/* A header is read, a tag is written where the old size says, and the header gets the same tag. */
static violation *check_tag_order(const inspection *look, call self, const job_event *footer) {
  const tag_format *format = look->format;
  const job_event *read = footer - 1, *header = footer + 1;
  if (footer == self.start || header == self.end || read->kind != EVENT_READ ||
      header->kind != EVENT_WRITE || header->offset != read->offset ||
      header->value != footer->value || footer->size != format->width ||
      footer->value <= TAG_FLAGS || footer->value > INT32_MAX)
    return NULL;
  int64_t size = (int64_t)(header->value & ~(uint64_t)TAG_FLAGS) + format->uncounted;
  if (footer->offset == header->offset + size - format->width || footer->offset == header->offset)
    return NULL;
  violation *found = violation_new(look, header->offset, footer, NULL,
                                   "the footer of the block at %s goes to %s, since the header "
                                   "does not have the new size yet",
                                   AT(header->offset), AT(footer->offset));
  return call_violation(violation_blaming(BLAME_TAG_ORDER, found), footer);
}

/* A list that still leads to a block in use is at fault, and not the search that follows it. */
static violation *check_left_on_list(const inspection *look, const tagged_block *block) {
  const layout_span *payload = look->format->has_lists ? inspection_payload(look, block) : NULL;
  g_autofree char *name = payload ? link_rules_name_pointer(look, block) : NULL;
  return name ? violation_new(look, block->start, block->header.writer, NULL,
                              "%s leads to block %u, which is in use", name, payload->id)
              : NULL;
}

static violation *check_choice(const inspection *look, call self, const tagged_block *block) {
  const job_event *read = call_first(self, EVENT_READ, block->start);
  const job_event *write = call_first(self, EVENT_WRITE, block->start);
  if (!read || !write || read > write || write->op == JOB_INIT || !call_marks_used(look, write))
    return NULL;
  trace_op op = look->heap->run->source->ops[write->op];
  const trial *run = look->heap->run;
  bool has_grown = (int64_t)(self.end < run->events + run->outcome.event_count
                                 ? self.end->value
                                 : run->outcome.heap_size) != look->heap->heap_size;
  int64_t room = block->end - block->start - look->format->lead;
  bool is_resized = (write->value ^ block->header.value) > TAG_FLAGS;
  bool is_returned = write->op == run->outcome.op && run->outcome.fault.kind == REPLAY_OVERLAP &&
                     run->outcome.fault.offset == block->start + look->format->lead;
  /* A solution may keep freed blocks marked as used, to hand them out again. */
  bool is_unfit = room < op.size || inspection_payload(look, block);
  if (op.kind != TRACE_MALLOC || has_grown || !is_unfit ||
      (block->is_used && !is_resized && !is_returned))
    return NULL;
  violation *listed = block->is_used ? check_left_on_list(look, block) : NULL;
  if (listed)
    return listed;
  violation *found =
      block->is_used
          ? violation_new(look, block->start, read, NULL,
                          "it chooses the block at %s, which is in use", AT(block->start))
          : violation_new(look, block->start, read, NULL,
                          "it chooses the block at %s, which has room for only %" PRId64 " bytes",
                          AT(block->start), room);
  found->second_cause = write;
  found->blame = BLAME_SEARCH;
  return call_violation(found, read);
}

/* The block that is misaligned lies where a growth of an odd size has left the heap's end. The
 * first growth may be odd on purpose, to pad the first header. */
static violation *check_odd_growth(const inspection *look, call self) {
  const trial *run = look->heap->run;
  const replay_fault *fault = &run->outcome.fault;
  int64_t end = look->heap->heap_size, alignment = run->request.alignment;
  for (const job_event *each = self.start; each < self.end; each++) {
    if (each->kind != EVENT_GROWTH || fault->kind != REPLAY_MISALIGNED)
      continue;
    int64_t increment = each->offset - end;
    if (end && (increment - fault->offset) % alignment == 0)
      return call_violation(
          violation_blaming(BLAME_ODD_GROWTH,
                            violation_new(look, end, each, NULL,
                                          "the heap grows by %" PRId64
                                          " bytes, which is no multiple of %" PRId64,
                                          increment, alignment)),
          each);
    end = each->offset;
  }
  return NULL;
}

violation *call_rules_check(const inspection *before) {
  call self = call_after(before->heap);
  violation *found = check_bounds(before, self);
  found = found ? found : check_odd_growth(before, self);
  for (const job_event *each = self.start; !found && each < self.end; each++) {
    if (each->kind == EVENT_GROWTH) {
      found = check_epilogue(before, self, each);
      found = found ? found : check_short_growth(before, each);
    } else if (each->kind == EVENT_WRITE) {
      found = check_tag_order(before, self, each);
    }
  }
  for (unsigned i = 0; !found && i < before->blocks->len; i++)
    found = check_choice(before, self, &g_array_index(before->blocks, tagged_block, i));
  return found;
}

const job_event *call_rules_search(const snapshot *before) {
  call self = call_after(before);
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  const job_event *most = NULL;
  unsigned highest = 0;
  for (const job_event *each = self.start; each < self.end; each++) {
    void *place = GUINT_TO_POINTER(each->stack.places[0]);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, place)) + 1;
    g_hash_table_insert(counts, place, GUINT_TO_POINTER(count));
    if (each->kind == EVENT_READ && count > highest) {
      highest = count;
      most = each;
    }
  }
  return most;
}
