#include "history.h"

/* Each budget is for all runs together. They trade detail against the page's size, or against the
 * time to make it. */
enum {
  MAX_DETAIL = 1 << 20,     /* operations, and blocks: 2 to 12 bytes of the page each */
  MAX_LINKED = 50000,       /* operations: about 20 bytes each */
  MAX_SUMMARY_FRAMES = 256, /* 4 KiB each at most */
  MAX_CURVE_POINTS = 2048,  /* more than the timeline has pixels */
  /* The blocks that walks of the heap may visit, which takes about a second. The limit is lower for
   * a heap that exceeds a processor's cache, where each visit is a miss, and for a solution's. */
  MAX_CACHED_VISITS = 100000000,
  MAX_UNCACHED_VISITS = 10000000,
  CACHE_BYTES = 8 << 20,
};

#define NEW_TABLE(row) g_array_new(FALSE, FALSE, sizeof(row))

static moments around(size_t middle, size_t length, moments bounds) {
  length = MIN(length, bounds.last - bounds.first);
  size_t first = MIN(middle - MIN(middle - bounds.first, length / 2), bounds.last - length);
  return (moments){first, first + length};
}

static void share_budgets(heap_history *self, size_t shares, bool walks_slowly) {
  size_t length = self->source->op_count, most_live = self->source->slot_count;
  bool is_cached = self->source->peak_bytes < CACHE_BYTES && !walks_slowly;
  size_t room = MAX_DETAIL / shares;
  size_t visits = (is_cached ? MAX_CACHED_VISITS : MAX_UNCACHED_VISITS) / shares;
  self->detail = (moments){0, length};
  if (MAX(length, most_live) > room)
    self->frame_interval = length / MAX(1, MAX_SUMMARY_FRAMES / shares) + 1;
  if (most_live > room) {
    self->detail = self->linked = (moments){1, 0};
    return;
  }
  if (length > room)
    self->detail = around(self->opening, (room - most_live) / 2, self->detail);
  self->linked = around(self->opening, MIN(MAX_LINKED / shares, visits / most_live), self->detail);
}

/* For each op that makes a block, the moment at which the block ends, or 0. */
static uint32_t *find_deaths(const trace *source) {
  uint32_t *deaths = g_new0(uint32_t, source->op_count);
  uint32_t *next_use = g_new0(uint32_t, source->slot_count);
  for (size_t i = source->op_count; i-- > 0;) {
    trace_op op = source->ops[i];
    deaths[i] = next_use[op.slot];
    if (op.kind != TRACE_WRITE)
      next_use[op.slot] = (uint32_t)i + 1;
  }
  g_free(next_use);
  return deaths;
}

static void add_block(heap_history *self, size_t moment, size_t death, bool is_resized) {
  trace_op op = self->source->ops[moment - 1];
  size_t peak = self->source->peak_op + 1;
  if (moment <= peak && (!death || death > peak))
    self->histogram[op.size > 1 ? g_bit_storage(op.size - 1) : 0] += op.size;
  self->unfreed_blocks += !death;
  self->unfreed_bytes += death ? 0 : op.size;
  if (moment > self->detail.last || (death && death < self->detail.first))
    return;
  history_block block = {
      .when = {(int64_t)moment, death ? (int64_t)(death - moment) : 0},
      .id = is_resized && moment >= self->detail.first ? 0 : self->source->origins[moment - 1].id,
      .size = op.size,
      .alignment = op.kind == TRACE_ALIGNED ? (int64_t)trace_op_alignment(op) : 0};
  g_array_append_val(self->blocks, block);
}

static void add_step(heap_history *self, size_t moment) {
  history_step step = {0};
  if (moment > 0) {
    trace_op op = self->source->ops[moment - 1];
    step.call = op.kind == TRACE_WRITE || op.slot ? op.kind : CALL_FREE_NULL;
    step.line = self->source->origins[moment - 1].line;
  }
  if (within(self->detail, moment))
    g_array_append_val(self->steps, step);
}

