#include "camera.h"

#include "density.h"
#include "narrate.h"

#include "lab/memlib.h"

struct camera {
  const film *reel;
  film_run *run;
  const snug_heap *heap;
  snug_heap_stats stats; /* after the last op */
  placement *slots;
  GArray *picture;
  GString *sentence;

  layer structure; /* free blocks, slabs and bookkeeping */
  bool is_stale;   /* they have changed since the last walk */
  bool knows_tags; /* a walk has met a used block */
  int64_t rover;   /* at the last walk */
  int64_t credit;  /* blocks that walks may still visit */

  layer frames;
  density payloads;
};

static int64_t offset_of(const void *pointer) {
  return pointer ? (const char *)pointer - (const char *)mem_heap_lo() : 0;
}

/* Slots of one size that follow each other are one piece, and so is bookkeeping. */
static void extend_picture(GArray *picture, piece next) {
  piece *last = picture->len ? &g_array_index(picture, piece, picture->len - 1) : NULL;
  if (last && next.kind != PIECE_FREE && last->kind == next.kind && last->a == next.a &&
      last->start + last->size == next.start)
    last->size += next.size;
  else
    g_array_append_val(picture, next);
}

static bool visit(void *context, const snug_block *block) {
  camera *self = context;
  self->credit--;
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
    if (!within(self->reel->linked, self->run->done))
      return true;
    next.kind = PIECE_FREE;
    next.a = offset_of(block->links[0]);
    next.b = offset_of(block->links[1]);
  } else if (block->payload) {
    next.kind = PIECE_SLAB;
    next.a = next.size;
  }
  extend_picture(self->picture, next);
  return true;
}

/* A walk ends with the unused top, as a free block if there is any, and a last tag's room. */
static void mark_top(GArray *picture) {
  if (picture->len < 2)
    return;
  piece *last = &g_array_index(picture, piece, picture->len - 1), *top = last - 1;
  if (top->kind == PIECE_FREE && top->start + top->size == last->start)
    top->kind = PIECE_TOP;
}

/* A walk takes time in proportion to the blocks. Outside the linked moments, only slabs and
 * bookkeeping are kept, and a change to them waits until the run can afford a walk. */
static void walk_if_due(camera *self) {
  const film *reel = self->reel;
  size_t moment = self->run->done;
  bool is_required = moment == reel->detail.first || within(reel->linked, moment) ||
                     moment == reel->linked.last + 1;
  self->credit += (int64_t)reel->walk_budget;
  if (!is_required && (self->credit < 0 || (!self->is_stale && self->knows_tags)))
    return;
  g_array_set_size(self->picture, 0);
  self->rover = 0;
  snug_heap_walk(self->heap, visit, self);
  mark_top(self->picture);
  layer_update(&self->structure, self->picture, moment);
  self->is_stale = false;
  if (is_required)
    self->credit = 0;
}

static void add_step(camera *self, change *what) {
  film_run *run = self->run;
  run_step step = {.heap = run->heap_size};
  if (within(self->reel->linked, run->done))
    step.rover = self->rover;
  if (self->heap && within(self->reel->linked, run->done) && run->done > self->reel->linked.first)
    what->structure = &self->structure;
  if (run->steps->len == 0)
    what->growth = 0; /* the film has no earlier size to take it from */
  step.amount = narrate(what, self->sentence);
  char *sentence = (char *)g_intern_string(self->sentence->str);
  unsigned index = run->sentences->len;
  if (!g_ptr_array_find(run->sentences, sentence, &index))
    g_ptr_array_add(run->sentences, sentence);
  step.sentence = index;
  g_array_append_val(run->steps, step);
}

/* Adds to each table that has a row for this moment. */
static void shoot(camera *self, change what) {
  const film *reel = self->reel;
  film_run *run = self->run;
  int64_t moment = (int64_t)run->done;
  if (run->blocks->len < reel->blocks->len &&
      g_array_index(reel->blocks, film_block, run->blocks->len).when.born == moment) {
    run_block block = {what.new.address, what.new.extent - what.new.size, what.new.is_slot};
    g_array_append_val(run->blocks, block);
  }
  if (g_array_index(reel->curve, curve_point, run->curve->len).moment == moment)
    g_array_append_val(run->curve, run->heap_size);

  if (within(reel->detail, run->done)) {
    if (self->heap)
      walk_if_due(self);
    add_step(self, &what);
  } else if (reel->frame_interval &&
             (run->done % reel->frame_interval == 0 || run->done == reel->source->op_count)) {
    g_array_set_size(self->picture, 0);
    density_picture(&self->payloads, run->heap_size, self->picture);
    layer_update(&self->frames, self->picture, run->done);
  }
}

/* The statistics give a block's whole extent, at no cost in time. */
static void measure(camera *self, change *what) {
  snug_heap_stats stats = snug_heap_get_stats(self->heap);
  placement *new = &what->new;
  if (new->is_live) {
    new->extent = what->old.extent + (int64_t)stats.used - (int64_t)self->stats.used;
    size_t usable = snug_heap_usable_size(self->heap, (char *)mem_heap_lo() + new->address);
    new->is_slot = new->extent == (int64_t)usable;
  }
  self->is_stale |= stats.overhead != self->stats.overhead || what->growth;
  self->stats = stats;
}

void camera_step(camera *self, int64_t address, size_t heap_size) {
  film_run *run = self->run;
  trace_op op = self->reel->source->ops[run->done++];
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
    self->slots[op.slot] = what.new;
  }
  if (self->reel->frame_interval) {
    density_cover(&self->payloads, run->heap_size);
    density_count(&self->payloads, what.old.address, what.old.size, -1);
    density_count(&self->payloads, what.new.address, what.new.size, 1);
  }
  shoot(self, what);
}

/* Marks the live block that holds an address, unless the op was given it. */
static void mark_bystander(camera *self, int64_t address, const placement *given) {
  const trace *source = self->reel->source;
  for (const placement *each = self->slots; each < self->slots + source->slot_count; each++) {
    if (each == given || address < each->address || address >= each->address + each->size)
      continue;
    g_autofree char *label = g_strdup_printf("Block #%u, live since operation %zu",
                                             source->origins[each->born - 1].id, each->born);
    film_mark(self->run, each->address, each->size, label);
  }
}

void camera_fault(camera *self, const char *message, const replay_fault *fault) {
  const trace *source = self->reel->source;
  film_run *run = self->run;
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
    film_mark(run, fault->offset, op.size, "The block that the call returned");
  mark_bystander(self, victim, given);
  if (given->is_live)
    film_mark(run, given->address, given->size, "The block that the call was given");
}

camera *camera_new(const film *reel, film_run *run, const snug_heap *heap, size_t heap_size) {
  camera *self = g_new(camera, 1);
  *self = (camera){.reel = reel,
                   .run = run,
                   .heap = heap,
                   .stats = heap ? snug_heap_get_stats(heap) : (snug_heap_stats){0},
                   .slots = g_new0(placement, reel->source->slot_count),
                   .picture = g_array_new(FALSE, FALSE, sizeof(piece)),
                   .sentence = g_string_new(NULL),
                   .structure = layer_new(run->pieces),
                   .frames = layer_new(run->pieces)};
  run->transparent = heap != NULL;
  run->heap_size = (int64_t)heap_size;
  density_cover(&self->payloads, run->heap_size);
  shoot(self, (change){0});
  return self;
}

void camera_free(camera *self) {
  g_free(self->slots);
  g_array_unref(self->picture);
  g_string_free(self->sentence, TRUE);
  layer_free(&self->structure);
  layer_free(&self->frames);
  g_free(self);
}
