#include "suspects.h"

#include "lab/solution/source.h"
#include "lines.h"
#include "listing.h"
#include "warnings.h"

#include <signal.h>

enum {
  MAX_SUSPECTS = 3,
  /* No payload starts below this offset, so the words there are mm_init's to write. */
  PROLOGUE_END = 8,
};

typedef struct ranking {
  const finding *found;
  const symbols *names;
  const GArray *warnings;
  GArray *suspects;
} ranking;

static void suspect_clear(void *data) {
  g_free(((suspect *)data)->place);
  g_free(((suspect *)data)->text);
}

static void append(ranking *self, suspect added) {
  bool is_wanted = self->suspects->len < MAX_SUSPECTS;
  for (unsigned i = 0; i < self->suspects->len; i++)
    is_wanted &= !g_str_equal(added.function, g_array_index(self->suspects, suspect, i).function);
  if (is_wanted)
    g_array_append_val(self->suspects, added);
  else
    suspect_clear(&added);
}

/* For a line of the function around the place, or for the place's own if that is 0. */
static void add_at(ranking *self, uint32_t place, unsigned line, const char *reason) {
  const symbols *names = self->names;
  if (place && !symbols_is_snugs(names, place))
    append(self, (suspect){symbols_place_at(names, place, line),
                           line ? symbols_line_text(names, line) : symbols_text(names, place),
                           symbols_function(names, place), reason});
}

static void add(ranking *self, uint32_t place, const char *reason) {
  add_at(self, place, 0, reason);
}

/* Adds nothing if the function has no such line. */
static void add_related(ranking *self, uint32_t place, line_kind kind, const char *reason) {
  unsigned line = place ? lines_find(self->names, place, kind) : 0;
  if (line)
    add_at(self, place, line, reason);
}

static bool only_obeys(const ranking *self, uint32_t place) {
  return symbols_is_snugs(self->names, place) || symbols_is_accessor(self->names, place) ||
         lines_is_setter(self->names, place);
}

/* The innermost frame that decides anything. */
static uint32_t deciding_frame(const ranking *self, const job_stack *stack) {
  uint32_t frame = 0;
  while (frame + 1 < stack->depth && only_obeys(self, stack->places[frame]))
    frame++;
  return frame;
}

/* Here and below, a stack may be NULL. */
static uint32_t deciding_place(const ranking *self, const job_stack *stack) {
  return stack && stack->depth ? stack->places[deciding_frame(self, stack)] : 0;
}

static void add_stack(ranking *self, const job_stack *stack, const char *reason) {
  add(self, deciding_place(self, stack), reason);
}

static void add_callers(ranking *self, const job_stack *stack) {
  for (uint32_t frame = stack ? deciding_frame(self, stack) + 1 : 0; stack && frame < stack->depth;
       frame++)
    add(self, stack->places[frame], "is a call that led there");
}

static uint32_t outermost_place(const ranking *self, const job_stack *stack) {
  uint32_t frame = stack ? stack->depth : 0;
  while (frame > 0 && symbols_is_snugs(self->names, stack->places[frame - 1]))
    frame--;
  return frame > 0 ? stack->places[frame - 1] : 0;
}

static void add_outermost(ranking *self, const job_stack *stack, const char *reason) {
  add(self, outermost_place(self, stack), reason);
}

static const job_stack *stack_of(const job_event *event) {
  return event ? &event->stack : NULL;
}

static const job_stack *culprit_of(const trial *run) {
  return run && run->outcome.culprit.number ? &run->outcome.culprit_stack : NULL;
}

static bool has_run(const ranking *self, const trial *run, uint32_t place) {
  const char *function = symbols_function(self->names, place);
  const job_block *blocks = run->outcome.blocks;
  for (size_t i = 0; i < JOB_MAX_BLOCKS; i++)
    if (blocks[i].place && g_str_equal(function, symbols_function(self->names, blocks[i].place)))
      return true;
  return !run->request.is_probed;
}

/* A macro has no place. In the optimized build, a line's code may lie in any function, so this uses
 * the other. */
