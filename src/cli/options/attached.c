#include "attached.h"

#include <string.h>

/* The option with that long name or, if `name` is NULL, with that letter. NULL if there is none. */
static const GOptionEntry *find_option(const command *chosen, const char *name, char letter) {
  for (size_t i = 0; i < MAX_OPTION_LISTS && chosen->options[i]; i++)
    for (const GOptionEntry *each = chosen->options[i]; each->long_name; each++)
      if (name ? g_str_equal(name, each->long_name) : letter == each->short_name)
        return each;
  return NULL;
}

static bool takes_value(const GOptionEntry *option) {
  return option && option->arg != G_OPTION_ARG_NONE;
}

/* The place in a word at which the value of one of its options starts: its end if the value is the
 * next word, and NULL if there is no value. */
static const char *find_value(const command *chosen, const char *word) {
  if (word[1] == '-')
    return takes_value(find_option(chosen, word + 2, 0)) ? strchr(word, '\0') : NULL;
  const GOptionEntry *option;
  for (const char *letter = word + 1; *letter && (option = find_option(chosen, NULL, *letter));
       letter++)
    if (takes_value(option))
      return letter + 1;
  return NULL;
}

GStrv detach_values(const command *chosen, char **words) {
  g_autoptr(GStrvBuilder) copy = g_strv_builder_new();
  g_strv_builder_add(copy, *words++);
  while (*words && !g_str_equal(*words, "--")) {
    bool is_option = g_str_has_prefix(*words, "-") && !g_str_equal(*words, "-");
    if (!is_option && chosen->takes_program)
      break;
    const char *word = *words++, *value = is_option ? find_value(chosen, word) : NULL;
    g_autofree char *head = value ? g_strndup(word, (size_t)(value - word)) : g_strdup(word);
    g_strv_builder_add(copy, head);
    if (value && *value)
      g_strv_builder_add(copy, value);
    else if (value && *words)
      g_strv_builder_add(copy, *words++);
  }
  g_strv_builder_addv(copy, (const char **)words);
  return g_strv_builder_end(copy);
}
