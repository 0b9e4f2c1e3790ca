#include "export.h"

#include "ranking.h"

#include <math.h>

void export_folded(const heap_profile *profile, measure which, FILE *stream) {
  uint32_t count = call_tree_size(profile->callers);
  double *bytes_of = g_new0(double, count);
  for (unsigned i = 0; i < profile->stacks->len; i++) {
    const profile_stack *stack = &g_array_index(profile->stacks, profile_stack, i);
    bytes_of[stack->caller] += stack->amounts[which].bytes;
  }
  for (uint32_t caller = 0; caller < count; caller++) {
    if (bytes_of[caller] < 1)
      continue;
    g_autoptr(GString) line = g_string_new(NULL);
    uint32_t index = caller;
    do {
      const call_frame *frame = call_tree_frame(profile->callers, index);
      g_autofree char *name = g_strdelimit(call_frame_name(frame), ";", ',');
      g_string_prepend(g_string_prepend(line, line->len ? ";" : ""), name);
      index = frame->parent;
    } while (index);
    fprintf(stream, "%s %.0f\n", line->str, bytes_of[caller]);
  }
  g_free(bytes_of);
}

static json_t *amount_json(struct profile_amount amount) {
  return json_pack("{sI sI}", "bytes", llround(amount.bytes), "blocks", llround(amount.blocks));
}

static json_t *stack_json(const call_tree *tree, uint32_t index) {
  json_t *frames = json_array();
  for (const call_frame *frame; index; index = frame->parent) {
    frame = call_tree_frame(tree, index);
    json_array_append_new(frames, json_pack("{ss ss? sI ss}", "function", frame->function, "file",
                                            *frame->file ? frame->file : NULL, "line",
                                            (json_int_t)frame->line, "object", frame->object));
  }
  return frames;
}

static json_t *measure_json(const heap_profile *profile, measure which) {
  g_autoptr(GArray) ranked = rank_sites(profile, which);
  json_t *json = amount_json(profile->totals[which]), *sites = json_array();
  for (unsigned i = 0; i < ranked->len; i++) {
    const ranked_site *site = &g_array_index(ranked, ranked_site, i);
    json_t *entry = amount_json(site->amount);
    json_object_set_new(entry, "stack", stack_json(profile->callers, site->caller));
    json_array_append_new(sites, entry);
  }
  json_object_set_new(json, "sites", sites);
  return json;
}

json_t *export_json(const heap_profile *profile, measure end) {
  const struct profile_header *header = &profile->header;
  json_t *timeline = json_array();
  for (const struct profile_point *point = header->points;
       point < header->points + header->point_count; point++)
    json_array_append_new(timeline,
                          json_pack("{sf sI}", "seconds", (double)point->nanoseconds / 1e9, "bytes",
                                    llround(point->bytes)));
  json_t *json = json_pack("{si so sI sI sI so}", "version", PROFILE_VERSION, "command",
                           json_text(profile->command), "process", (json_int_t)header->process,
                           "rate", (json_int_t)header->rate, "dropped", (json_int_t)header->dropped,
                           "timeline", timeline);
  for (measure which = 0; which < end; which++)
    json_object_set_new(json, measure_names[which], measure_json(profile, which));
  return json;
}