static void add_warnings(ranking *self, warning_kind kind) {
  solution *subject = self->found->mode.subject;
  for (unsigned i = 0; i < self->warnings->len; i++) {
    warning each = g_array_index(self->warnings, warning, i);
    if (each.kind != kind)
      continue;
    g_autoptr(symbols) names = symbols_open(subject, true);
    ranking plain = {self->found, names, self->warnings, self->suspects};
    uint32_t place = symbols_place_of_line(names, each.line);
    if (source_has("^\\s*#", subject->code_lines[each.line - 1])) {
      g_autofree char *file = g_path_get_basename(subject->path);
      append(self, (suspect){g_strdup_printf("%s:%u", file, each.line),
                             symbols_line_text(names, each.line), "", warning_reason(kind)});
    } else if (place && has_run(&plain, self->found->failure, place) &&
               !(kind == WARNING_NO_RETURN && lines_is_result_dropped(names, place))) {
      add_at(&plain, place, each.line, warning_reason(kind));
    }
  }
}

static uint32_t entry_of(const ranking *self, uint32_t op) {
  return symbols_entry(self->names, listing_function(self->found->reproducer, op));
}

static void add_entry(ranking *self, uint32_t op, const char *reason) {
  uint32_t entry = entry_of(self, op);
  add_at(self, entry, entry ? lines_find(self->names, entry, LINE_SIGNATURE) : 0, reason);
}

static void add_blamed_line(ranking *self, const violation *wrong) {
  const job_stack *stack = stack_of(wrong->cause);
  uint32_t place = deciding_place(self, stack), outermost = outermost_place(self, stack);
  switch (wrong->blame) {
  case BLAME_SEARCH:
    add_related(self, place, LINE_TEST, "is the search's test");
    add(self, place, "is the search");
    break;
  case BLAME_REQUEST:
    add_related(self, outermost, LINE_SIZE, "computes the size of that block");
    add(self, outermost, "passed on the size of that block");
    break;
  case BLAME_SPLIT:
    add_related(self, place, LINE_BRANCH, "lets a split leave too little for a block");
    break;
  case BLAME_STALE_VARIABLE:
    add_related(self, place, LINE_RETURN, "ends that merge, and the variable has not moved");
    break;
  case BLAME_STALE_LINK:
    add_related(self, place, LINE_BRANCH, "merges a block that is still on its list");
    break;
  case BLAME_SECOND_REMOVAL:
    add(self, stack->places[wrong->skipped_frames], "takes the block off its list a second time");
    break;
  case BLAME_SECOND_INSERTION:
    add(self, stack->places[wrong->skipped_frames], "puts the block on a list a second time");
    break;
  case BLAME_EPILOGUE:
    add(self, place, "grows the heap, and no epilogue follows");
    break;
  case BLAME_TAG_ORDER:
    add(self, stack->places[0], "writes the footer before the header");
    break;
  case BLAME_FIRST_GROWTH:
    add_related(self, place, LINE_GROWTH, "gets less heap than is written next");
    break;
  case BLAME_SHORT_GROWTH:
    add(self, outermost, "asks for less heap than the request needs");
    add(self, place, "grows the heap by too little");
    break;
  case BLAME_ODD_GROWTH:
    add(self, place, "grows the heap by a size that breaks the alignment");
    break;
  case BLAME_NOT_FREED:
    add_entry(self, wrong->op, "is given that block, and leaves it marked used");
    break;
  case BLAME_NOT_LISTED:
    add_related(self, place, LINE_RETURN, "returns, and the new free block is on no list");
    add(self, place, "is the last to handle the new free block, and puts it on no list");
    break;
  case BLAME_EARLY_REMOVAL:
    add(self, stack->places[wrong->skipped_frames], "takes a block off a list that it is not on");
    break;
  default:
    break;
  }
}

static void add_violation(ranking *self, const violation *wrong) {
  add_blamed_line(self, wrong);
  if (wrong->cause && wrong->cause->kind == EVENT_WRITE && wrong->blame != BLAME_NOT_FREED)
    add_stack(self, &wrong->cause->stack, "made the write that left the heap wrong");
}

