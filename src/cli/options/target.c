#include "target.h"

#include "value.h"

#include "io/message.h"

#include <stdalign.h>

static gboolean small;
static uint64_t tag_bits = 32, pointer_size, alignment; /* 0 for the default */

static bool parse_power_of_two(const char *value, uint64_t least, uint64_t most, uint64_t *result) {
  return g_ascii_string_to_unsigned(value, 10, least, most, result, NULL) &&
         __builtin_popcountll(*result) == 1;
}

static gboolean parse_value(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  if (g_str_equal(option, "--tag-bits"))
    return parse_power_of_two(value, 16, 32, &tag_bits) ||
           option_refuse(error, option, "16 or 32", value);
  if (g_str_equal(option, "--pointer-size"))
    return parse_power_of_two(value, 4, 8, &pointer_size) ||
           option_refuse(error, option, "4 or 8", value);
  return parse_power_of_two(value, 4, SNUG_HEAP_MAX_ALIGNMENT, &alignment) ||
         option_refuse(error, option, "a power of two from 4 to 4096", value);
}

const GOptionEntry target_options[] = {
    {"small", 0, 0, G_OPTION_ARG_NONE, &small,
     "For a SNUG_SMALL build, which -Os makes on a 32-bit machine", NULL},
    {"tag-bits", 0, 0, G_OPTION_ARG_CALLBACK, parse_value,
     "As SNUG_TAG_BITS: 32 (the default), or 16, which implies --small", "BITS"},
    {"pointer-size", 0, 0, G_OPTION_ARG_CALLBACK, parse_value,
     "Of the target (default: 4 with --small, and else 8)", "BYTES"},
    {"alignment", 0, 0, G_OPTION_ARG_CALLBACK, parse_value,
     "Of every block (default: 16, or 8 where pointers have 4 bytes)", "BYTES"},
    G_OPTION_ENTRY_NULL,
};

bool target_chosen(heap_target *target) {
  target->build = tag_bits == 16 ? &small16_build : small ? &small_build : &full_build;
  bool is_small = target->build->is_small;
  target->pointer_size = pointer_size ? (unsigned)pointer_size : is_small ? 4 : 8;
  target->alignment = alignment ? alignment : target->pointer_size == 4 ? 8 : alignof(max_align_t);
  if (alignment == 4 && !is_small) {
    fail_usage("only the small build can align to 4; add --small");
    return false;
  }
  return true;
}

void target_check_trace(const heap_target *target, const trace *source) {
  if (source->pointer_size == 4 && target->pointer_size == 8)
    note("the trace is from a program with 4-byte pointers, and these sizes are for a target with "
         "8; add --small for firmware built with -Os, and else --pointer-size 4");
  else if (source->pointer_size && source->pointer_size != target->pointer_size)
    note("the trace is from a program with %u-byte pointers, and the target's have %u, so its "
         "structures have other sizes there; record a 32-bit build, or trace the device",
         source->pointer_size, target->pointer_size);
  else if (!source->pointer_size && target->pointer_size == 4)
    note("the trace does not give its pointer size; if it is from a 64-bit program, these sizes "
         "may be far too large for the target");
}
