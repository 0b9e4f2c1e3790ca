#include "audit.h"

#include "call.h"
#include "call_rules.h"
#include "diagram.h"
#include "link_rules.h"
#include "list_rules.h"
#include "tag_diagram.h"
#include "tag_rules.h"

#include <inttypes.h>

/* The first op before `end` that is given the block which `op` returned, or else `end`. */
static uint32_t find_release(const trace_op *ops, uint32_t op, uint32_t end) {
  for (uint32_t slot = ops[op++].slot; op < end; op++)
    if (ops[op].slot == slot && ops[op].kind != TRACE_WRITE)
      return op;
  return end;
}

/* A block whose header has not changed since the program had it was never freed. */
static violation *explain_leak(const inspection *look, const tagged_block *block) {
  const job_event *writer = block->header.writer;
  violation *found = violation_new(
      look, block->start, writer, NULL,
      "the block at %s is marked used, but the program does not hold it", AT(block->start));
  const trial *run = look->heap->run;
  int64_t payload = block->start + look->format->lead;
  if (writer->op < run->step_count && run->steps[writer->op].offset == payload) {
    found->op = find_release(run->source->ops, writer->op, look->heap->op);
    found->blame = BLAME_NOT_FREED;
  }
  return found;
}

static violation *explain_gap(const inspection *look, layout_span gap) {
  const tagged_block *block = tags_find(look->blocks, (gap.start + gap.end) / 2);
  if (!block)
    return NULL;
  offset_text at = format_offset(block->start);
  const job_event *writer = block->header.writer;
  const layout_span *payload = inspection_payload(look, block);
  int64_t size = block->end - block->start;
  if (payload)
    return violation_new(look, block->start, writer, NULL,
                         "block %u has %" PRId64 " bytes for a request of %" PRId64
                         ": the rest was not split off",
                         payload->id, size, payload->end - payload->start);
  if (block->is_used)
    return explain_leak(look, block);
  const tagged_block *neighbours[] = {tags_find(look->blocks, block->start - 1),
                                      tags_find(look->blocks, block->end)};
  for (size_t i = 0; i < 2 && size < look->heap->run->source->ops[look->heap->op + 1].size; i++)
    if (neighbours[i] && !neighbours[i]->is_used)
      return violation_new(look, block->start, writer, neighbours[i]->header.writer,
                           "the free block at %s was not merged with its free neighbour", at.text);
  if (look->format->has_lists && !link_rules_is_listed(look, block))
    return violation_blaming(
        BLAME_NOT_LISTED,
        violation_new(look, block->start,
                      call_last_use(writer, look->heap->run->events + look->heap->next_event), NULL,
                      "the free block at %s is on no list", at.text));
  return violation_blaming(BLAME_SEARCH,
                           violation_new(look, block->start, call_rules_search(look->heap), NULL,
                                         "the free block at %s has %" PRId64
                                         " bytes, and the next search does not find it",
                                         at.text, size));
}

/* Whether a request marks a block free whose size is below any block's, or below zero. */
static bool is_bad_remainder(const inspection *look, const job_event *write) {
  if (!write || write->kind != EVENT_WRITE || write->size != look->format->width ||
      write->op == JOB_INIT || look->heap->run->source->ops[write->op].kind == TRACE_FREE ||
      call_marks_used(look, write))
    return false;
  int64_t size = write->size == sizeof(int32_t) ? (int32_t)write->value : (int64_t)write->value;
  return size > -look->heap->heap_size && size < 4 * look->format->width;
}

/* The heap as one call has left it, and then what the next call does with it. */
static violation *inspect(const inspection *look) {
  const trial *run = look->heap->run;
  bool has_begun = look->heap->next_event > 0;
  violation *found = has_begun ? tag_rules_check(look) : NULL;
  if (found && found->blame == BLAME_WRITE && is_bad_remainder(look, found->cause))
    found->blame = BLAME_SPLIT;
  found = found || !has_begun ? found : link_rules_check(look);
  found = found ? found : call_rules_check(look);
  found = found ? found : list_rules_check(look);
  if (found || (has_begun ? look->heap->op + 1 : JOB_INIT) != run->outcome.op)
    return found;
  layout_span gap = layout_unused_gap(run);
  if (gap.end)
    return explain_gap(look, gap);
  return run->outcome.verdict == VERDICT_CRASHED ? list_rules_check_last(look) : NULL;
}

violation *audit_heap(const trial *run, tag_format format, const symbols *names, unsigned bits) {
  if (!format.width)
    return NULL;
  g_autoptr(snapshot) heap = snapshot_new(run);
  violation *found = NULL;
  do {
    inspection look = {&format, heap, names, bits / 8, NULL, 0};
    g_autoptr(GArray) blocks = tags_walk(&format, heap, &look.stop);
    look.blocks = blocks;
    found = inspect(&look);
    if (found && heap->next_event > 0)
      found->picture = tag_diagram(&look, found->focus);
  } while (!found && snapshot_advance(heap));
  return found;
}
