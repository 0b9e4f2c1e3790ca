/* A heap that grows: taking memory from the caller's source, and giving it back. */
#include "pager.h"
#include "regions.h"

/* A source whose memory is not adjacent is asked for no less than this, and for
 * half of what the heap has, which keeps the list of segments short. */
enum { MIN_SCATTERED_BYTES = 4096 };

/* The source answered a request to extend `heap` with memory that lies elsewhere, or with none. */
static void source_scatter(snug_heap *heap, void *memory, uint32_t size) {
  if (memory) {
    heap->growth = GROWTH_SCATTERED;
    snug_region_add(heap, memory, size, false);
  }
}

/* Makes a segment for `bytes` of blocks. If one still grows there is no point in that,
 * because the source has just refused a smaller request. */
static snug_heap *source_new_segment(snug_heap *heap, size_t bytes) {
  const snug_heap_config *config = heap->config;
  size_t ample = MIN_SCATTERED_BYTES;
  bool grows = true;
  snug_heap *last = heap;
  for (snug_heap *each = heap; each; last = each, each = heap_next(each)) {
    if (each->growth == GROWTH_OPEN)
      return NULL;
    grows &= each->growth != GROWTH_SCATTERED;
    ample += each->segment.end / 2;
  }
  size_t least = region_bytes_for(config, bytes, grows);
  if (least > max_segment)
    return NULL;
  for (size_t size = grows ? 0 : ample < max_segment ? ample : max_segment;; size /= 2) {
    size = size < least ? least : size;
    void *memory = config->grow(config->context, size);
    if (memory)
      return snug_region_add(last, memory, size, grows);
    if (size == least)
      return NULL;
  }
}

static const struct heap_source source_steps = {.scatter = source_scatter,
                                                .new_segment = source_new_segment};

static const struct heap_calls growing_calls = {.alloc = snug_general_malloc,
                                                .release = snug_general_free,
                                                .resize = snug_general_realloc,
                                                .source = &source_steps};

snug_heap *snug_init_growing(void *buffer, size_t size, const snug_heap_config *config) {
  if (!snug_config_is_valid(config))
    return NULL;
  bool grows = !buffer;
  if (grows) {
    size = snug_region_bytes(config, MIN_BLOCK, true);
    buffer = config->grow(config->context, size);
  }
  return snug_region_start(config, &growing_calls, buffer, size, grows);
}

size_t snug_heap_trim(snug_heap *heap, size_t keep) {
  const snug_heap_config *config = heap_config(heap);
  heap_lock(heap);
  size_t returned = heap_pager(heap) ? heap_pager(heap)->trim(heap, keep) : 0;
  for (snug_heap *each = heap; each && config->shrink; each = heap_next(each)) {
    uint32_t room = each->segment.end - each->segment.top;
    uint32_t bytes = each->growth == GROWTH_OPEN && room > keep
                         ? (room - (uint32_t)keep) & ~each->segment.mask
                         : 0;
    uint32_t end = each->segment.end - bytes;
    annotate_show(segment_at(&each->segment, end), bytes);
    if (bytes && config->shrink(config->context, segment_at(&each->segment, end), bytes)) {
      each->segment.end = end;
      returned += bytes;
    }
    annotate_hide(segment_at(&each->segment, end), each->segment.end - end);
  }
  heap_unlock(heap);
  return returned;
}
