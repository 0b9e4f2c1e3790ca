#include "strategy.h"

#include "io/message.h"

static char **names;
static gboolean textbook, footers_always, defer_coalescing, grow_by_chunk, realloc_by_copy,
    no_slabs;

const GOptionEntry strategy_options[] = {
    {"strategy", 0, 0, G_OPTION_ARG_STRING_ARRAY, &names,
     "A strategy, several with commas between, or all", "NAME"},
    {"footers-always", 0, 0, G_OPTION_ARG_NONE, &footers_always,
     "Setting: a footer on used blocks too", NULL},
    {"defer-coalescing", 0, 0, G_OPTION_ARG_NONE, &defer_coalescing,
     "Setting: merge free blocks only when a search fails", NULL},
    {"grow-by-chunk", 0, 0, G_OPTION_ARG_NONE, &grow_by_chunk,
     "Setting: grow by the whole request, 4 KiB at least", NULL},
    {"realloc-by-copy", 0, 0, G_OPTION_ARG_NONE, &realloc_by_copy,
     "Setting: realloc is always malloc, copy and free", NULL},
    {"no-slabs", 0, 0, G_OPTION_ARG_NONE, &no_slabs,
     "Setting, for snug alone: a tag on every block", NULL},
    {"textbook", 0, 0, G_OPTION_ARG_NONE, &textbook,
     "The book's settings: footers, chunks and copying", NULL},
    G_OPTION_ENTRY_NULL,
};

static unsigned chosen_settings(void) {
  return (textbook ? SNUG_TEXTBOOK : 0u) | (footers_always ? SNUG_FOOTERS_ALWAYS : 0u) |
         (defer_coalescing ? SNUG_DEFER_COALESCING : 0u) |
         (grow_by_chunk ? SNUG_GROW_BY_CHUNK : 0u) | (realloc_by_copy ? SNUG_REALLOC_BY_COPY : 0u) |
         (no_slabs ? SNUG_NO_SLABS : 0u);
}

char *strategies_settings_text(void) {
  /* Their flags follow --strategy, in the order of their bits. */
  const GOptionEntry *flag = &strategy_options[1];
  GString *text = g_string_new(NULL);
  for (unsigned settings = chosen_settings(); settings; settings >>= 1, flag++)
    if (settings & 1)
      g_string_append_printf(text, "%s%s", text->len ? ", " : "", flag->long_name);
  return g_string_free(text, text->len == 0);
}

bool strategies_named(void) {
  return names;
}

bool strategies_requested(void) {
  return names || chosen_settings();
}

static bool add_named(GArray *choices, const char *name) {
  unsigned before = choices->len;
  g_autoptr(GString) known = g_string_new(NULL);
  for (const named_strategy *each = strategy_table; each->name; each++) {
    const snug_strategy *strategy = each->strategy;
    unsigned settings = chosen_settings() & (strategy ? SNUG_NO_SLABS - 1 : SNUG_NO_SLABS);
    strategy_choice choice = {each->name, {.strategy = strategy, .settings = settings}, each->cost};
    if (g_str_equal(name, choice.name) || g_str_equal(name, "all"))
      g_array_append_val(choices, choice);
    g_string_append_printf(known, "%s, ", choice.name);
  }
  if (choices->len == before)
    fail_usage("unknown strategy '%s'; choose from %sor all", name, known->str);
  return choices->len > before;
}

GArray *strategies_chosen(const char *fallback) {
  g_autofree char *list = names ? g_strjoinv(",", names) : g_strdup(fallback);
  g_auto(GStrv) wanted = g_strsplit(*list ? list : ",", ",", -1);
  g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(strategy_choice));
  for (char **name = wanted; *name; name++)
    if (!add_named(choices, g_strstrip(*name)))
      return NULL;
  const snug_heap_config *first = &g_array_index(choices, strategy_choice, 0).config;
  if (choices->len == 1 && first->settings != chosen_settings()) {
    fail_usage("%s; name another with --strategy, or all",
               first->strategy ? "only the snug strategy has slabs"
                               : "the snug strategy takes no settings but --no-slabs");
    return NULL;
  }
  return g_steal_pointer(&choices);
}
