#include "segments.h"

#include "../../heap/regions.h"
#include "spares.h"

/* A heap grows by 1/2 of its size. A smaller share takes more system calls, and a larger one more
 * address space. */
enum { GROWTH_SHARE = 2 };

struct mapping snug_segment_mapping(const snug_heap *heap) {
  struct created *created = created_of(heap);
  char *start = heap == created->first ? (char *)created : (char *)heap;
  char *end = segment_at(&heap->segment, heap->segment.end);
  return (struct mapping){start, (size_t)(end - start)};
}

static void settle_loan(struct created *created) {
  snug_spare_settle(created->loan);
  created->loan = 0;
}

/* What to map for a heap of `size` that needs `least` more, where `most` are allowed. */
static size_t step_for(size_t size, size_t least, size_t most) {
  size_t ample = at_most(at_least(size / GROWTH_SHARE, LEAST_STEP), most);
  return at_least(least, round_down(ample, os_page));
}

bool snug_segment_extend(snug_heap *heap, uint32_t missing) {
  struct created *created = created_of(heap);
  struct segment *segment = &heap->segment;
  size_t least = round_up(missing, os_page);
  size_t most = at_most(created->room, max_segment - segment->end);
  /* A large request is left to fail here, and then gets a direct block. */
  if ((size_t)missing + (segment->end - segment->top) > DIRECT_BYTES || least > most)
    return false;
  char *end = segment_at(segment, segment->end);
  size_t step = step_for(segment->end, least, most);
  while (!os_map_at(end, step)) {
    if (step == least)
      return false;
    step = at_least(round_down(step / 2, os_page), least);
  }
  annotate_hide(end, step);
  segment->end += (uint32_t)step;
  created->room -= step;
  settle_loan(created);
  return true;
}

snug_heap *snug_segment_add(snug_heap *first, size_t bytes) {
  struct created *created = created_of(first);
  size_t least = round_up(region_bytes_for(first->config, bytes, true), os_page), size = 0;
  size_t most = at_most(created->room, max_segment);
  if (least > most)
    return NULL;
  snug_heap *last = first;
  for (snug_heap *each = first; each; last = each, each = heap_next(each))
    size += each->segment.end;
  struct mapping mapping = snug_mapping_make(step_for(size, least, most));
  if (!mapping.start && !(mapping = snug_mapping_make(least)).start)
    return NULL;
  created->room -= mapping.size;
  for (snug_heap *each = first; each; each = heap_next(each))
    each->growth = segment_is_own(each) ? GROWTH_ENDED : GROWTH_NONE;
  /* That call changes the segment that it is given, which need not be the first. */
  if (first->fast)
    first->fast = false;
  return snug_region_add(last, mapping.start, mapping.size, true);
}

static void cut_top(snug_heap *heap, size_t keep) {
  struct segment *segment = &heap->segment;
  struct mapping mapping = snug_segment_mapping(heap);
  size_t unused = excess(segment->end - segment->top, keep);
  size_t size = round_up(mapping.size - unused, os_page);
  annotate_show(mapping.start + size, mapping.size - size);
  size_t cut = mapping.size - snug_mapping_cut(mapping, size);
  annotate_hide(mapping.start + size, mapping.size - size - cut);
  segment->end -= (uint32_t)cut;
  created_of(heap)->room += cut;
}

void snug_segments_shrink(snug_heap *first, size_t keep) {
  struct created *created = created_of(first);
  snug_heap *last_own = first;
  for (snug_heap *each = first, *next; (next = heap_next(each));) {
    if (segment_is_own(next) && !next->used) {
      struct mapping mapping = snug_segment_mapping(next);
      snug_region_drop_next(first, each);
      snug_mapping_drop(mapping);
      created->room += mapping.size;
    } else {
      each = next;
      last_own = segment_is_own(each) ? each : last_own;
    }
  }
  last_own->growth = GROWTH_OPEN;
  cut_top(last_own, keep);
  if (last_own == first && keep < created->loan)
    settle_loan(created);
}
