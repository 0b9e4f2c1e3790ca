#include "picture.h"

#include <stdio.h>

struct text {
  char characters[512];
  size_t length, through_last_used;
};

static bool append(void *context, const snug_block *block) {
  struct text *text = context;
  bool used = block->kind == SNUG_BLOCK_USED;
  if (used || block->kind == SNUG_BLOCK_FREE)
    text->length += (size_t)snprintf(
        text->characters + text->length, sizeof text->characters - text->length, "%s%s%c%zu",
        text->length ? " " : "", block->rover ? "*" : "", used ? 'U' : 'F', block->size);
  text->through_last_used = used ? text->length : text->through_last_used;
  return text->length < sizeof text->characters;
}

const char *picture(void) {
  static struct text text;
  text.length = text.through_last_used = 0;
  assert_true(snug_heap_walk(rig.heap, append, &text));
  text.characters[text.through_last_used] = '\0';
  return text.characters;
}

static bool count(void *context, const snug_block *block) {
  ((size_t *)context)[block->kind]++;
  return true;
}

size_t picture_count(snug_block_kind kind) {
  size_t counts[SNUG_BLOCK_OVERHEAD + 1] = {0};
  snug_heap_walk(rig.heap, count, counts);
  return counts[kind];
}

static bool seek(void *context, const snug_block *block) {
  snug_block *wanted = context;
  if (block->payload != wanted->payload)
    return true;
  *wanted = *block;
  return false;
}

snug_block picture_block(const void *payload) {
  snug_block block = {.payload = (void *)payload};
  assert_false(snug_heap_walk(rig.heap, seek, &block));
  return block;
}
