#include "replay.h"

#include "memlib.h"

#include <stdlib.h>

enum {
  /* Blocks are aligned to this at least, so two that touch the same granule overlap. */
  GRANULE = 8,
  /* Contents repeat with this period, a prime, so a copy from a wrong offset shows. */
  PATTERN_PERIOD = 8191,
  /* A realloc that stays in place has this much checked at each end, and the rest when the block
   * moves or is freed. More finds damage sooner, and slows a buffer that grows in small steps. */
  EDGE = 1024,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static int64_t offset_of(const void *pointer) {
  return (intptr_t)((uintptr_t)pointer - (uintptr_t)mem_heap_lo());
}

static bool fail(replay *self, replay_fault_kind kind, uint64_t detail) {
  self->fault.kind = kind;
  self->fault.op = (uint32_t)self->next_op;
  self->fault.detail = detail;
  return false;
}

static bool fail_on(replay *self, replay_fault_kind kind, uint64_t detail,
                    const replay_block *victim) {
  self->fault.victim_offset = offset_of(victim->pointer);
  self->fault.victim_size = victim->size;
  self->fault.victim_op = victim->op;
  return fail(self, kind, detail);
}

/* Contents. Each block is filled with a repeating pattern, from an offset that its seed chooses. */

/* Two periods, so that a whole one can be read from any place in the first. */
static unsigned char pattern[2 * PATTERN_PERIOD];

/* No byte is 0, which is what a stray write most often leaves. */
static void make_pattern(void) {
  unsigned short state[3] = {0};
  for (size_t i = 0; i < PATTERN_PERIOD; i++)
    pattern[i] = pattern[i + PATTERN_PERIOD] = (unsigned char)(1 + nrand48(state) % 255);
}

static const unsigned char *pattern_at(const replay_block *block, size_t byte) {
  static unsigned char plain[PATTERN_PERIOD];
  if (block->is_plain)
    return plain[0] == block->seed ? plain : memset(plain, (int)block->seed, sizeof plain);
  return pattern + (block->seed + byte) % PATTERN_PERIOD;
}

static void fill(const replay_block *block, size_t from) {
  for (; from < block->size; from += PATTERN_PERIOD)
    memcpy(block->pointer + from, pattern_at(block, from),
           smaller(block->size - from, PATTERN_PERIOD));
}

/* Fails as `kind` unless the block's bytes in [from, to) are as they were filled. */
static bool check_bytes(replay *self, replay_fault_kind kind, const replay_block *block,
                        size_t from, size_t to) {
  for (; from < to; from += PATTERN_PERIOD) {
    if (memcmp(block->pointer + from, pattern_at(block, from),
               smaller(to - from, PATTERN_PERIOD)) == 0)
      continue;
    while (block->pointer[from] == *pattern_at(block, from))
      from++;
    return fail_on(self, kind, from, block);
  }
  return true;
}

/* Checks both ends of the first `kept` bytes, and all after them up to `end`. */
static bool check_edges(replay *self, replay_fault_kind kind, const replay_block *block,
                        size_t kept, size_t end) {
  size_t edge = smaller(kept, EDGE);
  return check_bytes(self, kind, block, 0, edge) &&
         check_bytes(self, kind, block, kept - smaller(kept - edge, EDGE), end);
}

static bool check_zeros(replay *self, const replay_block *block) {
  const unsigned char *bytes = block->pointer;
  if (block->size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, block->size - 1) == 0))
    return true;
  size_t byte = 0;
  while (bytes[byte] == 0)
    byte++;
  return fail(self, REPLAY_NOT_ZEROED, byte);
}

bool replay_check_block(replay *self, size_t slot) {
  replay_block block = self->blocks[slot];
  return check_bytes(self, REPLAY_OVERWRITTEN, &block, 0, block.size);
}

static bool check_all_blocks(replay *self) {
  for (size_t slot = 0; slot < self->source->slot_count; slot++)
    if (!replay_check_block(self, slot))
      return false;
  return true;
}

/* Placement */

/* Flips the bits of the granules that a block at `pointer` gains by growing from `from` to `to`
 * bytes. Returns whether all were clear. */
static bool flip_granules(replay *self, const void *pointer, size_t from, size_t to) {
  size_t start = (size_t)offset_of(pointer) + GRANULE - 1;
  size_t bit = (start + from) / GRANULE, end = (start + to) / GRANULE;
  unsigned was_taken = 0;
  while (bit < end) {
    size_t count = smaller(end - bit, 8 - bit % 8);
    unsigned char mask = (unsigned char)(((1u << count) - 1) << bit % 8);
    was_taken |= self->taken[bit / 8] & mask;
    self->taken[bit / 8] ^= mask;
    bit += count;
  }
  return !was_taken;
}

