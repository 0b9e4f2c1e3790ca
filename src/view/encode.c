#include "encode.h"

#include "table.h"

#include <math.h>

static json_t *moments_json(moments range) {
  return json_pack("{sI sI}", "first", (json_int_t)range.first, "last", (json_int_t)range.last);
}

static json_t *fault_json(const history_run *run) {
  if (!run->fault)
    return json_null();
  json_t *marks = json_array();
  for (unsigned i = 0; i < run->marks->len; i++) {
    const mark *each = &g_array_index(run->marks, mark, i);
    json_array_append_new(marks, json_pack("{sI sI ss}", "start", (json_int_t)each->start, "size",
                                           (json_int_t)each->size, "label", each->label));
  }
  return json_pack("{sI so so}", "op", (json_int_t)run->fault_moment, "message",
                   json_text(run->fault), "marks", marks);
}

static void set_number(json_t *object, const char *key, uint64_t number) {
  json_object_set_new(object, key, json_integer((json_int_t)number));
}

static json_t *run_json(const history_run *run) {
  json_t *sentences = json_array();
  for (unsigned i = 0; i < run->sentences->len; i++)
    json_array_append_new(sentences, json_string(run->sentences->pdata[i]));
  json_t *json =
      json_pack("{so sb ss? so so}", "name", json_text(run->name), "transparent", run->transparent,
                "index", run->index, "sentences", sentences, "fault", fault_json(run));
  set_number(json, "header", (uint64_t)run->header);
  set_number(json, "footer", (uint64_t)run->footer);
  set_number(json, "heapSize", (uint64_t)run->heap_size);
  set_number(json, "done", run->done);
  json_object_set_new(json, "curve", table_json(run->curve, "heap"));
  json_object_set_new(json, "steps",
                      table_json(run->steps, "heap sentence amount merged overhead rover"));
  json_object_set_new(json, "blocks", table_json(run->blocks, "address extra slot"));
  json_object_set_new(json, "pieces", table_json(run->pieces, "born life kind start size a b"));
  return json;
}

json_t *encode_history(const heap_history *history, const lab_rules *rules) {
  const trace *source = history->source;
  json_t *runs = json_array(), *histogram = json_array();
  for (unsigned i = 0; i < history->runs->len; i++)
    json_array_append_new(runs, run_json(history->runs->pdata[i]));
  for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
    json_array_append_new(histogram, json_integer((json_int_t)history->histogram[i]));
  g_autofree char *name = g_path_get_basename(source->path);
  json_t *json =
      json_pack("{so so ss so so}", "name", json_text(name), "comment", json_text(source->comment),
                "rules", rules->name, "runs", runs, "histogram", histogram);
  set_number(json, "alignment", rules->alignment);
  set_number(json, "length", source->op_count);
  set_number(json, "opening", history->opening);
  set_number(json, "peakMoment", source->peak_op + 1);
  set_number(json, "peakBytes", source->peak_bytes);
  set_number(json, "unfreedBlocks", history->unfreed_blocks);
  set_number(json, "unfreedBytes", history->unfreed_bytes);
  set_number(json, "frameInterval", history->frame_interval);
  json_object_set_new(json, "detail", moments_json(history->detail));
  json_object_set_new(json, "linked", moments_json(history->linked));
  json_object_set_new(json, "curve", table_json(history->curve, "moment live"));
  json_object_set_new(json, "steps", table_json(history->steps, "call line"));
  json_object_set_new(json, "blocks",
                      table_json(history->blocks, "born life id size alignment caller"));
  json_object_set_new(json, "callers",
                      history->callers ? callers_json(history->callers) : json_null());
  return json;
}

json_t *encode_profile(const heap_profile *profile, measure opening) {
  g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(int64_t[1 + 2 * MEASURE_GROWTH]));
  for (unsigned i = 0; i < profile->stacks->len; i++) {
    const profile_stack *stack = &g_array_index(profile->stacks, profile_stack, i);
    int64_t row[1 + 2 * MEASURE_GROWTH] = {stack->caller};
    for (measure which = 0; which < MEASURE_GROWTH; which++) {
      row[1 + 2 * which] = llround(stack->amounts[which].bytes);
      row[2 + 2 * which] = llround(stack->amounts[which].blocks);
    }
    g_array_append_vals(stacks, row, 1);
  }
  g_autoptr(GArray) curve = g_array_new(FALSE, FALSE, sizeof(int64_t[2]));
  for (unsigned i = 0; i < profile->header.point_count; i++) {
    struct profile_point point = profile->header.points[i];
    int64_t row[] = {(int64_t)(point.nanoseconds / 1000), llround(point.bytes)};
    g_array_append_vals(curve, row, 1);
  }
  json_t *json = json_pack(
      "{so ss so so so}", "command", json_text(profile->command), "opening", measure_names[opening],
      "callers", callers_json(profile->callers), "curve", table_json(curve, "microseconds bytes"),
      "stacks",
      table_json(stacks, "caller peak peakBlocks live liveBlocks allocated allocatedBlocks"));
  set_number(json, "process", profile->header.process);
  set_number(json, "rate", profile->header.rate);
  return json;
}
