#include "evidence.h"

#include "audit.h"
#include "call_rules.h"
#include "cases.h"

#include <signal.h>

enum {
  /* How far a member of a block may lie from the pointer to it. */
  NEARBY = 32,
  /* A wild pointer is used soon after it is read; among older reads, one could fit by chance. */
  RECENT_READS = 4,
  /* Bytes of unoptimized code in a line or two. */
  NEARBY_CODE = 200,
  /* A longer trace overflows the journal. */
  MAX_AUDITED_OPS = 400,
};

static bool is_near(uint64_t a, uint64_t b) {
  return a - b + NEARBY <= 2 * NEARBY;
}

static bool is_wild_access(const trial *run) {
  return run->outcome.verdict == VERDICT_CRASHED &&
         (run->outcome.code == SIGSEGV || run->outcome.code == SIGBUS);
}

/* The kernel gives no address for a pointer that is wild in its top bits, but the probes do. */
static uint64_t crash_address(const trial *run) {
  const job_outcome *outcome = &run->outcome;
  uint64_t probed = outcome->heap_address + (uint64_t)outcome->last_access.offset;
  return outcome->address || !outcome->last_access.number ? outcome->address : probed;
}

/* Whether the word, as a pointer or as a block's size, leads to the crash. Zeros are everywhere, so
 * one counts only if the code that crashed has just read it. */
static bool leads_to_crash(const job_access *word, const trial *run) {
  const job_outcome *outcome = &run->outcome;
  uint64_t address = crash_address(run), home = outcome->heap_address + (uint64_t)word->offset;
  if (word->value == 0 && outcome->last_access.place - word->place > NEARBY_CODE)
    return false;
  bool is_pointer = word->value - outcome->heap_address <= outcome->heap_size;
  return is_near(word->value, address) || (!is_pointer && (is_near(home + word->value, address) ||
                                                           is_near(home - word->value, address)));
}

/* Adding 1 wraps JOB_INIT around to 0, so that a write in mm_init counts as the earliest. */
static bool is_written_later(const job_access *word, const job_access *other) {
  uint32_t op = word->writer_op + 1, other_op = other->writer_op + 1;
  return !other->number || op > other_op || (op == other_op && word->offset > other->offset);
}

/* Finds the word of the heap whose value led to the crash or the loop. Of the words that a loop
 * keeps reading, the one written last is to blame, since that write closed the circle. */
static void find_bad_word(finding *self) {
  const trial *failure = self->failure;
  bool is_loop = finding_loop_length(self) > 0;
  if (!is_loop && !is_wild_access(failure))
    return;
  for (size_t age = is_loop ? JOB_TRAIL_LENGTH : RECENT_READS; age-- > 0;) {
    const job_access *read = finding_read(self, age);
    if (read && (is_loop ? is_written_later(read, &self->bad_word) : leads_to_crash(read, failure)))
      self->bad_word = *read;
  }
}

static trial *repeat(const finding *self, job_request request) {
  return trial_new(self->mode.subject, self->reproducer, request);
}

/* NULL unless the run ends with a culprit. */
static trial *repeat_to_blame(const finding *self, job_request request) {
  g_autoptr(trial) run = repeat(self, request);
  return run->outcome.culprit.number ? g_steal_pointer(&run) : NULL;
}

static job_request short_timeout_request(const finding *self) {
  check_mode quick = self->mode;
  quick.has_short_timeout = true;
  return mode_request(quick, self->reproducer);
}

static job_request watching(job_request request, uint32_t op, int64_t offset) {
  request.watch_op = op + 1;
  request.watch_offset = offset;
  return request;
}

/* Runs the failure again and collects the globals, the output and the write that did the damage.
 * The search leaves those out for speed. */
