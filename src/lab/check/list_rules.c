#include "list_rules.h"

#include "call.h"
#include "link_rules.h"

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
  const job_event *one = call_first(self, EVENT_WRITE, first),
                  *other = call_first(self, EVENT_WRITE, second);
  if (!one || !other || !has_same_callers(one, other) || !link_rules_is_listed(look, block))
    return NULL;
  call earlier = {self.start, MIN(one, other)};
  const job_event *resize = call_first(earlier, EVENT_WRITE, block->start);
  if (!resize || call_marks_used(look, resize))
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
  return call_violation(found, resize);
}

/* Two runs of one line were asked for by the frame at which their stacks part. */
static violation *blame_repeat(violation *found, violation_blame blame, const job_event *first) {
  const job_stack *stack = &found->cause->stack;
  uint32_t frame = stack->depth - 1, other = first->stack.depth - 1;
  while (frame && other && stack->places[frame] == first->stack.places[other])
    frame--, other--;
  found->skipped_frames = frame;
  return call_violation(violation_blaming(blame, found), found->cause);
}

/* The event in which the same line makes the same access for another caller, if that comes before
 * any other function has written the word, or read what was written. */
static const job_event *find_repeat(const inspection *look, call self, const job_event *first) {
  uint32_t function = symbols_start(look->names, first->stack.places[0]);
  for (const job_event *each = first + 1; each < self.end; each++) {
    if (each->offset != first->offset || each->kind > EVENT_WRITE)
      continue;
    if (each->kind == first->kind && each->stack.places[0] == first->stack.places[0])
      return each->stack.depth > 1 && !has_same_callers(first, each) ? each : NULL;
    if (each->kind != first->kind &&
        (first->kind == EVENT_WRITE ||
         symbols_start(look->names, each->stack.places[0]) != function))
      return NULL;
  }
  return NULL;
}

/* A search reads one of a block's links. Only to list the block are both written, and only to
 * unlist it are both read. So this looks for both at once, twice over. */
static violation *check_repeat(const inspection *look, call self, const job_event *first) {
  int64_t payload = first->offset - look->pointer_size;
  if (first->kind > EVENT_WRITE || first->size != look->pointer_size || first->stack.depth < 2 ||
      (payload - look->format->lead - look->format->first) % (2 * look->format->width) != 0)
    return NULL;
  const job_event *again = find_repeat(look, self, first);
  if (!again || call_first((call){first, again}, EVENT_WRITE, payload - look->format->lead))
    return NULL;
  if (first->kind == EVENT_READ && !inspection_free_block(look, payload))
    return NULL;
  const job_event *other = call_first((call){first, again}, first->kind, payload);
  if (!other || symbols_is_accessor(look->names, first->stack.places[0]))
    return NULL;
  int64_t header = payload - look->format->lead;
  bool is_removal = first->kind == EVENT_READ;
  violation *found = violation_new(look, header, again, NULL, "the free block at %s is %s twice",
                                   AT(header), is_removal ? "taken off its list" : "put on a list");
  return blame_repeat(found, is_removal ? BLAME_SECOND_REMOVAL : BLAME_SECOND_INSERTION, first);
}

violation *list_rules_check(const inspection *before) {
  /* A call that makes more is searching, or in a loop. */
  enum { MAX_EVENTS = 500 };
  call self = call_after(before->heap);
  violation *found = NULL;
  for (unsigned i = 0; !found && i < before->blocks->len; i++) {
    const tagged_block *block = &g_array_index(before->blocks, tagged_block, i);
    found = block->is_used ? NULL : check_relisting(before, self, block);
  }
  self.end = self.start + MIN(self.end - self.start, MAX_EVENTS);
  for (const job_event *each = self.start; before->format->has_lists && !found && each < self.end;
       each++)
    found = check_repeat(before, self, each);
  return found;
}

/* The write that last marked the block free, if the link has not been written since; or NULL. */
static const job_event *find_freeing(const inspection *look, const job_event *read,
                                     int64_t header) {
  const trial *run = look->heap->run;
  for (ptrdiff_t i = read - run->events - 1; i >= 0; i--) {
    const job_event *each = &run->events[i];
    if (each->kind != EVENT_WRITE)
      continue;
    if (each->offset == read->offset)
      return NULL;
    if (each->offset == header && each->value > TAG_FLAGS &&
        each->value <= run->outcome.heap_size && !call_marks_used(look, each))
      return each;
  }
  return NULL;
}

/* If the function that freed the block is still running, it is too early to take the block off a
 * list. Otherwise that function has left the block on none. */
static violation *check_unwritten_link(const inspection *look, const job_event *read,
                                       int64_t link) {
  int64_t payload = read->offset - link * look->pointer_size, header = payload - look->format->lead;
  const job_event *freeing = payload % 8 == 0 ? find_freeing(look, read, header) : NULL;
  if (!freeing)
    return NULL;
  bool is_early = call_is_within(freeing, read) && read->stack.depth > freeing->stack.depth;
  violation *found =
      violation_new(look, header, is_early ? read : call_last_use(freeing, read), NULL,
                    "it reads a link of the free block at %s, which was not given "
                    "one when it became free",
                    AT(header));
  found->second_cause = freeing;
  found->skipped_frames = is_early;
  return call_violation(violation_blaming(is_early ? BLAME_EARLY_REMOVAL : BLAME_NOT_LISTED, found),
                        read);
}

/* Whether this is a link of a block that was free before the call, and has been marked used since.
 */
static bool is_former_link(const inspection *look, call self, const job_event *read) {
  const tagged_block *block = tags_find(look->blocks, read->offset);
  if (!block || block->is_used ||
      (read->offset != inspection_link(look, block, 0) &&
       read->offset != inspection_link(look, block, 1)))
    return false;
  const job_event *marking = call_first((call){self.start, read}, EVENT_WRITE, block->start);
  return marking && call_marks_used(look, marking);
}

/* The same line has read the same link before in this call, for another caller. */
static violation *check_second_removal(const inspection *look, call self, const job_event *read) {
  const job_event *first = call_first((call){self.start, read}, EVENT_READ, read->offset);
  while (first && first->stack.places[0] != read->stack.places[0])
    first = call_first((call){first + 1, read}, EVENT_READ, read->offset);
  if (!first || first->stack.depth < 2 || read->stack.depth < 2 || has_same_callers(first, read))
    return NULL;
  violation *found = violation_new(
      look, read->offset, read, NULL,
      "the link at %s is followed again after its block has left the list", AT(read->offset));
  return blame_repeat(found, BLAME_SECOND_REMOVAL, first);
}

violation *list_rules_check_last(const inspection *before) {
  /* A crash follows within a few reads of the word that causes it. */
  enum { RECENT_EVENTS = 6 };
  call self = call_after(before->heap);
  violation *found = NULL;
  /* Where no block was ever listed, two neighbouring words that are read last show the lists. */
  bool has_lists = before->format->has_lists ||
                   (self.end - self.start >= LINKS_PER_BLOCK &&
                    ABS(self.end[-1].offset - self.end[-2].offset) == before->pointer_size);
  ptrdiff_t count = has_lists ? MIN(self.end - self.start, RECENT_EVENTS) : 0;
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
