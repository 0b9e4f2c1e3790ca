#include "snapshot.h"

#include "io/shell_word.h"

/* A list may change while it is followed, and lead anywhere. So each walk has a bound, and what
 * it finds is checked before it counts. */
enum { LONGEST_LIST = 1 << 16, MOST_ARENAS = 1024, WORD = sizeof(uint64_t), CLASS_STEP = 16 };

#define MAX_SMALL ((size_t)SNUG_MALLOC_CLASSES * CLASS_STEP)

/* The rows' `live` includes the cached blocks until all are counted. */
typedef struct census {
  const target *process;
  const struct descriptor *heap;
  snapshot *result;
  size_t cached_blocks[SIZE_ROWS];
  size_t committed;
} census;

static uint64_t word_at(const census *self, uint64_t address) {
  return target_word(self->process, address);
}

static size_t row_for(size_t size) {
  if (size <= MAX_SMALL)
    return (size - 1) / CLASS_STEP;
  return MIN(SNUG_MALLOC_CLASSES + g_bit_storage(size - 1) - FIRST_COUNTED_POWER, SIZE_ROWS - 1);
}

static void count_cached(census *self, size_t size, size_t blocks) {
  self->cached_blocks[row_for(size)] += blocks;
  self->result->sizes[row_for(size)].cached += size * blocks;
}

static void count_quick_list(census *self, uint64_t block) {
  for (size_t step = 0; block && step < LONGEST_LIST; step++) {
    size_t usable = word_at(self, block + self->heap->quick_block.usable);
    if (usable <= MAX_SMALL || usable > UINT32_MAX)
      return;
    count_cached(self, (usable + CLASS_STEP - 1) / CLASS_STEP * CLASS_STEP, 1);
    block = word_at(self, block + self->heap->quick_block.next);
  }
}

static void count_area(census *self, uint64_t link) {
  uint64_t area = link - self->heap->area.link, chunk = self->heap->area.chunk_size, bits = 0;
  self->result->stats.mapped += word_at(self, area + self->heap->area.mapped_bytes);
  for (size_t i = 0; i < self->heap->area.chunks; i++, bits >>= 1) {
    if (i % 64 == 0)
      bits = word_at(self, area + self->heap->area.mapped + i / 64 * WORD);
    if (bits & 1)
      self->result->stats.resident += target_resident(self->process, area + i * chunk, chunk);
  }
}

static void walk_ring(census *self, uint64_t ring, void (*visit)(census *, uint64_t)) {
  uint64_t first = word_at(self, ring), link = first;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  while (link && g_hash_table_add(seen, GSIZE_TO_POINTER(link)) &&
         g_hash_table_size(seen) < LONGEST_LIST) {
    visit(self, link);
    link = word_at(self, link);
  }
}

static void count_arena(census *self, uint64_t arena) {
  const __typeof__(self->heap->arena) *field = &self->heap->arena;
  snapshot *result = self->result;
  result->stats.idle += word_at(self, arena + field->dirty);
  result->stats.lock_waits += word_at(self, arena + field->lock_waits);
  self->committed += word_at(self, arena + field->committed);
  for (size_t class = 1; class <= SNUG_MALLOC_CLASSES; class ++) {
    size_row *row = &result->sizes[class - 1];
    size_t taken = word_at(self, arena + field->taken + class * WORD);
    row->live_blocks += taken;
    row->live += taken * row->size;
    row->free +=
        word_at(self, arena + field->slab_free + class * field->slab_class_size) * row->size;
  }
  for (size_t i = 0; i < MIN(field->large_count, SIZE_ROWS - SNUG_MALLOC_CLASSES); i++) {
    size_row *row = &result->sizes[SNUG_MALLOC_CLASSES + i];
    row->live_blocks += word_at(self, arena + field->large + 2 * i * WORD);
    row->live += word_at(self, arena + field->large + (2 * i + 1) * WORD);
  }
  for (size_t i = 0; i < MIN(field->quick_list_count, LONGEST_LIST); i++)
    count_quick_list(self, word_at(self, arena + field->quick_lists + i * WORD));
  count_quick_list(self, word_at(self, arena + field->quick_remote));
  walk_ring(self, arena + field->areas, count_area);
}

/* While a process is profiled, some entries of a stack are NULL. */
static size_t blocks_among(const census *self, uint64_t base, size_t count) {
  if (!count || !word_at(self, self->heap->profile))
    return count;
  g_autofree uint64_t *entries = g_new(uint64_t, count);
  target_read(self->process, base, entries, count * WORD);
  size_t blocks = 0;
  for (size_t i = 0; i < count; i++)
    blocks += entries[i] != 0;
  return blocks;
}