/* The `return` that the called function took. Its very last basic block is common to them all. */
static void add_return(ranking *self) {
  const job_outcome *outcome = &self->found->failure->outcome;
  uint32_t entry = entry_of(self, outcome->op);
  for (uint64_t age = 2; age <= MIN(outcome->path_count, JOB_PATH_LENGTH); age++) {
    uint32_t place = outcome->path[(outcome->path_count - age) % JOB_PATH_LENGTH];
    if (symbols_start(self->names, place) == entry)
      add_related(self, place, LINE_RETURN, "returned that result");
  }
}

/* What the failing call was given: a wrong variable, a heap that is wrong already, or half a one.
 */
static void add_earlier_causes(ranking *self) {
  const finding *found = self->found;
  const trial *read = found->decisive_read;
  const job_globals *globals = &found->failure->outcome.globals;
  if (found->failure->outcome.round > 1 &&
      memcmp(globals->at_first, globals->at_last, globals->size) != 0)
    add_entry(self, JOB_INIT, "must set every variable again");
  if (read && (read->outcome.op == JOB_INIT || read->outcome.culprit.offset < PROLOGUE_END)) {
    add_related(self, entry_of(self, JOB_INIT), LINE_GROWTH,
                "gets the heap's start, and a word there is read before it is written");
    add_entry(self, JOB_INIT, "leaves a word unwritten that is read soon after");
  }
  if (found->violation && found->violation->op != found->failure->outcome.op)
    add_violation(self, found->violation);
}

static void add_failing_call(ranking *self, const job_stack *shown) {
  const finding *found = self->found;
  if (found->failure->outcome.fault.kind == REPLAY_NOT_COPIED)
    add_outermost(self,
                  shown         ? shown
                  : found->copy ? &found->copy->stack
                                : culprit_of(found->last_touch),
                  "had the block's contents in its care");
  if (found->violation)
    add_violation(self, found->violation);
  if (found->is_stuck)
    add_related(self, deciding_place(self, shown), LINE_LOOP, "is a loop that does not advance");
  /* A NULL or a size is mostly written on purpose, and the mistake is to follow it as a link. */
  if (found->bad_word.value && !found->follows_size && !found->is_stuck)
    add_stack(self, stack_of(found->bad_write), "wrote the word that led to the fault");
  if (!found->violation && !found->bad_word.number && !trial_ran_out(found->failure)) {
    add_warnings(self, WARNING_UNINITIALIZED);
    add_warnings(self, WARNING_NO_RETURN);
  }
  add_stack(self, shown, "is where the fault shows");
  add_stack(self, culprit_of(found->decisive_read), "read memory that was never written");
  if (!shown && !found->violation && found->failure->outcome.fault.kind == REPLAY_NULL)
    add_return(self);
  if (!shown && !found->violation)
    add_outermost(self, culprit_of(found->last_touch), "is in the call that failed");
}

/* The innermost frame of a function that only realloc runs, or 0. */
static uint32_t realloc_frame(const ranking *self, const job_stack *stack) {
  for (uint32_t frame = 0; stack && frame < stack->depth; frame++)
    if (!has_run(self, self->found->without_realloc, stack->places[frame]) &&
        !symbols_is_accessor(self->names, stack->places[frame]))
      return stack->places[frame];
  return 0;
}

/* Such a frame on the way to the evidence, or else to the last write that has one. */
static void add_realloc_code(ranking *self, const job_stack *shown) {
  const finding *found = self->found;
  /* A write that damaged the old contents explains more than their copy does. */
  bool is_damaged = found->failure->outcome.fault.kind == REPLAY_NOT_COPIED && shown;
  const job_stack *stacks[] = {is_damaged ? shown : NULL,
                               found->violation ? stack_of(found->violation->cause) : NULL,
                               stack_of(found->copy), stack_of(found->bad_write), shown};
  uint32_t place = 0;
  for (size_t i = 0; !place && i < G_N_ELEMENTS(stacks); i++)
    place = realloc_frame(self, stacks[i]);
  for (size_t i = found->journal ? found->journal->outcome.event_count : 0; !place && i-- > 0;)
    if (found->journal->events[i].kind == EVENT_WRITE)
      place = realloc_frame(self, &found->journal->events[i].stack);
  /* The rule that was broken may know a better line of the same function. */
  const violation *wrong = found->violation;
  const job_stack *cause = wrong ? stack_of(wrong->cause) : NULL;
  if (cause && place == (wrong->blame == BLAME_REQUEST ? outermost_place(self, cause)
                                                       : deciding_place(self, cause)))
    add_blamed_line(self, wrong);
  add(self, place, "runs only for realloc, and the trace passes without it");
}

