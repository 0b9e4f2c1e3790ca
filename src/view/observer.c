#include "observer.h"

#include "density.h"
#include "narrate.h"

#include "trace/memlib.h"

struct observer {
  const heap_history *history;
  history_run *run;
  const snug_heap *heap;
  const tag_reader *tags;
  snug_heap_stats stats; /* after the last op; of a solution, only the overhead at the last walk */
  placement *slots;
  GArray *snapshot;
  GString *sentence;

  tracker structure; /* free blocks, slabs and bookkeeping */
  bool knows_tags;   /* a walk has met a used block */
  int64_t rover;     /* at the last walk */

  tracker frames;
  density payloads;
};

static int64_t offset_of(const void *pointer) {
  return pointer ? (const char *)pointer - (const char *)mem_heap_lo() : 0;
}

/* Slots of one size that follow each other are one piece, and so is bookkeeping. */
static void extend_snapshot(GArray *pieces, piece next) {
  piece *last = pieces->len ? &g_array_index(pieces, piece, pieces->len - 1) : NULL;
  if (last && next.kind != PIECE_FREE && last->kind == next.kind && last->a == next.a &&
      last->start + last->size == next.start)
    last->size += next.size;
  else
    g_array_append_val(pieces, next);
}

static bool visit(void *context, const snug_block *block) {
  observer *self = context;
  if (block->rover)
    self->rover = offset_of(block->start);
  if (block->kind == SNUG_BLOCK_USED) {
    self->knows_tags = true;
    self->run->header = (char *)block->payload - (char *)block->start;
    self->run->footer = (int64_t)(block->size - block->usable) - self->run->header;
    return true;
  }
  piece next = {
      .kind = PIECE_CONTROL, .start = offset_of(block->start), .size = (int64_t)block->size};
  if (block->kind == SNUG_BLOCK_FREE) {
    next.kind = PIECE_FREE;
    next.a = offset_of(block->links[0]);
    next.b = offset_of(block->links[1]);
  } else if (block->payload) {
    next.kind = PIECE_SLAB;
    next.a = next.size;
  }
  extend_snapshot(self->snapshot, next);
  return true;
}

/* A walk reports the unused top, if there is any, as a free block just before the room for the last
 * tag. This gives that block its own kind. */
static void mark_top(GArray *pieces) {
  if (pieces->len < 2)
    return;
  piece *last = &g_array_index(pieces, piece, pieces->len - 1), *top = last - 1;
  if (top->kind == PIECE_FREE && top->start + top->size == last->start)
    top->kind = PIECE_TOP;
}

static void walk_heap(observer *self) {
  snug_heap_walk(self->heap, visit, self);
  mark_top(self->snapshot);
}

static void walk_tags(observer *self) {
  g_autoptr(GArray) ranges = tag_reader_ranges(self->tags, &self->rover);
  self->knows_tags = true;
  self->stats.overhead = 0;
  for (unsigned i = 0; i < ranges->len; i++) {
    read_range each = g_array_index(ranges, read_range, i);
    piece next = {.kind = each.is_free ? PIECE_FREE : PIECE_CONTROL,
                  .start = each.start,
                  .size = each.end - each.start,
                  .a = each.next,
                  .b = each.previous};
    self->stats.overhead += each.is_free ? 0 : (size_t)next.size;
    extend_snapshot(self->snapshot, next);
  }
}

/* A walk takes time in proportion to the blocks. So outside the linked moments there is one only
 * to learn the sizes of the tags, and no piece is kept. */
static void walk_if_due(observer *self, const placement *new) {
  const heap_history *history = self->history;
  size_t moment = self->run->done;
  bool is_linked = within(history->linked, moment);
  bool has_news = moment == history->detail.first || (new->is_live && !new->is_slot);
  g_array_set_size(self->snapshot, 0);
  self->rover = 0;
  if (is_linked || (has_news && !self->knows_tags))
    (self->heap ? walk_heap : walk_tags)(self);
  if (!is_linked)
    g_array_set_size(self->snapshot, 0);
  tracker_update(&self->structure, self->snapshot, moment);
}

static void add_step(observer *self, change *what) {
  history_run *run = self->run;
  run_step step = {.heap = run->heap_size, .overhead = (int64_t)self->stats.overhead};
  if (within(self->history->linked, run->done))
    step.rover = self->rover;
  if (run->transparent && within(self->history->linked, run->done) &&
      run->done > self->history->linked.first)
    what->structure = &self->structure;
  if (run->steps->len == 0)
    what->growth = 0; /* the history has no earlier size to take it from */
  narrate(what, self->sentence, &step);
  char *sentence = (char *)g_intern_string(self->sentence->str);
  unsigned index = run->sentences->len;
  if (!g_ptr_array_find(run->sentences, sentence, &index))
    g_ptr_array_add(run->sentences, sentence);
  step.sentence = index;
  g_array_append_val(run->steps, step);
}

static void add_frame(observer *self) {
  g_array_set_size(self->snapshot, 0);
  density_snapshot(&self->payloads, self->run->heap_size, self->snapshot);
  tracker_update(&self->frames, self->snapshot, self->run->done);
}