static void follow_trace(heap_history *self) {
  const trace *source = self->source;
  uint32_t *deaths = find_deaths(source);
  uint32_t *sizes = g_new0(uint32_t, source->slot_count);
  bool *is_live = g_new0(bool, source->slot_count);
  curve_point point = {0};
  g_array_append_val(self->curve, point);
  add_step(self, 0);
  int64_t live = 0;
  for (size_t moment = 1; moment <= source->op_count; moment++) {
    trace_op op = source->ops[moment - 1];
    add_step(self, moment);
    if (makes_block(op))
      add_block(self, moment, deaths[moment - 1], is_live[op.slot]);
    if (op.kind != TRACE_WRITE) {
      live += (int64_t)op.size - sizes[op.slot];
      sizes[op.slot] = op.size;
      is_live[op.slot] = makes_block(op);
    }
    point = (curve_point){(int64_t)moment, MAX(point.live, live)};
    if (moment * MAX_CURVE_POINTS >= self->curve->len * source->op_count) {
      g_array_append_val(self->curve, point);
      point.live = 0;
    }
  }
  g_free(deaths);
  g_free(sizes);
  g_free(is_live);
}

/* Gives a stack of the trace's its index among the history's callers. */
static uint32_t copy_stack(heap_history *self, uint32_t *copies, uint32_t stack) {
  g_autoptr(GArray) missing = NULL;
  for (uint32_t at = stack; at && !copies[at];
       at = call_tree_frame(self->source->callers, at)->parent)
    missing = g_array_append_val(missing ? missing : g_array_new(FALSE, FALSE, sizeof at), at);
  for (unsigned i = missing ? missing->len : 0; i-- > 0;) {
    uint32_t at = g_array_index(missing, uint32_t, i);
    call_frame frame = *call_tree_frame(self->source->callers, at);
    frame.parent = copies[frame.parent];
    copies[at] = call_tree_add(self->callers, frame);
  }
  return copies[stack];
}

/* Only the stacks of the blocks in the history are kept, so that they shrink with its budget. */
static void keep_callers(heap_history *self) {
  uint32_t *copies = g_new0(uint32_t, call_tree_size(self->source->callers));
  self->callers = call_tree_new();
  for (unsigned i = 0; i < self->blocks->len; i++) {
    history_block *block = &g_array_index(self->blocks, history_block, i);
    block->caller = copy_stack(self, copies, self->source->op_callers[block->when.born - 1]);
  }
  g_free(copies);
}

static void free_run(void *data) {
  history_run *run = data;
  for (unsigned i = 0; i < run->marks->len; i++)
    g_free(g_array_index(run->marks, mark, i).label);
  g_array_unref(run->marks);
  g_array_unref(run->blocks);
  g_array_unref(run->steps);
  g_array_unref(run->pieces);
  g_array_unref(run->curve);
  g_ptr_array_unref(run->sentences);
  g_free(run->fault);
  g_free(run->name);
  g_free(run);
}

heap_history *history_new(const trace *source, size_t opening, size_t shares, bool walks_slowly) {
  heap_history *self = g_new(heap_history, 1);
  *self = (heap_history){.source = source,
                         .opening = opening,
                         .blocks = NEW_TABLE(history_block),
                         .steps = NEW_TABLE(history_step),
                         .curve = NEW_TABLE(curve_point),
                         .runs = g_ptr_array_new_with_free_func(free_run)};
  share_budgets(self, shares, walks_slowly);
  follow_trace(self);
  if (source->callers)
    keep_callers(self);
  return self;
}

void history_free(heap_history *self) {
  g_clear_pointer(&self->callers, call_tree_free);
  g_array_unref(self->blocks);
  g_array_unref(self->steps);
  g_array_unref(self->curve);
  g_ptr_array_unref(self->runs);
  g_free(self);
}

history_run *history_add_run(heap_history *self, const char *name) {
  history_run *run = g_new(history_run, 1);
  *run = (history_run){.name = g_strdup(name),
                       .blocks = NEW_TABLE(run_block),
                       .steps = NEW_TABLE(run_step),
                       .pieces = NEW_TABLE(piece),
                       .curve = NEW_TABLE(int64_t),
                       .sentences = g_ptr_array_new(),
                       .marks = NEW_TABLE(mark)};
  g_ptr_array_add(self->runs, run);
  return run;
}

void history_mark(history_run *run, int64_t start, int64_t size, const char *label) {
  mark added = {start, size, g_strdup(label)};
  g_array_append_val(run->marks, added);
}

const history_run *history_first_failure(const heap_history *self) {
  for (unsigned i = 0; i < self->runs->len; i++)
    if (((const history_run *)self->runs->pdata[i])->fault)
      return self->runs->pdata[i];
  return NULL;
}
