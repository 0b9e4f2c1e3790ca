/* pprof's format is a protocol buffer. Its fields are numbers and strings of bytes, so it needs no
 * library: a field is its number and type, and then a varint, or a length and the bytes. */
#include "export.h"

#include <math.h>

/* The numbers of the fields in profile.proto. */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION };
enum { PROFILE_FUNCTION = 5, PROFILE_STRING, PROFILE_PERIOD_TYPE = 11, PROFILE_PERIOD };
enum { PROFILE_COMMENT = 13, PROFILE_DEFAULT_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

/* For blocks and for bytes. The last four are the names that Go's heap profiles have. */
static const char *const type_names[][2] = {[MEASURE_PEAK] = {"peak_objects", "peak_space"},
                                            [MEASURE_LIVE] = {"inuse_objects", "inuse_space"},
                                            [MEASURE_ALLOCATED] = {"alloc_objects", "alloc_space"}};

typedef struct encoder {
  GString *profile;
  GHashTable *strings; /* from an interned string to its index */
  GHashTable *objects; /* the names that have a mapping, whose id is the name's index */
} encoder;

static void put_varint(GString *message, uint64_t number) {
  for (; number > 127; number >>= 7)
    g_string_append_c(message, (char)(number | 128));
  g_string_append_c(message, (char)number);
}

static GString *put_number(GString *message, unsigned field, uint64_t number) {
  put_varint(message, field << 3);
  put_varint(message, number);
  return message;
}

/* Frees `part`. */
static void put_part(GString *message, unsigned field, GString *part) {
  put_varint(message, field << 3 | 2);
  put_varint(message, part->len);
  g_string_append_len(message, part->str, (gssize)part->len);
  g_string_free(part, TRUE);
}

/* A new message that has two numbers. */
static GString *pair(unsigned field, uint64_t number, unsigned next_field, uint64_t next_number) {
  return put_number(put_number(g_string_new(NULL), field, number), next_field, next_number);
}

static uint64_t string_index(encoder *self, const char *text) {
  void *key = (void *)g_intern_string(text), *index;
  if (!g_hash_table_lookup_extended(self->strings, key, NULL, &index)) {
    index = GUINT_TO_POINTER(g_hash_table_size(self->strings));
    g_hash_table_insert(self->strings, key, index);
    put_part(self->profile, PROFILE_STRING, g_string_new(text));
  }
  return GPOINTER_TO_UINT(index);
}

static void put_type(encoder *self, unsigned field, const char *name, const char *unit) {
  uint64_t name_index = string_index(self, name), unit_index = string_index(self, unit);
  put_part(self->profile, field, pair(TYPE_NAME, name_index, TYPE_UNIT, unit_index));
}

/* Each frame of the tree is a location and a function, and pprof merges those that are alike. */
static void put_frame(encoder *self, const call_frame *frame, uint64_t id) {
  g_autofree char *name = call_frame_name(frame);
  GString *function = pair(FUNCTION_ID, id, FUNCTION_NAME, string_index(self, name));
  put_number(function, FUNCTION_FILE, string_index(self, frame->file));
  put_part(self->profile, PROFILE_FUNCTION, function);
  uint64_t object = string_index(self, frame->object);
  if (object && g_hash_table_add(self->objects, (void *)frame->object))
    put_part(self->profile, PROFILE_MAPPING,
             put_number(pair(MAPPING_ID, object, MAPPING_FILE, object), MAPPING_HAS_FUNCTIONS, 1));
  GString *location = pair(LOCATION_ID, id, LOCATION_MAPPING, object);
  put_part(location, LOCATION_LINE, pair(LINE_FUNCTION, id, LINE_NUMBER, frame->line));
  put_part(self->profile, PROFILE_LOCATION, location);
}

static void put_sample(encoder *self, const call_tree *tree, const profile_stack *stack) {
  GString *sample = g_string_new(NULL);
  uint32_t index = stack->caller;
  do
    put_number(sample, SAMPLE_LOCATION, index + 1);
  while ((index = call_tree_frame(tree, index)->parent));
  for (measure which = 0; which < G_N_ELEMENTS(type_names); which++) {
    put_number(sample, SAMPLE_VALUE, (uint64_t)llround(stack->amounts[which].blocks));
    put_number(sample, SAMPLE_VALUE, (uint64_t)llround(stack->amounts[which].bytes));
  }
  put_part(self->profile, PROFILE_SAMPLE, sample);
}

void export_pprof(const heap_profile *profile, measure which, FILE *stream) {
  g_autoptr(GString) message = g_string_new(NULL);
  g_autoptr(GHashTable) strings = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
  encoder self = {message, strings, objects};
  string_index(&self, "");
  for (size_t i = 0; i < G_N_ELEMENTS(type_names); i++) {
    put_type(&self, PROFILE_SAMPLE_TYPE, type_names[i][0], "count");
    put_type(&self, PROFILE_SAMPLE_TYPE, type_names[i][1], "bytes");
  }
  put_type(&self, PROFILE_PERIOD_TYPE, "space", "bytes");
  put_number(message, PROFILE_PERIOD, profile->header.rate);
  put_number(message, PROFILE_COMMENT, string_index(&self, profile->command));
  put_number(message, PROFILE_DEFAULT_TYPE, string_index(&self, type_names[which][1]));
  for (uint32_t i = 0; i < call_tree_size(profile->callers); i++)
    put_frame(&self, call_tree_frame(profile->callers, i), i + 1);
  for (unsigned i = 0; i < profile->stacks->len; i++)
    put_sample(&self, profile->callers, &g_array_index(profile->stacks, profile_stack, i));
  fwrite(message->str, 1, message->len, stream);
}
