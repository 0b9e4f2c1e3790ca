/* The heap keeps no record of which free pages it has purged, which would cost every malloc and
 * free. It asks the kernel, for the sake of the count that it returns. */
#include "trim.h"

enum { HUGE_PAGE = 2 << 20 };

struct sweep {
  long page_map;
  size_t returned;
  uintptr_t last_split; /* the huge page, by its number */
};

static void split_huge_page(struct sweep *sweep, uintptr_t page) {
  if (page / HUGE_PAGE != sweep->last_split)
    os_split_huge_page((void *)page);
  sweep->last_split = page / HUGE_PAGE;
}

/* Purges the whole pages between two offsets, and says if any was in memory. */
static bool purge_between(struct sweep *sweep, const struct segment *segment, size_t from,
                          size_t to) {
  uintptr_t start = round_up((uintptr_t)segment + from, os_page);
  uintptr_t end = round_down((uintptr_t)segment + to, os_page);
  if (start >= end)
    return false;
  size_t resident = os_resident_by(sweep->page_map, (void *)start, end - start);
  if (resident && segment->end >= HUGE_PAGE) {
    split_huge_page(sweep, start);
    split_huge_page(sweep, end - os_page);
  }
  /* Pages that are not resident may still be in swap. */
  if (os_purge((void *)start, end - start))
    sweep->returned += resident;
  return resident;
}

static void purge_segment(struct sweep *sweep, const snug_heap *heap, size_t keep) {
  const struct segment *segment = &heap->segment;
  bool has_holes = false;
  for (uint32_t block = segment->first, next; block != segment->top; block = next) {
    /* An overflow may have broken a tag, and the pages that it claims may be in use. */
    if (!block_size_is_sound(segment, block))
      return;
    next = block + block_size(segment, block);
    if (block_is_free_and_sound(segment, block))
      has_holes |= purge_between(sweep, segment, block + LINK_BYTES, next - 2 * TAG_BYTES);
  }
  /* Or the kernel would in time fill the holes again, to make huge pages of them. */
  struct mapping mapping = snug_segment_mapping(heap);
  if (has_holes && mapping.size >= HUGE_PAGE)
    os_forbid_huge_pages(mapping.start, mapping.size);
  purge_between(sweep, segment, segment->top + at_most(keep, segment->end), segment->end);
}

size_t snug_trim_pages(snug_heap *first, size_t keep) {
  struct sweep sweep = {os_open_page_map(), 0, 0};
  for (const snug_heap *each = first; each; each = heap_next(each))
    if (segment_is_own(each))
      purge_segment(&sweep, each, each->growth == GROWTH_OPEN ? keep : 0);
  os_close(sweep.page_map);
  snug_segments_shrink(first, keep);
  return sweep.returned;
}
