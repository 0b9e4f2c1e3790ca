#include "call_rules.h"

#include "link_rules.h"

#include <inttypes.h>

typedef struct call {
  const job_event *start, *end;
} call;

static call next_call(const snapshot *before) {
  const job_event *events = before->run->events;
  call self = {events + before->next_event, events + before->next_event};
  while (self.end < events + before->run->outcome.event_count && self.end->kind != EVENT_RETURN)
    self.end++;
  return self;
}

static const job_event *first_event(call self, job_event_kind kind, int64_t offset) {
  for (const job_event *each = self.start; each < self.end; each++)
    if (each->kind == kind && each->offset == offset)
      return each;
  return NULL;
}

static bool marks_used(const inspection *look, const job_event *write) {
  return (write->value & look->format->flag) == look->format->when_used;
}

static violation *in_call(violation *found, const job_event *event) {
  found->op = event->op;
  found->is_within_call = true;
  return found;
}

static violation *check_bounds(const inspection *look, call self) {
  for (const job_event *each = self.start; each < self.end; each++)
    if (each->kind == EVENT_WRITE && each->is_outside && each->offset >= 0 &&
        each->op == JOB_INIT && first_event((call){each, self.end}, EVENT_READ, each->offset))
      return in_call(
          violation_blaming(BLAME_FIRST_GROWTH,
                            violation_new(look, each->offset, each, NULL,
                                          "it writes %s before the heap reaches that far",
                                          AT(each->offset))),
          each);
  return NULL;
}

static bool has_same_callers(const job_event *one, const job_event *other) {
  return one->stack.depth == other->stack.depth && one->stack.depth > 1 &&
         memcmp(one->stack.places + 1, other->stack.places + 1,
                (one->stack.depth - 1) * sizeof(uint32_t)) == 0;
}

static uint32_t outermost(const job_event *event) {
  return event->stack.depth ? event->stack.places[event->stack.depth - 1] : 0;
}

/* Taking a block off a list reads its links, and putting it on one writes them. */
static violation *check_relisting(const inspection *look, call self, const tagged_block *block) {
  int64_t first = inspection_link(look, block, 0), second = inspection_link(look, block, 1);
  const job_event *one = first_event(self, EVENT_WRITE, first),
                  *other = first_event(self, EVENT_WRITE, second);
  if (!one || !other || !has_same_callers(one, other) || !link_rules_is_listed(look, block))
    return NULL;
  call earlier = {self.start, MIN(one, other)};
  const job_event *resize = first_event(earlier, EVENT_WRITE, block->start);
  if (!resize || marks_used(look, resize))
    return NULL;
  /* A malloc's search reads one of the links in passing, before the call that grows the heap. */
  bool is_malloc = look->heap->run->source->ops[resize->op].kind == TRACE_MALLOC;
  bool has_read[LINKS_PER_BLOCK] = {false};
  for (const job_event *each = earlier.start; each < earlier.end; each++) {
    if (each->kind != EVENT_READ || (each->offset != first && each->offset != second) ||
        each->stack.depth < resize->stack.depth)
      continue;
    has_read[each->offset == second] = true;
    if (!is_malloc || outermost(each) == outermost(resize) || (has_read[0] && has_read[1]))
      return NULL;
  }
  violation *found = violation_new(look, block->start, resize, NULL,
                                   "the free block at %s is resized and put on a list, without "
                                   "being taken off the one that it is on",
                                   AT(block->start));
  found->second_cause = one;
  found->blame = BLAME_STALE_LINK;
  return in_call(found, resize);
}

static violation *check_choice(const inspection *look, call self, const tagged_block *block) {
  const job_event *read = first_event(self, EVENT_READ, block->start);
  const job_event *write = first_event(self, EVENT_WRITE, block->start);
  if (!read || !write || read > write || write->op == JOB_INIT || !marks_used(look, write))
    return NULL;
  trace_op op = look->heap->run->source->ops[write->op];
  const trial *run = look->heap->run;
  bool has_grown = (int64_t)(self.end < run->events + run->outcome.event_count
                                 ? self.end->value
                                 : run->outcome.heap_size) != look->heap->heap_size;
  int64_t room = block->end - block->start - look->format->lead;
  bool is_resized = (write->value ^ block->header.value) > TAG_FLAGS;
  if (op.kind != TRACE_MALLOC || has_grown ||
      (block->is_used ? !is_resized || (!inspection_payload(look, block) && room >= op.size)
                      : room >= op.size))
    return NULL;
  violation *found =
      block->is_used
          ? violation_new(look, block->start, read, NULL,
                          "it chooses the block at %s, which is in use", AT(block->start))
          : violation_new(look, block->start, read, NULL,
                          "it chooses the block at %s, which has room for only %" PRId64 " bytes",
                          AT(block->start), room);
  found->second_cause = write;
  found->blame = BLAME_SEARCH;
  return in_call(found, read);
}

