#include "direct.h"

#include "../../heap/strategy.h"

static struct direct **link_to(const snug_heap *heap, const void *pointer) {
  struct direct **link = &paged_of(heap)->directs;
  while ((*link)->payload != pointer)
    link = &(*link)->next;
  return link;
}

static void count_mapped(snug_heap *heap, size_t before, size_t after) {
  created_of(heap)->room -= after - before;
  paged_of(heap)->direct_bytes += after - before;
  heap_count_resize(heap, before, after);
}

/* Whether the limit allows `bytes` more, if need be in place of the segments' unused ends. */
static bool find_room(snug_heap *heap, size_t bytes) {
  if (bytes > created_of(heap)->room)
    snug_segments_shrink(heap, 0);
  return bytes <= created_of(heap)->room;
}

void *snug_direct_alloc(snug_heap *heap, size_t size, size_t alignment) {
  alignment = at_least(alignment, heap->segment.mask + 1);
  size_t header = round_up(sizeof(struct direct), at_most(alignment, os_page));
  size_t bytes = round_up(header + size, os_page);
  /* For an alignment over a page, the header has the last page before a multiple of it. */
  size_t lead = excess(alignment, os_page);
  char *memory = find_room(heap, bytes) ? os_map(lead + bytes, alignment) : NULL;
  if (!memory)
    return NULL;
  if (lead)
    os_discard(memory, lead);
  struct direct *direct = (struct direct *)(memory + lead);
  *direct = (struct direct){paged_of(heap)->directs, (char *)direct + header, bytes};
  paged_of(heap)->directs = direct;
  heap->allocations++;
  count_mapped(heap, 0, bytes);
  return direct->payload;
}

void *snug_direct_resize(snug_heap *heap, void *pointer, size_t size) {
  struct direct **link = link_to(heap, pointer), *direct = *link;
  size_t before = direct->size, header = before - direct_usable(direct);
  size_t after = round_up(header + size, os_page);
  if (strategy_has(&heap->segment, SNUG_CLEAR_ON_FREE) && after <= before)
    memset(direct->payload + size, 0, after - header - size);
  if (after == before)
    return pointer;
  if (!find_room(heap, excess(after, before)) || !(direct = os_remap(direct, before, after)))
    return NULL;
  direct->payload = (char *)direct + header;
  direct->size = after;
  *link = direct;
  count_mapped(heap, before, after);
  return direct->payload;
}

void snug_direct_release(snug_heap *heap, void *pointer) {
  struct direct **link = link_to(heap, pointer), *direct = *link;
  *link = direct->next;
  heap->frees++;
  count_mapped(heap, direct->size, 0);
  os_discard(direct, direct->size);
}
