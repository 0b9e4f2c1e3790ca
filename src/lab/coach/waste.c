/* A solution's tags cannot be seen, so a size's overhead is inferred from how closely it packs
 * its blocks up to the peak: from the least distance to the next payload, among blocks of that size
 * or more. What is left of the gap after a block is a hole. */
#include "waste.h"

#include "lab/check/layout.h"

enum {
  /* No layout spends more on a block than rounding it up to double, plus this much in tags. */
  MAX_TAGS = 64,
};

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
  for (size_t i = 0; i <= run->source->peak_op; i++) {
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

waste waste_measure(const trial *run) {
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

void waste_clear(void *self) {
  g_tree_unref(((waste *)self)->overheads);
  g_tree_unref(((waste *)self)->holes_after);
}
