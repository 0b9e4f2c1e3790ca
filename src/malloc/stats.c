/* What an operator can see and set: <snug/malloc.h>, glibc's calls for the same,
 * and the summary at exit. */
#include "budget.h"
#include "direct.h"
#include "report.h"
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

/* Counts that were read at different moments can cross. */
static size_t less(size_t value, size_t part) {
  return value - at_most(part, value);
}

/* Leaves cached blocks among the live ones. */
static void count_arena(struct arena *arena, snug_malloc_stats *stats, bool with_resident) {
  arena_enter(arena);
  stats->live += arena->used - arena->slab_bytes;
  stats->idle += arena->idle;
  stats->lock_waits += arena->lock.waits;
  for (size_t class = 1; class < CLASSES; class ++) {
    stats->live += arena->classes[class].taken * class * ALIGNMENT;
    stats->classes[class - 1].live += arena->classes[class].taken;
    stats->classes[class - 1].free += arena->classes[class].slots - arena->classes[class].taken;
  }
  for (struct area *area = arena->areas; area; area = area->next) {
    stats->mapped += area->segment.end;
    stats->resident += with_resident ? os_resident(area, area->segment.end) : 0;
  }
  arena_leave(arena);
}

static void count_all(snug_malloc_stats *stats, bool with_resident) {
  process_start();
  struct direct_totals direct = direct_count(with_resident);
  *stats = (snug_malloc_stats){.live = direct.bytes,
                               .mapped = direct.bytes,
                               .resident = direct.resident,
                               .limit = relaxed_load(&settings.limit),
                               .direct = direct.bytes,
                               .direct_blocks = direct.blocks};
  for (unsigned each = 0; each < arena_count; each++)
    count_arena(&arenas[each], stats, with_resident);

  struct cached_totals cached;
  threads_count(&cached);
  stats->cached = cached.medium_bytes;
  for (size_t index = 1; index < CLASSES; index++) {
    snug_malloc_class *class = &stats->classes[index - 1];
    class->size = index * ALIGNMENT;
    class->cached = cached.slots[index];
    class->live = less(class->live, class->cached);
    stats->cached += class->cached * class->size;
  }
  stats->live = at_least(less(stats->live, stats->cached + cached.own_bytes), stats->direct);
  stats->peak = at_least(relaxed_load(&budget.peak), stats->live);
}

EXPORT void snug_malloc_get_stats(snug_malloc_stats *stats) {
  count_all(stats, true);
}

EXPORT void snug_malloc_set_limit(size_t bytes) {
  process_start();
  relaxed_store(&settings.limit, bytes);
}

EXPORT struct mallinfo2 mallinfo2(void) {
  snug_malloc_stats stats;
  count_all(&stats, false);
  return (struct mallinfo2){.arena = stats.mapped - stats.direct,
                            .hblks = stats.direct_blocks,
                            .hblkhd = stats.direct,
                            .fsmblks = stats.cached,
                            .uordblks = stats.live - stats.direct,
                            .fordblks = less(stats.mapped, stats.live),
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

/* glibc's parameters tune structures that snug does not have. */
EXPORT int mallopt(int parameter, int value) {
  (void)parameter, (void)value;
  return 1;
}

EXPORT SAME_AS(mallinfo, __libc_mallinfo);
EXPORT SAME_AS(mallopt, __libc_mallopt);

EXPORT int malloc_trim(size_t pad) {
  (void)pad;
  process_start();
  return threads_trim() > 0;
}

EXPORT void malloc_stats(void) {
  snug_malloc_stats stats;
  count_all(&stats, true);
  report("snug: %zu KiB live (peak %zu), %zu cached, %zu idle, %zu resident, %zu mapped",
         stats.live / KIB, stats.peak / KIB, stats.cached / KIB, stats.idle / KIB,
         stats.resident / KIB, stats.mapped / KIB);
  report("snug: %zu KiB in %zu direct blocks; %zu waits for a lock", stats.direct / KIB,
         stats.direct_blocks, stats.lock_waits);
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
