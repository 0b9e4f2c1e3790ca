#include "direct.h"

#include "usage.h"

/* A larger block is not kept as the spare. More: fewer faults, for a larger idle process. */
#define MAX_SPARE (8 * MAX_RECURRING)

enum {
  /* Past this many, blocks go to an arena if they can, since each direct one may cost one of the
   * 65,530 mappings that Linux allows by default. */
  MANY_BLOCKS = 2048
};

struct lock direct_lock;
_Atomic size_t direct_threshold = MIN_DIRECT;

mapping_list direct_buckets[1 << BUCKET_BITS], direct_spare;
static mapping_list unused_nodes;
static _Atomic size_t direct_blocks, direct_bytes, direct_peak, last_freed_size, spare_life;

bool direct_has_room(void) {
  return direct_blocks < MANY_BLOCKS;
}

bool direct_would_peak(size_t more) {
  return direct_bytes + more > direct_peak;
}

static mapping_list *bucket_of(const void *start) {
  return &direct_buckets[(uintptr_t)start * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

static void direct_enter(void) {
  count_event(SHARED_WRITE);
  lock_take(&direct_lock);
}

static void node_push(mapping_list *list, struct mapping *node) {
  direct_enter();
  node->next = *list;
  *list = node;
  lock_leave(&direct_lock);
}

static struct mapping *node_new(void) {
  direct_enter();
  struct mapping *node = unused_nodes;
  if (node)
    unused_nodes = node->next;
  lock_leave(&direct_lock);
  if (!node && (node = os_map(os_page, 0)))
    for (size_t each = 1; each < os_page / sizeof *node; each++)
      node_push(&unused_nodes, node + each);
  return node;
}

static struct mapping *table_find(const void *pointer, bool removes) {
  direct_enter();
  mapping_list *link = bucket_of(pointer);
  while (*link && (*link)->start != pointer)
    link = &(*link)->next;
  struct mapping *mapping = *link;
  if (mapping && removes)
    *link = mapping->next;
  lock_leave(&direct_lock);
  if (!mapping)
    report_misuse(SNUG_INVALID_POINTER, pointer);
  return mapping;
}

static void count_change(size_t blocks, size_t bytes) {
  direct_blocks += blocks;
  direct_bytes += bytes;
  direct_peak = at_least(direct_bytes, direct_peak);
  usage_add(bytes);
}

static size_t unmap_block(struct mapping *mapping) {
  size_t size = mapping ? mapping->size : 0;
  if (size)
    os_discard(mapping->start, size);
  if (mapping)
    node_push(&unused_nodes, mapping);
  return size;
}

static struct mapping *take_spare(void) {
  return relaxed_load(&direct_spare) ? atomic_exchange(&direct_spare, NULL) : NULL;
}

size_t direct_drop_spare(void) {
  return unmap_block(take_spare());
}

void direct_age_spare(size_t bytes) {
  if (relaxed_load(&direct_spare) && atomic_fetch_sub(&spare_life, bytes) <= bytes)
    direct_drop_spare();
}

void *direct_alloc(size_t bytes, size_t alignment, bool zeroed) {
  size_t size = round_up(at_least(bytes, 1), os_page);
  if (!usage_allows(size))
    return NULL;
  struct mapping *mapping = take_spare();
  if (!mapping || mapping->size != size || zeroed || alignment > os_page) {
    unmap_block(mapping);
    if (!(mapping = node_new()))
      return NULL;
    if (!(mapping->start = os_map(mapping->size = size, alignment))) {
      node_push(&unused_nodes, mapping);
      return NULL;
    }
    if (!settings.huge_pages)
      os_forbid_huge_pages(mapping->start, size);
  }
  count_change(1, size);
  node_push(bucket_of(mapping->start), mapping);
  return mapping->start;
}

void direct_free(void *pointer) {
  struct mapping *mapping = table_find(pointer, true);
  size_t size = mapping->size;
  count_change((size_t)-1, 0 - size);
  if (size < MAX_RECURRING) {
    direct_threshold = at_least(size, direct_threshold);
  } else if (atomic_exchange(&last_freed_size, size) == size && size <= MAX_SPARE) {
    spare_life = size;
    mapping = atomic_exchange(&direct_spare, mapping);
  }
  unmap_block(mapping);
}

size_t direct_size(const void *pointer) {
  return table_find(pointer, false)->size;
}

/* The block leaves the table first, since its address may be another thread's at once. */
void *direct_resize(void *pointer, size_t bytes) {
  struct mapping *mapping = table_find(pointer, true);
  size_t size = round_up(bytes, os_page);
  if (size > mapping->size)
    direct_drop_spare();
  bool is_allowed = size <= mapping->size || usage_allows(size - mapping->size);
  char *start = is_allowed ? os_remap(pointer, mapping->size, size) : NULL;
  if (start) {
    count_change(0, size - mapping->size);
    mapping->start = start;
    mapping->size = size;
  }
  node_push(bucket_of(mapping->start), mapping);
  return start;
}

struct direct_totals direct_count(bool with_resident) {
  struct direct_totals totals = {direct_blocks, direct_bytes, 0, 0};
  struct mapping *kept = take_spare();
  if (kept) {
    totals.spare = kept->size;
    totals.resident = with_resident ? os_resident(kept->start, kept->size) : 0;
    unmap_block(atomic_exchange(&direct_spare, kept));
  }
  direct_enter();
  for (size_t bucket = 0; with_resident && bucket < 1 << BUCKET_BITS; bucket++)
    for (const struct mapping *each = direct_buckets[bucket]; each; each = each->next)
      totals.resident += os_resident(each->start, each->size);
  lock_leave(&direct_lock);
  return totals;
}
