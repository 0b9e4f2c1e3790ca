#include "inspection.h"

violation *violation_new(const inspection *look, int64_t focus, const job_event *one,
                         const job_event *other, const char *format, ...) {
  violation *self = g_new0(violation, 1);
  self->op = look->heap->op;
  self->focus = focus;
  self->cause = MAX(one, other);
  self->second_cause = MIN(one, other);
  va_list arguments;
  va_start(arguments, format);
  self->text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return self;
}

violation *violation_blaming(violation_blame blame, violation *self) {
  self->blame = blame;
  return self;
}

void violation_free(violation *self) {
  g_free(self->text);
  g_free(self->picture);
  g_free(self);
}

const layout_span *inspection_payload(const inspection *look, const tagged_block *block) {
  const GArray *payloads = look->heap->payloads;
  for (unsigned i = 0; i < payloads->len; i++) {
    const layout_span *each = &g_array_index(payloads, layout_span, i);
    if (each->is_payload && each->start >= block->start && each->start < block->end)
      return each;
  }
  return NULL;
}

int64_t inspection_link(const inspection *look, const tagged_block *block, int64_t index) {
  return block->start + look->format->lead + index * look->pointer_size;
}

int64_t inspection_meaning(const inspection *look, uint64_t pointer) {
  int64_t target = snapshot_target(look->heap, pointer);
  return target < 0 ? target : target + look->format->bias;
}

int64_t inspection_target(const inspection *look, int64_t offset) {
  heap_word word = snapshot_word(look->heap, offset, look->pointer_size);
  return word.is_known ? inspection_meaning(look, word.value) : -1;
}

bool inspection_is_start(const inspection *look, const tagged_block *block, int64_t target) {
  return target == block->start || target == block->start + look->format->lead;
}

const tagged_block *inspection_free_block(const inspection *look, int64_t target) {
  const tagged_block *block = tags_find(look->blocks, target);
  return block && !block->is_used && inspection_is_start(look, block, target) ? block : NULL;
}

const tagged_block *inspection_follow(const inspection *look, const tagged_block *block,
                                      int64_t index) {
  return inspection_free_block(look, inspection_target(look, inspection_link(look, block, index)));
}
