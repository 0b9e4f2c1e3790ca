/* What an operator can see and set: <snug/malloc.h>, glibc's calls for the same,
 * and the summary at exit. */
#include "check.h"
#include "direct.h"
#include "threads.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* glibc's <malloc.h> declares these; other C libraries' do not. */
struct mallinfo2 {
  size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
struct mallinfo {
  int arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
struct mallinfo2 mallinfo2(void);
struct mallinfo mallinfo(void);
int mallopt(int parameter, int value);
int malloc_trim(size_t pad);
void malloc_stats(void);
int malloc_info(int options, FILE *stream);

/* Leaves cached blocks among the live ones. */
static void count_arena(struct arena *arena, snug_malloc_stats *stats, bool with_resident) {
  arena_enter(arena);
#ifdef SNUG_CHECKED
  arena_check(arena);
#endif
  stats->live += arena->used;
  stats->cached += quick_weight(&arena->quick) - arena->quick.blocks * os_page;
  stats->cached += relaxed_load(&arena->quick.remote_bytes);
  stats->idle += arena->pool.dirty;
  stats->lock_waits += arena->lock.waits;
  for (size_t class = 1; class < CLASSES; class ++) {
    stats->classes[class - 1].live += arena->taken[class];
    stats->classes[class - 1].free += arena->slabs.classes[class].free;
  }
  RING_EACH(link, arena->pool.areas) {
    stats->mapped += area_of(link)->mapped_bytes;
    stats->resident += with_resident ? area_resident(area_of(link)) : 0;
  }
  lock_leave(&arena->lock);
}

/* Counts that were read at different moments can cross, so differences stop at 0. */
static void count_all(snug_malloc_stats *stats, bool with_resident) {
  thread_cache();
  struct direct_totals direct = direct_count(with_resident);
  *stats = (snug_malloc_stats){.idle = direct.spare,
                               .mapped = direct.bytes + direct.spare,
                               .resident = direct.resident,
                               .limit = relaxed_load(&settings.limit),
                               .direct = direct.bytes,
                               .direct_blocks = direct.blocks};
  for (size_t each = 0; each < arena_count; each++)
    count_arena(&arenas[each], stats, with_resident);

  size_t cached[CLASSES] = {0};
  caches_count(cached);
  for (size_t index = 1; index < CLASSES; index++) {
    snug_malloc_class *class = &stats->classes[index - 1];
    class->size = index * ALIGNMENT;
    class->cached = cached[index];
    class->live = excess(class->live, class->cached);
    stats->cached += class->cached * class->size;
  }
  stats->live = excess(stats->live, stats->cached) + direct.bytes;
  stats->peak = at_least(relaxed_load(&usage.peak), stats->live);
}

EXPORT void snug_malloc_get_stats(snug_malloc_stats *stats) {
  count_all(stats, true);
}

EXPORT void snug_malloc_set_limit(size_t bytes) {
  thread_cache();
  relaxed_store(&settings.limit, bytes);
  /* Under a limit, an arena reports its use each time that it is left. */
  for (size_t each = 0; each < arena_count; each++) {
    arena_enter(&arenas[each]);
    arena_leave(&arenas[each]);
  }
}

EXPORT struct mallinfo2 mallinfo2(void) {
  snug_malloc_stats stats;
  count_all(&stats, false);
  return (struct mallinfo2){.arena = stats.mapped - stats.direct,
                            .hblks = stats.direct_blocks,
                            .hblkhd = stats.direct,
                            .fsmblks = stats.cached,
                            .uordblks = stats.live - stats.direct,
                            .fordblks = excess(stats.mapped, stats.live),
                            .keepcost = stats.idle};
}

static int narrow(size_t value) {
  return (int)at_most(value, INT_MAX);
}

EXPORT struct mallinfo mallinfo(void) {
  struct mallinfo2 wide = mallinfo2();
  return (struct mallinfo){.arena = narrow(wide.arena),
                           .hblks = narrow(wide.hblks),
                           .hblkhd = narrow(wide.hblkhd),
                           .fsmblks = narrow(wide.fsmblks),
                           .uordblks = narrow(wide.uordblks),
                           .fordblks = narrow(wide.fordblks),
                           .keepcost = narrow(wide.keepcost)};
}

/* Programs that must not fault use three of glibc's parameters to keep their memory. The others
 * tune structures that snug does not have. */
EXPORT int mallopt(int parameter, int value) {
  enum { TRIM_THRESHOLD = -1, MMAP_THRESHOLD = -3, MMAP_MAX = -4 };
  if (parameter == TRIM_THRESHOLD)
    relaxed_store(&settings.trim_threshold, (size_t)value);
  else if (parameter == MMAP_THRESHOLD || (parameter == MMAP_MAX && !value))
    direct_threshold =
        at_least(direct_threshold, parameter == MMAP_MAX ? MAX_TAGGED : (size_t)value);
  return 1;
}

EXPORT SAME_AS(mallinfo, __libc_mallinfo);
EXPORT SAME_AS(mallopt, __libc_mallopt);

/* A program that trims after every few calls would spend its time rebuilding its cache and faulting
 * the same few pages in. So a second trim within a few thousand frees leaves those. */
EXPORT int malloc_trim(size_t pad) {
  (void)pad;
  struct cache *cache = thread_cache();
  if (cache && !cache->arena->is_trimmed)
    cache_empty(cache);
  return arenas_trim(cache ? TRIM_UNLESS_RECENT : TRIM_ALL) > 0;
}

EXPORT void malloc_stats(void) {
  snug_malloc_stats stats;
  count_all(&stats, true);
  report("snug: %zu KiB live (peak %zu), %zu cached, %zu idle, %zu resident, %zu mapped",
         stats.live / KIB, stats.peak / KIB, stats.cached / KIB, stats.idle / KIB,
         stats.resident / KIB, stats.mapped / KIB);
  report("snug: %zu KiB in %zu direct blocks; %zu waits for a lock", stats.direct / KIB,
         stats.direct_blocks, stats.lock_waits);
  if (IS_CHECKED)
    report("snug: %zu locks taken in %zu arenas; %zu writes to what all threads share",
           event_counts[LOCK_TAKEN], arena_count, event_counts[SHARED_WRITE]);
  report("snug: %6s %10s %10s %10s", "size", "live", "cached", "free");
  for (const snug_malloc_class *class = stats.classes; class < stats.classes + CLASSES - 1;
       class ++)
    if (class->live)
      report("snug: %6zu %10zu %10zu %10zu", class->size, class->live, class->cached, class->free);
}

EXPORT int malloc_info(int options, FILE *stream) {
  if (options) {
    errno = EINVAL;
    return -1;
  }
  snug_malloc_stats stats;
  count_all(&stats, true);
  fprintf(stream, "<malloc version=\"snug-1\">\n");
  for (const snug_malloc_class *class = stats.classes; class < stats.classes + CLASSES - 1;
       class ++)
    if (class->live + class->cached + class->free)
      fprintf(stream, "<class size=\"%zu\" live=\"%zu\" cached=\"%zu\" free=\"%zu\"/>\n",
              class->size, class->live, class->cached, class->free);
  int written = fprintf(stream,
                        "<total type=\"live\" size=\"%zu\"/>\n"
                        "<total type=\"cached\" size=\"%zu\"/>\n"
                        "<total type=\"idle\" size=\"%zu\"/>\n"
                        "<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n"
                        "<system type=\"current\" size=\"%zu\"/>\n"
                        "<system type=\"resident\" size=\"%zu\"/>\n</malloc>\n",
                        stats.live, stats.cached, stats.idle, stats.direct_blocks, stats.direct,
                        stats.mapped, stats.resident);
  return written < 0 ? -1 : 0;
}

__attribute__((destructor(101))) static void report_at_exit(void) {
  if (!settings.stats)
    return;
  report("snug: at the exit of %.40s, process %d:", program_invocation_short_name, getpid());
  malloc_stats();
}