static void add_detail(finding *self) {
  const job_outcome *outcome = &self->failure->outcome;
  const replay_fault *fault = &outcome->fault;
  if (outcome->verdict == VERDICT_UNWRITTEN_READ)
    return;
  job_request request =
      outcome->verdict == VERDICT_HUNG ? short_timeout_request(self) : self->failure->request;
  request.keeps_globals = true;
  request.keeps_output |= outcome->verdict != VERDICT_HUNG;
  if (fault->kind == REPLAY_OVERWRITTEN && request.is_probed)
    request = watching(request, fault->op, fault->victim_offset + (int64_t)fault->detail);
  for (size_t op = self->failure->step_count; fault->kind == REPLAY_NOT_COPIED && op-- > 0;) {
    if (self->reproducer->ops[op].slot == self->reproducer->ops[self->failure->step_count].slot) {
      request =
          watching(request, fault->op, self->failure->steps[op].offset + (int64_t)fault->detail);
      break;
    }
  }
  trial *detailed = repeat(self, request);
  bool is_same = detailed->outcome.verdict == outcome->verdict;
  trial_free(is_same ? self->failure : detailed);
  if (is_same)
    self->failure = detailed;
}

/* Moves the heap to where the low half of a pointer into it cannot be mistaken for anything else.
 * An address near the heap is a whole pointer plus a wrong 32-bit size, whatever its low half. */
static bool cuts_pointer(const finding *self) {
  job_request request = short_timeout_request(self);
  request.heap_address = TRIAL_ODD_ADDRESS;
  g_autoptr(trial) moved = repeat(self, request);
  uint64_t address = crash_address(moved), start = moved->outcome.heap_address - NEARBY;
  uint64_t size = moved->outcome.heap_size + NEARBY + NEARBY;
  bool is_near_heap = address - (start - UINT32_MAX) <= size + 2 * (uint64_t)UINT32_MAX;
  return is_wild_access(moved) && !is_near_heap &&
         ((uint32_t)(address - start) <= size || (uint32_t)((address >> 32) - start) <= size);
}

/* Whether the allocator wrote the word and then returned a block whose payload ends with it, as
 * happens to the footer of a block that is too small. A word at the payload's start does not count:
 * links lie there, and are often written just before the block is handed out. */
static bool is_lost_tag(const finding *self, const job_access *word) {
  const trial *failure = self->failure;
  if (word->contents != CONTENTS_PAYLOAD || !word->writer_place ||
      word->writer_op >= failure->step_count)
    return false;
  int64_t start = failure->steps[word->writer_op].offset;
  int64_t end = start + self->reproducer->ops[word->writer_op].size;
  return start >= 0 && word->offset > start && word->offset < end &&
         word->offset + word->size >= end;
}

static void ask_checker(finding *self) {
  check_mode checker = self->mode;
  checker.kind = MODE_CHECKER;
  checker.has_short_timeout = true;
  g_autoptr(trial) run =
      mode_has_checker(checker, self->reproducer) ? mode_examine(checker, self->reproducer) : NULL;
  /* A checker that objects even to a new heap says nothing about this fault. */
  if (run && trial_has_fault(run) && run->outcome.in_checker && run->outcome.op != JOB_INIT)
    self->complaint = g_steal_pointer(&run);
}

static void find_events(finding *self) {
  const job_event *events = self->journal->events, *own_read = NULL;
  const job_outcome *outcome = &self->journal->outcome;
  const job_access *word = &self->bad_word;
  size_t start = 0;
  for (const job_event *each = events; each < events + outcome->event_count; each++) {
    if (each->op != outcome->op)
      start = (size_t)(each - events) + 1;
    else if (each->kind == EVENT_READ && each->stack.depth == 1)
      own_read = each;
    else if (each->kind == EVENT_WRITE && each->size > sizeof each->value)
      self->copy = outcome->fault.detail && own_read ? own_read : each;
    if (each->kind == EVENT_WRITE && word->contents == CONTENTS_WRITTEN &&
        each->op == word->writer_op && word->offset >= each->offset &&
        word->offset < each->offset + each->size)
      self->bad_write = each;
  }
  /* A copy of a word or less cannot be told from the writes of tags, and one of 0 bytes is unseen.
   */
  if (!self->copy && outcome->fault.kind == REPLAY_NOT_COPIED &&
      !self->failure->outcome.culprit.number)
    self->copy = own_read;
  self->search = call_rules_search(&(snapshot){.run = self->journal, .next_event = start});
}