static void count_cache(census *self, uint64_t cache) {
  uint64_t top[SNUG_MALLOC_CLASSES + 1], limit[SNUG_MALLOC_CLASSES + 1];
  uint16_t capacity[SNUG_MALLOC_CLASSES + 1];
  target_read(self->process, cache + (uint64_t)self->heap->cache.top, top, sizeof top);
  target_read(self->process, cache + (uint64_t)self->heap->cache.limit, limit, sizeof limit);
  target_read(self->process, cache + (uint64_t)self->heap->cache.capacity, capacity,
              sizeof capacity);
  for (size_t class = 1; class <= SNUG_MALLOC_CLASSES; class ++) {
    uint64_t base = limit[class] - capacity[class] * (uint64_t)WORD;
    size_t count = (top[class] - base) / WORD;
    if (count <= capacity[class])
      count_cached(self, class * CLASS_STEP, blocks_among(self, base, count));
  }
}

/* Gives its size. */
static size_t count_mapping(census *self, uint64_t mapping) {
  size_t size = word_at(self, mapping + self->heap->direct.size);
  self->result->stats.mapped += size;
  self->result->stats.resident +=
      target_resident(self->process, word_at(self, mapping + self->heap->direct.start), size);
  return size;
}

static void count_direct(census *self) {
  snapshot *result = self->result;
  for (size_t i = 0; i < MIN(self->heap->direct.bucket_count, LONGEST_LIST); i++) {
    uint64_t mapping = word_at(self, self->heap->direct_buckets + i * WORD);
    for (size_t step = 0, size;
         mapping && step < LONGEST_LIST && (size = count_mapping(self, mapping)); step++) {
      result->stats.direct += size;
      result->stats.direct_blocks++;
      result->sizes[row_for(size)].live += size;
      result->sizes[row_for(size)].live_blocks++;
      mapping = word_at(self, mapping + self->heap->direct.next);
    }
  }
  uint64_t spare = word_at(self, self->heap->direct_spare);
  result->stats.idle += spare ? count_mapping(self, spare) : 0;
}

static void add_up(census *self, size_t dirty) {
  snapshot *result = self->result;
  snug_malloc_stats *stats = &result->stats;
  for (size_t i = 0; i < SIZE_ROWS; i++) {
    size_row *row = &result->sizes[i];
    row->live = less_by(row->live, row->cached);
    row->live_blocks = less_by(row->live_blocks, self->cached_blocks[i]);
    stats->live += row->live;
    stats->cached += row->cached;
    result->slab_free += row->free;
    if (i < SNUG_MALLOC_CLASSES)
      stats->classes[i] = (snug_malloc_class){row->size, row->live_blocks, self->cached_blocks[i],
                                              row->free / row->size};
  }
  result->holes = less_by(self->committed + stats->direct,
                          dirty + stats->live + stats->cached + result->slab_free);
  stats->limit = word_at(self, self->heap->limit);
  stats->peak = MAX(word_at(self, self->heap->peak), stats->live);
  result->refusals = word_at(self, self->heap->refusals);
}

static size_t status_bytes(const char *status, const char *name) {
  const char *line = strstr(status, name);
  return line ? g_ascii_strtoull(line + strlen(name), NULL, 10) << 10 : 0;
}

static void read_process(const target *process, snapshot *result) {
  size_t size = 0;
  g_autofree char *arguments = target_file(process, "cmdline", &size);
  g_autofree char *status = target_file(process, "status", NULL);
  result->command = shell_line(arguments, size);
  result->process_resident = status_bytes(status, "\nVmRSS:");
  result->process_files = status_bytes(status, "\nRssFile:") + status_bytes(status, "\nRssShmem:");
  result->process_swapped = status_bytes(status, "\nVmSwap:");
}

static heap_profile *read_profile(const target *process, symbolizer *names) {
  uint64_t address = target_word(process, process->heap.profile);
  size_t size = address ? target_word(process, address + offsetof(struct profile_header, size)) : 0;
  if (size < sizeof(struct profile_header) || size > PROFILE_MAX_SIZE)
    return NULL;
  g_autofree struct profile_header *copy = g_malloc(size);
  target_read(process, address, copy, size);
  copy->size = size; /* it may have grown meanwhile */
  const char *problem;
  return profile_parse(copy, size, names, &problem);
}

snapshot *snapshot_take(const target *process, symbolizer *names) {
  g_autoptr(snapshot) result = g_new0(snapshot, 1);
  result->process = process->process;
  result->time = g_get_monotonic_time();
  for (size_t i = 0; i < SIZE_ROWS; i++)
    result->sizes[i].size =
        i < SNUG_MALLOC_CLASSES ? (i + 1) * CLASS_STEP : 2 * result->sizes[i - 1].size;
  const struct descriptor *heap = &process->heap;
  census self = {.process = process, .heap = heap, .result = result};
  for (size_t i = 0, count = word_at(&self, heap->arena_count); i < MIN(count, MOST_ARENAS); i++)
    count_arena(&self, heap->arenas + i * heap->arena.size);
  size_t dirty = result->stats.idle;
  walk_ring(&self, heap->caches, count_cache);
  count_direct(&self);
  add_up(&self, dirty);
  read_process(process, result);
  result->profile = names ? read_profile(process, names) : NULL;
  return target_is_running(process) ? g_steal_pointer(&result) : NULL;
}

void snapshot_free(snapshot *self) {
  g_clear_pointer(&self->profile, profile_free);
  g_free(self->command);
  g_free(self);
}
