#include "area.h"

#include "settings.h"

/* The kernel places mappings downwards from the stack. Starting this many areas below them leaves
 * the first areas room to grow. */
enum { AREA_DISTANCE = 64, AREA_ATTEMPTS = 64 };

_Atomic uintptr_t area_table[AREA_SLOTS];
_Atomic size_t area_count;

/* Areas are placed one below the other, passing over what is taken. */
static struct area *area_place(size_t size) {
  static _Atomic uintptr_t last_number;
  char *probe = os_map(size, 0);
  if (!probe)
    return NULL;
  os_unmap(probe, size);
  uintptr_t none = 0, highest = (uintptr_t)probe >> AREA_SHIFT;
  atomic_compare_exchange_strong(&last_number, &none,
                                 highest > 2 * AREA_DISTANCE ? highest - AREA_DISTANCE : highest);
  for (uintptr_t attempt = 0; attempt < AREA_ATTEMPTS; attempt++) {
    /* The steps lengthen, to get past a large reservation. */
    uintptr_t step = (uintptr_t)1 << attempt / 4;
    uintptr_t number = atomic_fetch_sub(&last_number, step) - step;
    if (!relaxed_load(&area_table[number % AREA_SLOTS]) &&
        os_map_at((void *)(number << AREA_SHIFT), size))
      return (struct area *)(number << AREA_SHIFT);
  }
  relaxed_store(&last_number, 0);
  return NULL;
}

static void note_mapped(struct area *area, size_t start, size_t end, bool is_mapped) {
  if (is_mapped && (start < area->small_end || start >= AREA_BITMAPS))
    os_forbid_huge_pages(area_at(area, start), end - start);
  bitmap_fill((struct bitmap){area->mapped, 1}, start / CHUNK, end / CHUNK, is_mapped);
  area->mapped_bytes += is_mapped ? end - start : start - end;
}

struct area *area_create(void) {
  size_t size = sizeof(struct area) + CHUNK;
  struct area *area = area_place(size);
  if (!area)
    return NULL;
  area->small_end = settings.huge_pages ? SMALL_AREA : AREA_BYTES;
  note_mapped(area, 0, size, true);
  uintptr_t none = 0, address = (uintptr_t)area;
  if (atomic_compare_exchange_strong(&area_table[(address >> AREA_SHIFT) % AREA_SLOTS], &none,
                                     address | (AREA_BYTES - 1))) {
    area_count++;
    return area;
  }
  os_unmap(area, size);
  return NULL;
}

/* Moves `start` to the next run of chunks before `end` that are mapped, or that are not, and gives
 * the run's size. */
static size_t next_run(struct area *area, size_t *start, size_t end, bool is_mapped) {
  struct bitmap mapped = {area->mapped, 1};
  size_t last = round_up(end, CHUNK) / CHUNK;
  *start = bitmap_find(mapped, *start / CHUNK, last, is_mapped) * CHUNK;
  return bitmap_find(mapped, *start / CHUNK, last, !is_mapped) * CHUNK - *start;
}

bool area_map(struct area *area, size_t start, size_t end) {
  for (size_t size; (size = next_run(area, &start, end, false));) {
    if (!os_map_at(area_at(area, start), size))
      return false;
    note_mapped(area, start, start + size, true);
  }
  return true;
}

bool area_unmap(struct area *area, size_t start, size_t end) {
  /* The bits change first, since another thread's direct block may be mapped there at once. */
  note_mapped(area, start, end, false);
  bool is_unmapped = os_unmap(area_at(area, start), end - start);
  if (!is_unmapped)
    note_mapped(area, start, end, true);
  return is_unmapped;
}

void area_forbid_huge_pages(struct area *area, size_t end) {
  size_t start = area->small_end;
  /* It goes further than it must, so that purges that move upwards seldom repeat this. */
  end = end > start ? at_most(end + end / 8, AREA_BITMAPS) : end;
  for (size_t size; (size = next_run(area, &start, end, true)); start += size)
    os_forbid_huge_pages(area_at(area, start), size);
  area->small_end = at_least(area->small_end, round_up(end, CHUNK));
}

size_t area_resident(struct area *area) {
  size_t resident = 0;
  for (size_t start = 0, size; (size = next_run(area, &start, AREA_BYTES, true)); start += size)
    resident += os_resident(area_at(area, start), size);
  return resident;
}