static void audit(finding *self) {
  if (self->reproducer->op_count > MAX_AUDITED_OPS)
    return;
  check_mode quick = self->mode;
  quick.has_short_timeout = self->failure->outcome.verdict == VERDICT_HUNG;
  self->journal = mode_journal(quick, self->reproducer);
  g_autoptr(trace) plain = cases_training(self->mode.subject->rules);
  g_autoptr(trial) training = mode_journal(quick, plain);
  tag_format format = tags_learn(training->step_count ? training : self->journal);
  format.has_lists |= tags_shows_lists(self->journal);
  self->violation = audit_heap(self->journal, format, self->names, self->bits);
  find_events(self);
}

/* Runs a trace with each realloc done as a malloc, a copy and a free. NULL unless that passes. */
static trial *run_without_realloc(check_mode mode, const trace *source) {
  mode.has_short_timeout = true;
  job_request request = mode_request(mode, source);
  request.emulates_realloc = true;
  g_autoptr(trial) run = trial_new(mode.subject, source, request);
  return run->outcome.verdict == VERDICT_PASSED ? g_steal_pointer(&run) : NULL;
}

/* A short trace may pass by chance once its blocks lie elsewhere, so the long one must pass too. */
static void ask_without_realloc(finding *self, const trial *original) {
  bool has_realloc = false;
  for (size_t i = 0; i < self->reproducer->op_count; i++)
    has_realloc |= self->reproducer->ops[i].kind == TRACE_REALLOC;
  if (!has_realloc)
    return;
  check_mode scored = {.kind = MODE_OPTIMIZED,
                       .subject = self->mode.subject,
                       .heap_limit = original->request.heap_limit};
  g_autoptr(trial) whole = run_without_realloc(scored, original->source);
  self->without_realloc = whole ? run_without_realloc(self->mode, self->reproducer) : NULL;
}

static bool grows_to_move(const trial *run) {
  int64_t *offsets = g_new0(int64_t, run->source->slot_count);
  uint64_t for_moves = 0;
  for (size_t i = 0; i < run->step_count; i++) {
    trace_op op = run->source->ops[i];
    if (i > 0 && op.kind == TRACE_REALLOC && run->steps[i].offset != offsets[op.slot])
      for_moves += run->steps[i].heap_size - run->steps[i - 1].heap_size;
    offsets[op.slot] = run->steps[i].offset;
  }
  g_free(offsets);
  return trial_ran_out(run) && 2 * for_moves > run->outcome.heap_size;
}

void evidence_gather(finding *self, const trial *original) {
  self->grows_to_move = grows_to_move(original);
  add_detail(self);
  self->names = symbols_open(self->mode.subject, self->failure->request.is_probed);
  const job_outcome *outcome = &self->failure->outcome;
  if (!self->failure->request.is_probed)
    return;
  if (!outcome->stack.depth && !outcome->culprit.number && !outcome->in_checker &&
      outcome->last_access.number) {
    job_request request = self->failure->request;
    request.watch_op = 0;
    request.pause_access = outcome->last_access.number;
    self->last_touch = repeat_to_blame(self, request);
  }
  /* The heap may well be sound by its tags here, so only a mistake within a call is a cause. */
  if (self->mode.kind == MODE_STRAY || self->mode.kind == MODE_UNWRITTEN) {
    audit(self);
    if (self->violation && !self->violation->is_within_call)
      g_clear_pointer(&self->violation, violation_free);
  }
  if (self->mode.kind != MODE_PROBED)
    return;
  ask_without_realloc(self, original);
  find_bad_word(self);
  audit(self);
  const job_access *word = &self->bad_word;
  self->follows_size = word->value <= outcome->heap_size + TAG_FLAGS &&
                       is_wild_access(self->failure) &&
                       is_near(word->value, crash_address(self->failure));
  self->is_stuck = finding_loop_length(self) == 1 && word->value > TAG_FLAGS &&
                   word->value <= outcome->heap_size && !self->violation;
  self->has_lost_tag = is_lost_tag(self, word);
  if (self->has_lost_tag || (word->contents == CONTENTS_WRITTEN && !self->is_stuck)) {
    job_request request = watching(short_timeout_request(self), word->writer_op, word->offset);
    request.watches_last_write = true;
    self->origin = repeat_to_blame(self, request);
  }
  self->cuts_pointer = self->bits == 64 && cuts_pointer(self);
  check_mode quick = self->mode;
  quick.has_short_timeout = outcome->verdict == VERDICT_HUNG;
  self->decisive_read = mode_find_decisive_read(quick, self->failure);
  ask_checker(self);
}
