#include "tag_rules.h"

#include <inttypes.h>

static const tagged_block *last_block(const inspection *look) {
  return look->blocks->len ? &g_array_index(look->blocks, tagged_block, look->blocks->len - 1)
                           : NULL;
}

static violation *check_end(const inspection *look) {
  const snapshot *heap = look->heap;
  const tagged_block *last = last_block(look);
  const job_event *led_here = last ? last->header.sizer : NULL;
  heap_word word = snapshot_word(heap, look->stop, look->format->width);
  if (look->stop < 0 || look->stop >= heap->heap_size || (!last && !word.writer))
    return NULL;
  if (tags_is_end(look->format, heap, look->stop)) {
    bool is_sound = word.is_known && word.value <= TAG_FLAGS;
    if (is_sound || !snapshot_will_read(heap, look->stop, look->stop + 1))
      return NULL;
    return violation_new(look, look->stop, led_here, word.writer,
                         "the heap's last word, at %s, is no epilogue, and a later call reads it",
                         AT(look->stop));
  }
  if (word.is_known && word.value > TAG_FLAGS)
    return violation_new(look, look->stop, word.sizer, led_here,
                         "the header at %s holds 0x%" PRIx64 ", which reaches past the heap's end",
                         AT(look->stop), word.value);
  return violation_new(look, look->stop, word.sizer, led_here,
                       "the blocks stop at %s, short of the heap's end: %s", AT(look->stop),
                       word.is_known ? "the size there is 0" : "no header is there");
}

static violation *check_payload(const inspection *look, const layout_span *payload) {
  const tag_format *format = look->format;
  const tagged_block *block = tags_find(look->blocks, payload->start - format->lead);
  if (!block)
    return NULL;
  const job_event *writer = block->header.writer, *sizer = block->header.sizer;
  if (block->start != payload->start - format->lead)
    return violation_new(look, block->start, sizer, NULL,
                         "the %s block at %s takes in block %u, which is live",
                         block->is_used ? "used" : "free", AT(block->start), payload->id);
  if (!block->is_used)
    return violation_new(look, block->start, writer, NULL,
                         "block %u is live, but its header at %s says free", payload->id,
                         AT(block->start));
  int64_t room = block->end - payload->start - (format->has_footer[true] ? format->width : 0);
  if (room >= payload->end - payload->start)
    return NULL;
  violation *found = violation_new(
      look, block->start, writer, NULL,
      "block %u was asked for %" PRId64 " bytes, but its header at %s leaves room for %" PRId64,
      payload->id, payload->end - payload->start, AT(block->start), room);
  found->blame = payload->start == look->heap->returned.start ? BLAME_REQUEST : BLAME_WRITE;
  return found;
}

static violation *check_footer(const inspection *look, const tagged_block *block) {
  const tag_format *format = look->format;
  int64_t at = block->end - format->width;
  if (!format->has_footer[block->is_used] || tags_footer_agrees(format, block) ||
      !snapshot_will_read(look->heap, at, block->end))
    return NULL;
  if (!block->is_used && at < inspection_link(look, block, LINKS_PER_BLOCK) &&
      block->footer.writer > block->header.writer)
    return violation_blaming(BLAME_SPLIT,
                             violation_new(look, at, block->header.writer, NULL,
                                           "the free block at %s has %" PRId64
                                           " bytes, too few for its tags and links",
                                           AT(block->start), block->end - block->start));
  if (!block->footer.is_known)
    return violation_new(look, at, block->header.writer, block->footer.writer,
                         "the block at %s has no footer at %s", AT(block->start), AT(at));
  return violation_new(look, at, block->header.writer, block->footer.writer,
                       "the header at %s holds 0x%" PRIx64
                       ", but its footer at %s holds 0x%" PRIx64,
                       AT(block->start), block->header.value, AT(at), block->footer.value);
}

static violation *check_flag_above(const inspection *look, const tagged_block *block) {
  heap_word above = snapshot_word(look->heap, block->end, look->format->width);
  uint64_t flag = look->format->previous_flag;
  if (!flag || !above.is_known || ((above.value & flag) != 0) == block->is_used ||
      !snapshot_will_read(look->heap, block->end, block->end + 1))
    return NULL;
  return violation_new(look, block->end, block->header.writer, above.writer,
                       "the block at %s is %s, but a flag in the next header says otherwise",
                       AT(block->start), block->is_used ? "used" : "free");
}

violation *tag_rules_check(const inspection *look) {
  const GArray *payloads = look->heap->payloads;
  violation *found = NULL;
  for (unsigned i = 0; !found && i < payloads->len; i++)
    if (g_array_index(payloads, layout_span, i).is_payload)
      found = check_payload(look, &g_array_index(payloads, layout_span, i));
  for (unsigned i = 0; !found && i < look->blocks->len; i++) {
    const tagged_block *block = &g_array_index(look->blocks, tagged_block, i);
    found = check_footer(look, block);
    found = found ? found : check_flag_above(look, block);
  }
  return found ? found : check_end(look);
}