/* Adds to each table that has a row for this moment. */
static void add_rows(observer *self, change what) {
  const heap_history *history = self->history;
  history_run *run = self->run;
  int64_t moment = (int64_t)run->done;
  if (run->blocks->len < history->blocks->len &&
      g_array_index(history->blocks, history_block, run->blocks->len).when.born == moment) {
    run_block block = {what.new.address, what.new.extent - what.new.size, what.new.is_slot};
    g_array_append_val(run->blocks, block);
  }
  if (g_array_index(history->curve, curve_point, run->curve->len).moment == moment)
    g_array_append_val(run->curve, run->heap_size);

  if (within(history->detail, run->done)) {
    if (run->transparent)
      walk_if_due(self, &what.new);
    add_step(self, &what);
  } else if (history->frame_interval &&
             (run->done % history->frame_interval == 0 || run->done == history->source->op_count ||
              run->done == history->source->peak_op + 1)) {
    add_frame(self);
  }
}

/* The statistics give a block's whole extent, at no cost in time. */
static void measure(observer *self, change *what) {
  snug_heap_stats stats = snug_heap_get_stats(self->heap);
  placement *new = &what->new;
  if (new->is_live) {
    new->extent = what->old.extent + (int64_t)stats.used - (int64_t)self->stats.used;
    size_t usable = snug_heap_usable_size(self->heap, (char *)mem_heap_lo() + new->address);
    new->is_slot = new->extent == (int64_t)usable;
  }
  self->stats = stats;
}

void observer_step(observer *self, int64_t address, size_t heap_size) {
  history_run *run = self->run;
  trace_op op = self->history->source->ops[run->done++];
  change what = {.op = op, .growth = (int64_t)heap_size - run->heap_size};
  run->heap_size = (int64_t)heap_size;
  if (op.kind != TRACE_WRITE) {
    what.old = self->slots[op.slot];
    what.new = (placement){.address = NOWHERE};
    if (makes_block(op) && address != NOWHERE)
      what.new = (placement){.is_live = true,
                             .born = run->done,
                             .address = address,
                             .size = op.size,
                             .extent = op.size};
    if (self->heap)
      measure(self, &what);
    else if (self->tags && what.new.is_live)
      what.new.extent = tag_reader_extent(self->tags);
    self->slots[op.slot] = what.new;
  }
  if (self->history->frame_interval) {
    density_cover(&self->payloads, run->heap_size);
    density_count(&self->payloads, what.old.address, what.old.size, -1);
    density_count(&self->payloads, what.new.address, what.new.size, 1);
  }
  add_rows(self, what);
}

/* Marks the live block that holds an address, unless the op was given it. */
static void mark_other_block(observer *self, int64_t address, const placement *given) {
  const trace *source = self->history->source;
  for (const placement *each = self->slots; each < self->slots + source->slot_count; each++) {
    if (each == given || address < each->address || address >= each->address + each->size)
      continue;
    g_autofree char *label = g_strdup_printf("Block #%u, live since operation %zu",
                                             source->origins[each->born - 1].id, each->born);
    history_mark(self->run, each->address, each->size, label);
  }
}

void observer_fault(observer *self, const char *message, const replay_fault *fault) {
  const trace *source = self->history->source;
  history_run *run = self->run;
  if (!within(self->history->detail, run->done))
    add_frame(self);
  run->fault = g_strdup(message);
  run->fault_moment = MIN(run->done + 1, source->op_count);
  trace_op op = run->done < source->op_count ? source->ops[run->done] : (trace_op){0};
  const placement *given = &self->slots[op.slot];
  replay_fault_kind kind = fault->kind;
  int64_t victim = run->marks->len ? g_array_index(run->marks, mark, 0).start : NOWHERE;
  if (kind == REPLAY_OVERLAP || kind == REPLAY_OVERWRITTEN)
    victim = fault->victim_offset;
  if (kind == REPLAY_MISALIGNED || kind == REPLAY_OUTSIDE_HEAP || kind == REPLAY_OVERLAP ||
      kind == REPLAY_NOT_COPIED || kind == REPLAY_NOT_ZEROED)
    history_mark(run, fault->offset, op.size, "The block that the call returned");
  mark_other_block(self, victim, given);
  if (given->is_live)
    history_mark(run, given->address, given->size, "The block that the call was given");
}

observer *observer_new(const heap_history *history, history_run *run, heap_access access,
                       size_t heap_size) {
  const snug_heap *heap = access.heap;
  observer *self = g_new(observer, 1);
  *self = (observer){.history = history,
                     .run = run,
                     .heap = heap,
                     .tags = access.tags,
                     .stats = heap ? snug_heap_get_stats(heap) : (snug_heap_stats){0},
                     .slots = g_new0(placement, history->source->slot_count),
                     .snapshot = g_array_new(FALSE, FALSE, sizeof(piece)),
                     .sentence = g_string_new(NULL),
                     .structure = tracker_new(run->pieces),
                     .frames = tracker_new(run->pieces)};
  run->transparent = heap || access.tags;
  if (access.tags) {
    const tag_format *format = tag_reader_format(access.tags);
    run->header = format->lead;
    run->footer = format->has_footer[true] ? format->width : 0;
    run->index = format->has_lists ? "list" : NULL;
  }
  run->heap_size = (int64_t)heap_size;
  density_cover(&self->payloads, run->heap_size);
  add_rows(self, (change){0});
  return self;
}

void observer_free(observer *self) {
  g_free(self->slots);
  g_array_unref(self->snapshot);
  g_string_free(self->sentence, TRUE);
  tracker_free(&self->structure);
  tracker_free(&self->frames);
  g_free(self);
}
