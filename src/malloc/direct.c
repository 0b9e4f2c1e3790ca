#include "direct.h"

#include "arena.h"
#include "budget.h"
#include "report.h"

/* From this size on, moving a block's pages beats copying its bytes. */
#define MIN_REMAP (256 * KIB)

/* Past this many, blocks stay in an arena where they can, since each direct block
 * may cost one of the 65,530 mappings that Linux allows by default. */
enum { MANY_BLOCKS = 1024 };

struct mapping {
  char *start;
  size_t size;
};

struct lock direct_lock;
static struct mapping *table; /* by falling address, the order in which the kernel maps */
static size_t table_bytes;
static _Atomic size_t table_count;

/* The largest direct block to have been freed that an arena would have kept. A
 * program that grows and frees such blocks in a loop is better served there. */
static _Atomic size_t recurring_size;

bool direct_suits(size_t bytes, bool is_growing) {
  if (bytes > MAX_TAGGED)
    return true;
  if (bytes < MIN_REMAP || relaxed_load(&table_count) >= MANY_BLOCKS)
    return false;
  return bytes > budget_keep() || (is_growing && bytes > relaxed_load(&recurring_size));
}

/* The first mapping that does not start above `pointer`. */
static struct mapping *table_search(const void *pointer) {
  size_t low = 0;
  for (size_t high = relaxed_load(&table_count); low < high;) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)table[middle].start > (uintptr_t)pointer)
      low = middle + 1;
    else
      high = middle;
  }
  return table + low;
}

static struct mapping *table_end(void) {
  return table + relaxed_load(&table_count);
}

/* Takes the lock. */
static struct mapping *table_find(const void *pointer) {
  lock_take(&direct_lock);
  struct mapping *mapping = table ? table_search(pointer) : NULL;
  if (!mapping || mapping == table_end() || mapping->start != pointer) {
    lock_leave(&direct_lock);
    report_misuse(SNUG_INVALID_POINTER, pointer);
  }
  return mapping;
}

static bool table_make_room(void) {
  if (relaxed_load(&table_count) < table_bytes / sizeof *table)
    return true;
  size_t bytes = table ? 2 * table_bytes : os_page();
  struct mapping *larger = table ? os_remap(table, table_bytes, bytes) : os_map(bytes);
  if (larger) {
    table = larger;
    table_bytes = bytes;
  }
  return larger;
}

static void table_add(struct mapping mapping) {
  struct mapping *at = table_search(mapping.start);
  memmove(at + 1, at, (size_t)(table_end() - at) * sizeof *at);
  *at = mapping;
  relaxed_add(&table_count, 1);
  budget_add(mapping.size, 0);
}

static void table_remove(struct mapping *at) {
  budget_add(0 - at->size, 0);
  relaxed_add(&table_count, (size_t)-1);
  memmove(at, at + 1, (size_t)(table_end() - at) * sizeof *at);
}

void *direct_alloc(size_t bytes, size_t alignment) {
  struct mapping mapping = {NULL, round_up(at_least(bytes, 1), os_page())};
  lock_take(&direct_lock);
  if (budget_allows(mapping.size) && table_make_room() &&
      (mapping.start = os_map_aligned(mapping.size, at_least(alignment, os_page()))))
    table_add(mapping);
  lock_leave(&direct_lock);
  budget_enforce();
  return mapping.start;
}

void direct_free(void *pointer) {
  struct mapping *mapping = table_find(pointer);
  size_t size = mapping->size;
  table_remove(mapping);
  if (size > relaxed_load(&recurring_size) && size <= budget_keep())
    relaxed_store(&recurring_size, size);
  lock_leave(&direct_lock);
  /* Unmapping fails if it would split a mapping and the process has too many. */
  if (!os_unmap(pointer, size))
    os_purge(pointer, size);
  budget_enforce();
}

size_t direct_size(const void *pointer) {
  size_t size = table_find(pointer)->size;
  lock_leave(&direct_lock);
  return size;
}

void *direct_resize(void *pointer, size_t bytes) {
  struct mapping *old = table_find(pointer), new = {NULL, round_up(bytes, os_page())};
  if (new.size == old->size) {
    new.start = pointer;
  } else if ((new.size < old->size || budget_allows(new.size - old->size)) &&
             (new.start = os_remap(pointer, old->size, new.size))) {
    table_remove(old);
    table_add(new);
  }
  lock_leave(&direct_lock);
  budget_enforce();
  return new.start;
}

struct direct_totals direct_count(bool with_resident) {
  lock_take(&direct_lock);
  struct direct_totals totals = {relaxed_load(&table_count), 0, 0};
  for (size_t each = 0; each < totals.blocks; each++) {
    totals.bytes += table[each].size;
    totals.resident += with_resident ? os_resident(table[each].start, table[each].size) : 0;
  }
  lock_leave(&direct_lock);
  return totals;
}
