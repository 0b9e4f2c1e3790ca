#include "hints.h"

#include "diagram.h"
#include "lab/solution/verdict.h"
#include "layout.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

enum {
  /* The most that a tag or a pair of links takes. */
  TAGS_SIZE = 16,
  /* An address below this is NULL plus the offset of a member. */
  NULL_REACH = 256,
};

typedef struct evidence {
  const finding *found;
  const job_outcome *outcome;
  const GArray *spans;
  const symbols *names;
  GPtrArray *hints;
} evidence;

G_GNUC_PRINTF(2, 3) static void hint(const evidence *known, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(known->hints, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

/* As verdict_cause, but without the trace's line numbers, which a reader would take for lines of
 * mm.c. */
static char *describe_cause(const trial *failure) {
  const replay_fault *fault = &failure->outcome.fault;
  if (fault->kind != REPLAY_OVERWRITTEN && fault->kind != REPLAY_OVERLAP)
    return verdict_cause(failure);
  uint32_t victim =
      failure->source->origins[MIN(fault->victim_op, failure->source->op_count - 1)].id;
  if (fault->kind == REPLAY_OVERLAP)
    return g_strdup_printf("it returned a block that overlaps the live block %u", victim);
  return g_strdup_printf("it wrote into a live payload, at byte %" PRIu64 " of block %u",
                         fault->detail, victim);
}

char *hints_headline(const finding *found) {
  const job_outcome *outcome = &found->failure->outcome;
  g_autofree char *cause = describe_cause(found->failure);
  if (outcome->round > 1)
    return g_strconcat("state is left over from the last mm_init: on a second run, ", cause, NULL);
  if (found->cuts_pointer)
    return g_strconcat("a pointer was cut to 4 bytes, and ", cause, NULL);
  if (layout_unused_gap(found->failure).end)
    return g_strdup("the heap ran out, although it had room for the request");
  if (trial_ran_out(found->failure) && outcome->fault.kind == REPLAY_HEAP_LIMIT)
    return g_strdup("the heap ran out");
  return g_steal_pointer(&cause);
}

static void on_pointer_size(const evidence *known) {
  if (known->found->cuts_pointer)
    hint(known, "The bad address holds half of a pointer into the heap. A pointer takes 8 bytes "
                "here: give each link 8 bytes, or store an offset from mem_heap_lo().");
  if (known->found->passes_at_32_bits)
    hint(known, "This happens only when pointers and size_t have 8 bytes. If your course builds "
                "without -m32, it is a fault: check with --bits 64.");
}

static void on_leftovers(const evidence *known) {
  const job_globals *globals = &known->outcome->globals;
  g_autoptr(GArray) variables = symbols_variables(known->names, globals);
  g_autoptr(GString) names = g_string_new(NULL);
  for (unsigned i = 0; i < variables->len; i++) {
    symbols_variable each = g_array_index(variables, symbols_variable, i);
    if (memcmp(globals->at_first + each.start, globals->at_last + each.start, each.size) != 0)
      g_string_append_printf(names, "%s`%s`", names->len ? ", " : "", each.name);
  }
  if (names->len)
    hint(known,
         "The second mm_init does not leave %s as the first did. The driver calls it "
         "before every run, so it must set every global.",
         names->str);
  else
    hint(known, "Every variable is as in the first run, but the heap still holds that run's bytes. "
                "Is a word read before it is written?");
}

/* The name of a variable that led to the read of a payload by pointing into it, or NULL. */
static const char *variable_into(const evidence *known, const layout_span *payload,
                                 const job_access *read) {
  /* A pointer to the payload's end may just be the next block's address. It counts only if the word
   * that was read is the one that caused the fault. */
  int64_t end = payload->end + (read->offset == known->found->bad_word.offset);
  const job_globals *globals = &known->outcome->globals;
  g_autoptr(GArray) variables = symbols_variables(known->names, globals);
  for (unsigned i = 0; i < variables->len; i++) {
    symbols_variable each = g_array_index(variables, symbols_variable, i);
    uint64_t value = 0;
    if (each.size != known->found->bits / 8)
      continue;
    memcpy(&value, globals->at_last + each.start, each.size);
    int64_t target = (int64_t)(value - known->outcome->heap_address);
    if (target > payload->start && target < end && llabs(target - read->offset) <= TAGS_SIZE)
      return each.name;
  }
  return NULL;
}

/* A link that the failing call followed to a place in a live payload, or NULL. */
static const job_access *link_into(const evidence *known, const layout_span *payload) {
  const job_access *read;
  for (size_t age = 0; (read = finding_read(known->found, age)); age++) {
    int64_t target = (int64_t)(read->value - known->outcome->heap_address);
    if (read->contents == CONTENTS_WRITTEN && target >= payload->start - TAGS_SIZE / 2 &&
        target < payload->end)
      return read;
  }
  return NULL;
}

/* A read of a payload is no evidence by itself, since sound solutions look for a footer in its last
 * word. */
static void on_payload_read(const evidence *known) {
  const job_access *read = &known->outcome->payload_read;
  const layout_span *span = read->number ? layout_find(known->spans, read->offset) : NULL;
  if (!span || !span->is_payload)
    return;
  const char *variable = variable_into(known, span, read);
  const job_access *link = link_into(known, span);
  g_autofree char *place = symbols_place(known->names, read->place);
  if (variable)
    hint(known,
         "`%s` points inside block %u, and %s took the program's data there for "
         "the allocator's. When blocks merge, a pointer to the upper one must move.",
         variable, span->id, place);
  else if (link)
    hint(known,
         "The link at %s points into block %u, which is in use. Did a block stay on the "
         "free list when it was merged or allocated?",
         format_offset(link->offset).text, span->id);
  else if (known->found->bad_word.contents == CONTENTS_PAYLOAD)
    hint(known, "It took the program's data in a live block for a tag or a link. Does a tag hold "
                "the wrong size, so that a step to the next block lands there? Or does a list or a "
                "variable still lead to a block that was merged or allocated?");
}

static void on_lost_tag(const evidence *known) {
  const job_access *word = &known->found->bad_word;
  hint(known,
       "Operation %u wrote %s, and then returned a block whose last bytes are that word, so the "
       "program's data replaced it. If it is a footer, the block is too small: does its size count "
       "both tags?",
       word->writer_op + 1, format_offset(word->offset).text);
}

/* Whether a realloc wrote more in one go than it was asked for. */
static bool is_long_copy(const evidence *known, const job_access *write) {
  const trace *source = known->found->reproducer;
  return write->number && write->op < source->op_count &&
         source->ops[write->op].kind == TRACE_REALLOC &&
         write->size > MAX(source->ops[write->op].size, sizeof write->value);
}

static void on_spill(const evidence *known) {
  const job_outcome *outcome = known->outcome;
  bool is_bad_write =
      outcome->fault.kind == REPLAY_OVERWRITTEN || outcome->verdict == VERDICT_STRAY_WRITE;
  uint32_t place =
      is_bad_write && is_long_copy(known, &outcome->culprit) ? outcome->culprit.place : 0;
  const job_access *read;
  for (size_t age = 0; !place && (read = finding_read(known->found, age)); age++)
    if (read->is_spill && read->contents == CONTENTS_WRITTEN)
      place = read->writer_place;
  if (!place)
    return;
  g_autofree char *name = symbols_place(known->names, place);
  hint(known,
       "The copy at %s is longer than the new size, and runs over what follows the block. Copy the "
       "smaller of the old and the new size.",
       name);
}

static void on_crash(const evidence *known) {
  const job_access *word = &known->found->bad_word;
  if (known->outcome->code == SIGSEGV && !known->found->cuts_pointer && word->number &&
      word->value == 0 && known->outcome->address < NULL_REACH)
    hint(known, "It followed a NULL link: is this the end of a list, or a block that is on none?");
  int64_t as_signed = word->size == sizeof(int32_t) ? (int32_t)word->value : (int64_t)word->value;
  if (word->contents == CONTENTS_WRITTEN && as_signed < 0 &&
      as_signed >= -(int64_t)known->found->failure->request.heap_limit)
    hint(known,
         "The word at %s is %" PRId64 ": a subtraction of sizes went below zero. Is the block "
         "smaller than the request?",
         format_offset(word->offset).text, as_signed);
  if (known->outcome->code == SIGSEGV && known->outcome->stack.depth == JOB_STACK_DEPTH)
    hint(known, "The calls are nested very deeply: a recursion may have no end.");
}

static void on_loop(const evidence *known) {
  size_t length = finding_loop_length(known->found);
  bool has_link = false, has_empty_tag = false;
  for (size_t age = 0; length && age < JOB_TRAIL_LENGTH; age++) {
    const job_access *read = finding_read(known->found, age);
    has_link |= read->value - known->outcome->heap_address < known->outcome->heap_size;
    has_empty_tag |= read->value < sizeof(uint64_t);
  }
  if (has_link)
    hint(known, "The links that it follows form a circle. That happens when a block is put on a "
                "list that it is already on, or when one link is not updated.");
  else if (length == 1 && has_empty_tag)
    hint(known, "It keeps reading one tag whose size is 0, so it never gets to the next block.");
}

static void on_unwritten(const evidence *known, const trial *run) {
  const job_access *read = &run->outcome.culprit;
  int64_t heap_size = (int64_t)run->outcome.heap_size;
  if (read->offset < 0)
    hint(known, "That read is below the heap: the first block needs a prologue before it.");
  else if (read->offset + read->size == heap_size)
    hint(known, "That read is of the heap's last word: write a new epilogue after each mem_sbrk.");
}

static void on_exhaustion(const evidence *known) {
  layout_span gap = layout_unused_gap(known->found->failure);
  if (gap.end)
    hint(known, "%" PRId64 " bytes at %s hold no payload.", gap.end - gap.start,
         format_offset(gap.start).text);
  if (!trial_ran_out(known->found->failure))
    return;
  if (known->found->mode.heap_limit < known->found->mode.subject->rules->heap_limit)
    hint(known, "To keep the trace short, the heap was limited to %" PRIu64 " bytes.",
         known->found->mode.heap_limit);
  int64_t live = 0;
  for (unsigned i = 1; i < known->spans->len; i += 2)
    live += g_array_index(known->spans, layout_span, i).end -
            g_array_index(known->spans, layout_span, i).start;
  hint(known, "The heap has grown to %" PRIu64 " bytes for %" PRId64 " bytes of live payload.",
       known->outcome->heap_size, live);
}

static void on_bad_block(const evidence *known) {
  const replay_fault *fault = &known->outcome->fault;
  bool has_writer = known->outcome->culprit.number;
  if (fault->kind == REPLAY_OVERLAP && fault->offset == fault->victim_offset)
    hint(known,
         "The same block was handed out twice: it is still marked free, or still on a list.");
  if (fault->kind == REPLAY_MISALIGNED && known->outcome->op == 0)
    hint(known,
         "The very first block is off by %" PRIu64 " bytes: look at the padding that "
         "mm_init puts before it.",
         (uint64_t)fault->offset % MAX(fault->detail, 1));
  if (fault->kind == REPLAY_NOT_COPIED && has_writer)
    hint(known, "That line changed the old block before its bytes were safe: copy first, and only "
                "then free or split it.");
  else if (fault->kind == REPLAY_NOT_COPIED && fault->detail)
    hint(known, "The first %" PRIu64 " bytes are right: look at the length of the copy.",
         fault->detail);
}

GPtrArray *hints_for(const finding *found, const GArray *spans, const symbols *names) {
  const job_outcome *outcome = &found->failure->outcome;
  evidence known = {found, outcome, spans, names, g_ptr_array_new_with_free_func(g_free)};
  on_pointer_size(&known);
  if (outcome->round > 1) {
    on_leftovers(&known);
    return known.hints;
  }
  if (found->mode.kind == MODE_OPTIMIZED && found->reproducer->op_count <= JOB_TRAIL_LENGTH)
    hint(&known, "It fails only when optimized, so the code relies on something that C leaves "
                 "undefined, such as one word accessed through pointers of two types.");
  if (found->decisive_read || outcome->verdict == VERDICT_UNWRITTEN_READ)
    on_unwritten(&known, found->decisive_read ? found->decisive_read : found->failure);
  if (outcome->verdict == VERDICT_OVERREAD)
    hint(&known, "Copy the smaller of the old and the new size.");
  if (outcome->verdict == VERDICT_CRASHED)
    on_crash(&known);
  if (outcome->verdict == VERDICT_BAD_BLOCK)
    on_bad_block(&known);
  on_exhaustion(&known);
  on_loop(&known);
  on_spill(&known);
  if (found->has_lost_tag)
    on_lost_tag(&known);
  else if (!found->violation)
    on_payload_read(&known);
  return known.hints;
}
