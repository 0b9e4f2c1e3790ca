#include "waste_report.h"

#include "waste.h"

#include "io/message.h"

#include <inttypes.h>

enum { BLAMED_TRACES = 3, BLAMED_SIZES = 3 };

/* The least share of the heap, in percent, that is worth a line. */
#define BLAMED_SHARE 0.1

static double share(const waste *self, int64_t bytes) {
  return 100 * (double)bytes / (double)self->run->outcome.heap_size;
}

static double used_share(const waste *self) {
  return share(self, (int64_t)self->run->source->peak_bytes);
}

static int compare_use(const void *a, const void *b) {
  return (used_share(a) > used_share(b)) - (used_share(a) < used_share(b));
}

static int compare_cost(const void *a, const void *b) {
  const tally *left = a, *right = b;
  return (left->bytes < right->bytes) - (left->bytes > right->bytes);
}

static void print_blame(const waste *self, GTree *tallies, const char *what) {
  g_autoptr(GArray) worst = g_array_new(FALSE, FALSE, sizeof(tally));
  for (GTreeNode *node = g_tree_node_first(tallies); node; node = g_tree_node_next(node))
    g_array_append_vals(worst, g_tree_node_value(node), 1);
  g_array_sort(worst, compare_cost);
  for (unsigned i = 0; i < MIN(worst->len, BLAMED_SIZES); i++) {
    tally each = g_array_index(worst, tally, i);
    if (share(self, each.bytes) >= BLAMED_SHARE)
      printf("  %5.1f%%  %s %" PRId64 " %s of %" PRId64 " bytes: %" PRId64 " bytes each\n",
             share(self, each.bytes), what, each.count, each.count == 1 ? "block" : "blocks",
             each.size, each.bytes / each.count);
  }
}

static void print_last_growth(const waste *self) {
  const job_step *steps = self->run->steps;
  size_t op = self->run->source->op_count - 1;
  while (op > 0 && steps[op].heap_size == steps[op - 1].heap_size)
    op--;
  if (share(self, self->top) < BLAMED_SHARE)
    return;
  printf("  %5.1f%%  unused top: the heap ", share(self, self->top));
  if (op == 0)
    puts("never grew after the first request");
  else
    printf("last grew by %" PRIu64 " bytes, for a request of %u at line %u\n",
           steps[op].heap_size - steps[op - 1].heap_size, self->run->source->ops[op].size,
           self->run->source->origins[op].line);
}

static void print_table(const GArray *wastes) {
  printf("\nWhere the heap goes at each trace's peak:\n\n%s%8s %9s %7s %11s  %s%s\n",
         style(stdout, STYLE_BOLD), "payload", "overhead", "holes", "unused top", "trace",
         style(stdout, STYLE_PLAIN));
  for (unsigned i = 0; i < wastes->len; i++) {
    const waste *each = &g_array_index(wastes, waste, i);
    g_autofree char *name = g_filename_display_basename(each->run->source->path);
    printf("%7.1f%% %8.1f%% %6.1f%% %10.1f%%  %s\n", used_share(each), share(each, each->overhead),
           share(each, each->holes), share(each, each->top), name);
  }
}

void waste_print(const GPtrArray *trials) {
  g_autoptr(GArray) wastes = g_array_new(FALSE, FALSE, sizeof(waste));
  g_array_set_clear_func(wastes, waste_clear);
  for (unsigned i = 0; i < trials->len; i++) {
    const trial *run = trials->pdata[i];
    if (run->source->peak_bytes && run->outcome.verdict == VERDICT_PASSED)
      g_array_append_vals(wastes, (waste[]){waste_measure(run)}, 1);
  }
  if (wastes->len)
    print_table(wastes);
  g_array_sort(wastes, compare_use);
  for (unsigned i = 0; i < MIN(wastes->len, BLAMED_TRACES); i++) {
    const waste *each = &g_array_index(wastes, waste, i);
    g_autofree char *name = g_filename_display_basename(each->run->source->path);
    printf("\nThe sizes to blame in %s, as shares of its heap of %" PRIu64 " bytes:\n", name,
           each->run->outcome.heap_size);
    print_blame(each, each->overheads, "overhead beside");
    print_blame(each, each->holes_after, "holes after");
    print_last_growth(each);
  }
}