violation *call_rules_check(const inspection *before) {
  call self = next_call(before->heap);
  violation *found = check_bounds(before, self);
  for (unsigned i = 0; !found && i < before->blocks->len; i++) {
    const tagged_block *block = &g_array_index(before->blocks, tagged_block, i);
    found = check_choice(before, self, block);
    found = found || block->is_used ? found : check_relisting(before, self, block);
  }
  return found;
}

/* A read of a link that has not been written since its block was last marked free. */
static violation *check_unwritten_link(const inspection *look, const job_event *read,
                                       int64_t link) {
  int64_t payload = read->offset - link * look->pointer_size, header = payload - look->format->lead;
  const job_event *events = look->heap->run->events;
  for (ptrdiff_t i = read - events - 1; i >= 0 && payload % 8 == 0; i--) {
    const job_event *each = &events[i];
    if (each->kind == EVENT_WRITE && each->offset == read->offset)
      return NULL;
    if (each->kind == EVENT_WRITE && each->offset == header && each->value > TAG_FLAGS &&
        !marks_used(look, each))
      return in_call(violation_new(look, header, each, NULL,
                                   "it reads a link of the free block at %s, which was not given "
                                   "one when it became free",
                                   AT(header)),
                     read);
  }
  return NULL;
}

/* Whether this is a link of a block that was free before the call, and has been marked used since.
 */
static bool is_former_link(const inspection *look, call self, const job_event *read) {
  const tagged_block *block = tags_find(look->blocks, read->offset);
  if (!block || block->is_used ||
      (read->offset != inspection_link(look, block, 0) &&
       read->offset != inspection_link(look, block, 1)))
    return false;
  const job_event *marking = first_event((call){self.start, read}, EVENT_WRITE, block->start);
  return marking && marks_used(look, marking);
}

/* The same line has read the same link before in this call, for another caller. The frame to blame
 * is the one at which the two stacks part. */
static violation *check_second_removal(const inspection *look, call self, const job_event *read) {
  const job_event *first = first_event((call){self.start, read}, EVENT_READ, read->offset);
  while (first && first->stack.places[0] != read->stack.places[0])
    first = first_event((call){first + 1, read}, EVENT_READ, read->offset);
  if (!first || first->stack.depth < 2 || read->stack.depth < 2 || has_same_callers(first, read))
    return NULL;
  uint32_t frame = read->stack.depth - 1, other = first->stack.depth - 1;
  while (frame && other && read->stack.places[frame] == first->stack.places[other])
    frame--, other--;
  violation *found = violation_new(
      look, read->offset, read, NULL,
      "the link at %s is followed again after its block has left the list", AT(read->offset));
  found->skipped_frames = frame;
  found->blame = BLAME_SECOND_REMOVAL;
  return in_call(found, read);
}

violation *call_rules_check_last(const inspection *before) {
  /* A crash follows within a few reads of the word that causes it. */
  enum { RECENT_EVENTS = 6 };
  call self = next_call(before->heap);
  violation *found = NULL;
  ptrdiff_t count =
      link_rules_has_lists(before->heap->run) ? MIN(self.end - self.start, RECENT_EVENTS) : 0;
  for (ptrdiff_t age = 1; !found && age <= count; age++) {
    const job_event *each = self.end - age;
    if (each->kind != EVENT_READ || each->size != before->pointer_size)
      continue;
    for (int64_t link = 0; !found && link < LINKS_PER_BLOCK; link++)
      found = check_unwritten_link(before, each, link);
    if (!found && is_former_link(before, self, each))
      found = check_second_removal(before, self, each);
  }
  return found;
}

const job_event *call_rules_search(const snapshot *before) {
  call self = next_call(before);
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
