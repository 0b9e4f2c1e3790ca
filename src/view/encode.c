#include "encode.h"

#include "io/json.h"

#include <zlib.h>

/* Each number becomes a zigzag varint: the sign goes to the lowest bit, and then seven bits go to
 * each byte. */
static GString *encode_column(const GArray *table, size_t column, bool as_differences) {
  size_t width = g_array_get_element_size((GArray *)table) / sizeof(int64_t);
  const int64_t *cells = (const void *)table->data;
  GString *bytes = g_string_sized_new(table->len);
  int64_t previous = 0;
  for (size_t row = 0; row < table->len; row++) {
    int64_t value = cells[row * width + column] - previous;
    previous += as_differences ? value : 0;
    uint64_t number = (uint64_t)(value < 0 ? -2 * value - 1 : 2 * value);
    for (; number > 127; number >>= 7)
      g_string_append_c(bytes, (char)(number | 128));
    g_string_append_c(bytes, (char)number);
  }
  return bytes;
}

static char *pack_column(const GArray *table, size_t column, bool as_differences) {
  g_autoptr(GString) bytes = encode_column(table, column, as_differences);
  uLongf size = compressBound(bytes->len);
  Bytef *deflated = g_malloc(size);
  if (compress2(deflated, &size, (Bytef *)bytes->str, bytes->len, Z_BEST_SPEED) != Z_OK)
    g_error("out of memory");
  char *text = g_base64_encode(deflated, size);
  g_free(deflated);
  return text;
}

/* `names` are those of the row's members, in order and with spaces between. */
static json_t *table_json(const GArray *table, const char *names) {
  json_t *columns = json_object();
  g_auto(GStrv) name = g_strsplit(names, " ", 0);
  for (size_t column = 0; name[column]; column++) {
    g_autofree char *plain = pack_column(table, column, false);
    g_autofree char *differences = pack_column(table, column, true);
    bool pay_off = strlen(differences) < strlen(plain);
    json_object_set_new(columns, name[column],
                        json_pack("{si sb ss}", "count", table->len, "differences", pay_off,
                                  "packed", pay_off ? differences : plain));
  }
  return columns;
}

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
  json_object_set_new(json, "steps", table_json(run->steps, "heap sentence amount rover"));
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
  json_object_set_new(json, "blocks", table_json(history->blocks, "born life id size alignment"));
  return json;
}