static void add_rare_code(ranking *self) {
  g_autoptr(GArray) rare = spectrum_rank(self->found->passes, self->found->failure);
  for (unsigned i = 0; i < rare->len && self->suspects->len < MAX_SUSPECTS; i++)
    if (!symbols_is_accessor(self->names, g_array_index(rare, uint32_t, i)))
      add(self, g_array_index(rare, uint32_t, i), "runs in this trace, and in few that pass");
}

static GArray *suspects_new(void) {
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(suspect));
  g_array_set_clear_func(suspects, suspect_clear);
  return suspects;
}

/* Working solutions have such slips too. So one counts only in a function that the evidence points
 * to, and there it comes first. */
static void promote_slip(ranking *self, warning_kind kind) {
  g_autoptr(GArray) slips = suspects_new();
  add_warnings(&(ranking){self->found, self->names, self->warnings, slips}, kind);
  for (unsigned i = 0; i < self->suspects->len; i++) {
    for (unsigned other = 0; other < slips->len; other++) {
      suspect *slip = &g_array_index(slips, suspect, other);
      if (!g_str_equal(slip->function, g_array_index(self->suspects, suspect, i).function))
        continue;
      g_array_prepend_val(g_array_remove_index(self->suspects, i), *slip);
      *slip = (suspect){0};
      return;
    }
  }
}

GArray *suspects_for(const finding *found) {
  g_autoptr(GArray) warnings = warnings_for(found->mode.subject);
  ranking self = {found, found->names, warnings, suspects_new()};
  const job_outcome *outcome = &found->failure->outcome;
  const job_stack *shown = outcome->stack.depth ? &outcome->stack : culprit_of(found->failure);
  add_warnings(&self, WARNING_NEGATED_MASK);
  add_warnings(&self, WARNING_BARE_MACRO);
  add_warnings(&self, WARNING_NO_EFFECT);
  if (outcome->fault.kind == REPLAY_OUTSIDE_HEAP || outcome->code == SIGABRT)
    add_warnings(&self, WARNING_LIBC_CALL);
  if (found->grows_to_move)
    add_related(&self, symbols_entry(self.names, "mm_realloc"), LINE_MOVE,
                "moves the block, and the heap grew mostly for such moves");
  if (outcome->fault.kind == REPLAY_NULL && found->without_realloc && !found->violation)
    add_return(&self);
  if (found->without_realloc)
    add_realloc_code(&self, shown);
  add_earlier_causes(&self);
  add_failing_call(&self, shown);
  if (found->violation) {
    add_stack(&self, stack_of(found->violation->second_cause), "wrote the word that disagrees");
    add_callers(&self, stack_of(found->violation->cause));
  }
  add_warnings(&self, WARNING_UNINITIALIZED);
  if (shown && deciding_frame(&self, shown) + 1 < shown->depth)
    add(&self, shown->places[deciding_frame(&self, shown) + 1], "is a call that led there");
  add_stack(&self, stack_of(found->bad_write), "wrote the word that led to the fault");
  add_callers(&self, shown);
  add_stack(&self, stack_of(found->search), "is what the failing call reads most");
  add_stack(&self, culprit_of(found->last_touch), "is the failing call's last use of memory");
  add_rare_code(&self);
  add_entry(&self, outcome->op, "is the call that failed");
  promote_slip(&self, WARNING_HIDDEN_GLOBAL);
  promote_slip(&self, WARNING_NO_HEADER);
  promote_slip(&self, WARNING_EMPTY_BODY);
  promote_slip(&self, WARNING_LIBC_CALL);
  return self.suspects;
}
