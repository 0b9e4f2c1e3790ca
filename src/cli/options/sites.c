#include "sites.h"

#include "value.h"

wrapper_rules wrappers_option;
uint64_t top_option = 5;

const GOptionEntry wrapper_options[] = {
    {"wrapper", 0, 0, G_OPTION_ARG_STRING_ARRAY, &wrappers_option.names,
     "Count a function's memory to its callers; * matches any text", "NAME"},
    {"keep-wrappers", 0, 0, G_OPTION_ARG_NONE, &wrappers_option.keeps_all,
     "Show xmalloc, operator new and the like as call sites", NULL},
    G_OPTION_ENTRY_NULL,
};

static gboolean parse_top(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return option_number(option, value, 1, 1000000, &top_option, error);
}

const GOptionEntry top_options[] = {
    {"top", 0, 0, G_OPTION_ARG_CALLBACK, parse_top, "List so many call sites (default: 5)", "N"},
    G_OPTION_ENTRY_NULL,
};