static bool fail_on_overlap(replay *self, size_t slot, const replay_block *block) {
  const replay_block *other = self->blocks;
  while (other == &self->blocks[slot] || other->size == 0 ||
         other->pointer >= block->pointer + block->size ||
         block->pointer >= other->pointer + other->size)
    other++;
  return fail_on(self, REPLAY_OVERLAP, 0, other);
}

static bool check_address(replay *self, trace_op op, const void *pointer) {
  if (!pointer)
    return op.size == 0 || fail(self, memlib_refused() > 0 ? REPLAY_HEAP_LIMIT : REPLAY_NULL, 0);
  self->fault.offset = offset_of(pointer);
  if (op.kind == TRACE_REALLOC && op.size == 0)
    return fail(self, REPLAY_NOT_FREED, 0);
  size_t alignment = self->alignment;
  if (self->subject->aligned_alloc && trace_op_alignment(op) > alignment)
    alignment = trace_op_alignment(op);
  if ((uintptr_t)pointer & (alignment - 1))
    return fail(self, REPLAY_MISALIGNED, alignment);
  size_t offset = (size_t)offset_of(pointer), heap_size = mem_heapsize();
  if (offset > heap_size || op.size > heap_size - offset)
    return fail(self, REPLAY_OUTSIDE_HEAP, heap_size);
  return true;
}

/* Ops. Each turns the slot's old block, which may be none, into a new one, which may be none. */

static bool check_new_block(replay *self, trace_op op, const replay_block *new) {
  const replay_block *old = &self->blocks[op.slot];
  size_t kept = smaller(old->size, new->size);
  size_t unmoved = new->pointer == old->pointer ? kept : 0;
  flip_granules(self, old->pointer, unmoved, old->size);
  if (!flip_granules(self, new->pointer, unmoved, new->size))
    return fail_on_overlap(self, op.slot, new);
  if (op.kind == TRACE_CALLOC)
    return check_zeros(self, new);
  return check_edges(self, REPLAY_NOT_COPIED, new, unmoved, kept);
}

static bool do_op(replay *self, trace_op op) {
  if (op.kind == TRACE_WRITE)
    return replay_check_block(self, op.slot);
  replay_block old = self->blocks[op.slot];
  size_t kept = smaller(old.size, op.size);
  if (!check_edges(self, REPLAY_OVERWRITTEN, &old, kept, old.size))
    return false;

  void *old_pointer = old.pointer;
  uint32_t index = (uint32_t)self->next_op;
  replay_block new = {.pointer = allocator_call(self->subject, self->heap, op, &old_pointer),
                      .size = op.size,
                      .op = index,
                      .seed = kept          ? old.seed
                              : self->fills ? self->fills[index]
                                            : index,
                      .is_plain = self->fills != NULL};
  if (!check_address(self, op, new.pointer) || !check_new_block(self, op, &new))
    return false;
  fill(&new, kept);
  self->live_bytes = self->live_bytes - old.size + new.size;
  self->blocks[op.slot] = new;
  return true;
}

bool replay_begin(replay *self, const trace *source, const allocator *subject, size_t alignment) {
  *self = (replay){.source = source, .subject = subject, .alignment = alignment};
  self->blocks = calloc(source->slot_count, sizeof *self->blocks);
  self->taken = calloc(memlib_limit() / GRANULE / 8 + 1, 1);
  if (!self->blocks || !self->taken)
    return fail(self, REPLAY_OUT_OF_MEMORY, 0);
  if (!pattern[0])
    make_pattern();
  mem_reset_brk();
  self->heap = subject->start(subject->settings);
  return self->heap || fail(self, REPLAY_NO_START, 0);
}

bool replay_step(replay *self) {
  if (self->next_op == self->source->op_count) {
    check_all_blocks(self);
    return false;
  }
  if (!do_op(self, self->source->ops[self->next_op]))
    return false;
  self->next_op++;
  return true;
}

void replay_end(replay *self) {
  free(self->blocks);
  free(self->taken);
  self->blocks = NULL;
  self->taken = NULL;
}

replay_fault replay_verify(const trace *source, const allocator *subject, size_t alignment) {
  replay run;
  if (replay_begin(&run, source, subject, alignment))
    while (replay_step(&run))
      continue;
  replay_end(&run);
  return run.fault;
}
