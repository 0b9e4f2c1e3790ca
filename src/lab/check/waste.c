/* A solution's tags cannot be seen, so a size's overhead is inferred from how closely it ever packs
 * its blocks: from the least distance to the next payload, among blocks of that size or more. What
 * is left of the gap after a block is a hole. */
#include "waste.h"

#include "io/message.h"
#include "layout.h"

#include <inttypes.h>

enum {
  /* No layout spends more on a block than rounding it up to double, plus this much in tags. */
  MAX_TAGS = 64,
  BLAMED_TRACES = 3,
  BLAMED_SIZES = 3,
};

/* The least share of the heap, in percent, that is worth a line. */
#define BLAMED_SHARE 0.1

/* Blocks of one size. The meaning of `bytes` depends on the table. */
typedef struct tally {
  int64_t size, count, bytes;
} tally;

typedef struct waste {
  const trial *run;
  int64_t overhead, holes, top;
  /* Of tally: the overhead of the blocks that are live at the peak, and the holes after them. */
  GTree *overheads, *holes_after;
} waste;

static int compare_keys(const void *a, const void *b, void *unused) {
  (void)unused;
  return ((intptr_t)a > (intptr_t)b) - ((intptr_t)a < (intptr_t)b);
}

static GTree *new_tallies(void) {
  return g_tree_new_full(compare_keys, NULL, NULL, g_free);
}

static tally *tally_for(GTree *tallies, int64_t size) {
  tally *found = g_tree_lookup(tallies, (void *)size);
  if (!found) {
    found = g_memdup2(&(tally){.size = size}, sizeof *found);
    g_tree_insert(tallies, (void *)size, found);
  }
  found->count++;
  return found;
}

/* `lower` and `upper` map the starts of neighbouring payloads to their sizes. */
static void note_stride(GTree *strides, GTreeNode *lower, GTreeNode *upper) {
  if (!lower || !upper)
    return;
  int64_t stride = (intptr_t)g_tree_node_key(upper) - (intptr_t)g_tree_node_key(lower);
  tally *least = tally_for(strides, (intptr_t)g_tree_node_value(lower));
  least->bytes = least->count == 1 ? stride : MIN(least->bytes, stride);
}

static GTree *least_strides(const trial *run) {
  GTree *strides = new_tallies();
  g_autoptr(GTree) live = g_tree_new_full(compare_keys, NULL, NULL, NULL);
  layout_span *slots = g_new0(layout_span, run->source->slot_count);
  for (size_t i = 0; i < run->source->op_count; i++) {
    trace_op op = run->source->ops[i];
    if (op.kind == TRACE_WRITE)
      continue;
    layout_span *block = &slots[op.slot];
    if (block->is_payload)
      g_tree_remove(live, (void *)block->start);
    *block = (layout_span){.start = run->steps[i].offset, .is_payload = op.size > 0};
    if (block->is_payload) {
      GTreeNode *node = g_tree_insert_node(live, (void *)block->start, GUINT_TO_POINTER(op.size));
      note_stride(strides, g_tree_node_previous(node), node);
      note_stride(strides, node, g_tree_node_next(node));
    }
  }
  g_free(slots);
  return strides;
}

/* What serves a size serves any smaller one. */
static void lower_strides(GTree *strides) {
  int64_t least = INT64_MAX;
  for (GTreeNode *node = g_tree_node_last(strides); node; node = g_tree_node_previous(node)) {
    tally *each = g_tree_node_value(node);
    least = each->bytes = MIN(least, each->bytes);
  }
}

static int64_t overhead_of(GTree *strides, int64_t size) {
  const tally *least = g_tree_lookup(strides, (void *)size);
  return least && least->bytes - size <= size + MAX_TAGS ? least->bytes - size : 0;
}

static waste measure(const trial *run) {
  waste self = {.run = run, .overheads = new_tallies(), .holes_after = new_tallies()};
  g_autoptr(GTree) strides = least_strides(run);
  lower_strides(strides);
  const trace *source = run->source;
  g_autoptr(GArray) spans = layout_after(run, source->peak_op + 1, run->outcome.heap_size);
  const layout_span *first = (layout_span *)spans->data, *last = first + spans->len - 1;

  /* What lies below every block that there ever was is the solution's own. */
  self.overhead = first->end;
  for (size_t i = 0; i < source->op_count; i++)
    if (run->steps[i].offset >= 0)
      self.overhead = MIN(self.overhead, run->steps[i].offset);
  self.holes = first->end - self.overhead;
  for (const layout_span *gap = first + 2; gap <= last; gap += 2) {
    int64_t size = gap[-1].end - gap[-1].start, room = gap->end - gap->start;
    int64_t overhead = MIN(room, overhead_of(strides, size));
    tally_for(self.overheads, size)->bytes += overhead;
    self.overhead += overhead;
    *(gap == last ? &self.top : &self.holes) += room - overhead;
    if (gap != last && room > overhead)
      tally_for(self.holes_after, size)->bytes += room - overhead;
  }
  return self;
}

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

static void clear_waste(void *self) {
  g_tree_unref(((waste *)self)->overheads);
  g_tree_unref(((waste *)self)->holes_after);
}

void waste_print(const GPtrArray *trials) {
  g_autoptr(GArray) wastes = g_array_new(FALSE, FALSE, sizeof(waste));
  g_array_set_clear_func(wastes, clear_waste);
  for (unsigned i = 0; i < trials->len; i++) {
    const trial *run = trials->pdata[i];
    if (run->source->peak_bytes)
      g_array_append_vals(wastes, (waste[]){measure(run)}, 1);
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
