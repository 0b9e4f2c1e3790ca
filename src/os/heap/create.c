/* Making and dropping a heap over the system's pages. */
#include "../../heap/regions.h"
#include "direct.h"
#include "spares.h"
#include "trim.h"

#include <errno.h>
#include <snug/os.h>

static const struct heap_pager pager = {.alloc = snug_direct_alloc,
                                        .resize = snug_direct_resize,
                                        .release = snug_direct_release,
                                        .trim = snug_trim_pages};

static const struct heap_source pages = {
    .new_segment = snug_segment_add, .extend = snug_segment_extend, .pager = &pager};

static const struct heap_calls created_calls = {.alloc = snug_general_malloc,
                                                .release = snug_general_free,
                                                .resize = snug_general_realloc,
                                                .source = &pages};

static snug_heap *refuse(int error) {
  errno = error;
  return NULL;
}

snug_heap *snug_heap_create(const snug_heap_config *config) {
  snug_heap_config own = config ? *config : snug_no_config;
  os_find_page_size();
  size_t room = round_down(own.limit ? own.limit : SIZE_MAX, os_page);
  own.limit = 0;
  if (own.grow || own.shrink || !snug_config_is_valid(&own))
    return refuse(EINVAL);
  size_t least = sizeof(struct created) + snug_region_bytes(&own, MIN_BLOCK, true);
  if (least > room)
    return refuse(ENOMEM);

  struct mapping mapping = snug_spare_take(least, room);
  size_t loan = mapping.size;
  if (!mapping.start && !(mapping = snug_mapping_make(at_most(LEAST_STEP, room))).start)
    return refuse(ENOMEM);
  struct created *created = (struct created *)mapping.start;
  *created = (struct created){.paged.config = own, .room = room - mapping.size, .loan = loan};
  snug_heap *heap = snug_region_start(&created->paged.config, &created_calls, created + 1,
                                      mapping.size - sizeof *created, true);
  created->first = heap;
  return heap;
}

static struct mapping retire(const snug_heap *heap) {
  struct mapping mapping = snug_segment_mapping(heap);
  annotate_forget(&heap->segment);
  return mapping;
}

void snug_heap_destroy(snug_heap *heap) {
  if (!heap)
    return;
  /* To unmap a region heap's buffer would do harm far from here. */
  if (!heap_pager(heap))
    trap();
  while (heap_directs(heap))
    snug_direct_release(heap, heap_directs(heap)->payload);
  for (snug_heap *each = heap_next(heap), *next; each; each = next) {
    next = heap_next(each);
    if (segment_is_own(each))
      snug_mapping_drop(retire(each));
    else
      annotate_forget(&each->segment);
  }
  snug_spare_settle(created_of(heap)->loan);
  /* A spare would hold on to secrets, and would hide a use of the dead heap from the tools. */
  if (RED_ZONE > 0 || strategy_has(&heap->segment, SNUG_CLEAR_ON_FREE))
    snug_mapping_drop(retire(heap));
  else
    snug_spare_offer(retire(heap));
}
