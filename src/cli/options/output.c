#include "output.h"

char *output_path;
gboolean json_option;
static gboolean force;

const GOptionEntry output_options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Write to this file", "FILE"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Overwrite the file if it exists", NULL},
    G_OPTION_ENTRY_NULL,
};

const GOptionEntry json_options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &json_option, "Print JSON instead of a table", NULL},
    G_OPTION_ENTRY_NULL,
};

unsigned output_flags(void) {
  return force ? OUTPUT_FORCE : 0;
}
