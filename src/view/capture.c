#include "capture.h"

#include "observer.h"

#include "io/message.h"
#include "lab/solution/verdict.h"
#include "trace/fault.h"
#include "trace/memlib.h"
#include "trace/region_allocator.h"
#include "trace/reserve.h"

/* Operations between updates of the progress line. */
enum { PROGRESS_INTERVAL = 1 << 12 };

/* Returns false, having said why, if snug itself lacks the memory. */
static bool capture_strategy(heap_history *history, strategy_choice choice,
                             const capture_plan *plan) {
  const lab_rules *rules = plan->rules;
  const trace *source = history->source;
  if (!reserve_heap(source, rules->alignment, plan->heap_limit))
    return false;
  choice.config.alignment = rules->alignment;
  allocator subject = region_allocator(&choice.config);
  history_run *run = history_add_run(history, choice.name);
  if (!g_str_has_prefix(choice.name, "implicit"))
    run->index = g_str_equal(choice.name, "tree") ? "tree" : "list";

  replay player;
  bool has_started = replay_begin(&player, source, &subject, rules->alignment);
  g_autoptr(observer) watcher = observer_new(
      history, run, (heap_access){.heap = has_started ? player.heap : NULL}, mem_heapsize());
  while (has_started && replay_step(&player)) {
    const unsigned char *block = player.blocks[source->ops[run->done].slot].pointer;
    observer_step(watcher, block ? block - (unsigned char *)mem_heap_lo() : NOWHERE,
                  mem_heapsize());
    if (run->done % PROGRESS_INTERVAL == 0)
      progress("%s: operation %zu of %zu", run->name, run->done, source->op_count);
  }
  progress_end();
  replay_end(&player);
  g_autofree char *cause = fault_cause(source, &player.fault);
  if (player.fault.kind == REPLAY_OUT_OF_MEMORY) {
    fail("%s", cause);
    return false;
  }
  if (player.fault.kind != REPLAY_OK)
    observer_fault(watcher, cause, &player.fault);
  return true;
}

/* Whether a step lies within the heap. The steps were in the solution's memory, where a wild write
 * may have changed them. */
static bool is_plausible(const trial *record, size_t op) {
  job_step step = record->steps[op];
  return step.heap_size <= record->request.heap_limit &&
         (step.offset == NOWHERE ||
          (step.offset >= 0 &&
           (uint64_t)step.offset + record->source->ops[op].size <= step.heap_size));
}

/* Of the accesses that the probes saw, the one that says most about the fault. */
static void mark_access(history_run *run, const job_outcome *outcome) {
  const job_access *culprit = &outcome->culprit, *read = &outcome->payload_read;
  if (culprit->number)
    history_mark(run, culprit->offset, culprit->size, "The access at fault");
  else if (read->number)
    history_mark(run, read->offset, read->size, "What it read from another block's payload");
  else if (outcome->trail_count && outcome->verdict != VERDICT_BAD_BLOCK) {
    read = &outcome->trail[(outcome->trail_count - 1) % JOB_TRAIL_LENGTH];
    history_mark(run, read->offset, read->size, "The last that it read of the heap");
  }
}

/* The trial's trace may lack some ops that do nothing, such as free(NULL). Gives the moment in
 * `source` before one of the trial's ops, or the last moment if there is no such op. */
static size_t moment_before(const trace *source, const trial *record, size_t op, size_t from) {
  if (op == record->source->op_count)
    return source->op_count;
  while (source->origins[from].line != record->source->origins[op].line)
    from++;
  return from;
}

static void capture_trial(heap_history *history, const trial *record, tag_reader *tags,
                          const char *name) {
  history_run *run = history_add_run(history, name);
  /* Without the tags, the heap's size after mm_init alone is not known. */
  size_t first_size =
      record->step_count && is_plausible(record, 0) ? record->steps[0].heap_size : 0;
  if (tags) {
    tag_reader_rewind(tags);
    first_size = MIN((size_t)tag_reader_heap_size(tags), record->request.heap_limit);
  }
  g_autoptr(observer) watcher = observer_new(history, run, (heap_access){.tags = tags}, first_size);
  for (size_t op = 0;; op++) {
    for (size_t next = moment_before(history->source, record, op, run->done); run->done < next;)
      observer_step(watcher, NOWHERE, (size_t)run->heap_size);
    if (op == record->step_count ||
        (makes_block(record->source->ops[op]) && !is_plausible(record, op)))
      break;
    if (tags)
      tag_reader_advance(tags);
    observer_step(watcher, record->steps[op].offset,
                  MIN(record->steps[op].heap_size, record->request.heap_limit));
  }
  if (!trial_has_fault(record))
    return;
  const job_outcome *outcome = &record->outcome;
  g_autofree char *cause = verdict_cause(record);
  g_autofree char *message =
      g_strconcat(outcome->op == JOB_INIT ? "in mm_init: " : "", cause, NULL);
  mark_access(run, outcome);
  observer_fault(watcher, message,
                 outcome->verdict == VERDICT_BAD_BLOCK ? &outcome->fault : &(replay_fault){0});
}

heap_history *capture(const capture_plan *plan, size_t shares) {
  size_t opening = plan->source->peak_op + 1;
  if (plan->record && trial_has_fault(plan->record))
    opening = MIN(moment_before(plan->source, plan->record, plan->record->step_count, 0) + 1,
                  plan->source->op_count);
  g_autoptr(heap_history) history = history_new(
      plan->source, plan->opening ? plan->opening : opening, shares, plan->tags != NULL);
  if (plan->record) {
    g_autofree char *name = g_path_get_basename(plan->record_path);
    capture_trial(history, plan->record, plan->tags, name);
  }
  for (unsigned i = 0; i < plan->strategies->len; i++)
    if (!capture_strategy(history, g_array_index(plan->strategies, strategy_choice, i), plan))
      return NULL;
  const history_run *failed = history_first_failure(history);
  if (!failed || plan->opening)
    return g_steal_pointer(&history);
  history->opening = failed->fault_moment;
  if (within(history->detail, failed->done) && within(history->detail, failed->fault_moment))
    return g_steal_pointer(&history);
  /* The detail was kept around the peak, and the fault lies elsewhere. */
  capture_plan at_fault = *plan;
  at_fault.opening = failed->fault_moment;
  return capture(&at_fault, shares);
}
