#include "load.h"

#include "io/folder.h"
#include "io/message.h"
#include "io/output.h"
#include "io/paths.h"

/* If the user seems to have named the wrong kind of file, says which kind; else NULL. */
static const char *likely_mistake(const char *path) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return "a folder, where one trace is expected";
  if (g_str_has_suffix(path, ".c") && g_file_test(path, G_FILE_TEST_EXISTS))
    return "C source, where a trace is expected; score and view take a solution with --mm, and "
           "check takes one at a time";
  return NULL;
}

static trace *read_with_notes(const char *path, GError **error) {
  output_protect(path);
  progress("reading %s", path);
  trace *result = trace_read(path, error);
  progress_end();
  const char *mistake = result ? NULL : likely_mistake(path);
  if (mistake) {
    g_clear_error(error);
    trace_refuse(error, "%s: %s", path, mistake);
  }
  if (result && result->surplus_ops)
    note("%s: stopping at the header's count of %zu operations; the file has %zu more", path,
         result->op_count, result->surplus_ops);
  return result;
}

trace *traces_load_one(const char *path) {
  g_autoptr(GError) error = NULL;
  trace *result = read_with_notes(path, &error);
  if (!result)
    fail("%s", error->message);
  return result;
}

static bool add_file(GPtrArray *traces, const char *path) {
  g_autoptr(GError) error = NULL;
  trace *result = read_with_notes(path, &error);
  if (result) {
    g_ptr_array_add(traces, result);
  } else if (g_error_matches(error, TRACE_ERROR, TRACE_ERROR_EMULATED)) {
    note("skipping %s", error->message);
  } else {
    fail("%s", error->message);
    return false;
  }
  return true;
}

/* Courses name their traces in many ways, and keep a README and scripts beside them, so the
 * contents decide. A .rep file always counts, so that a broken one is reported. */
static bool is_trace(const char *path) {
  if (g_str_has_suffix(path, ".rep") || g_str_has_suffix(path, ".rep.gz"))
    return true;
  bool is_backup = g_regex_match_simple("(~|#|\\.bak|\\.orig)$", path, G_REGEX_RAW, 0);
  return !is_backup && g_file_test(path, G_FILE_TEST_IS_REGULAR) && trace_is_likely(path);
}

static bool add_folder(GPtrArray *traces, const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) files = folder_list(path, &error);
  bool has_any = false, all_read = true;
  for (unsigned i = 0; i < files->len; i++) {
    if (is_trace(files->pdata[i])) {
      has_any = true;
      all_read &= add_file(traces, files->pdata[i]);
    }
  }
  if (error)
    fail("%s", error->message);
  else if (!has_any)
    fail("%s holds no trace", path);
  return has_any && all_read;
}

GPtrArray *traces_load(char **operands) {
  g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
  bool all_read = true;
  if (!*operands) {
    g_autofree char *bundled = paths_data("traces");
    all_read = bundled && add_folder(traces, bundled);
  }
  for (; *operands; operands++)
    all_read &= g_file_test(*operands, G_FILE_TEST_IS_DIR) ? add_folder(traces, *operands)
                                                           : add_file(traces, *operands);
  if (all_read && traces->len == 0)
    fail("no trace is left to run");
  return all_read && traces->len ? g_steal_pointer(&traces) : NULL;
}

const lab_rules *traces_rules(const GPtrArray *traces, const lab_rules *chosen) {
  if (chosen)
    return chosen;
  const trace *first = NULL;
  for (unsigned i = 0; i < traces->len; i++) {
    const trace *each = traces->pdata[i];
    if (!first && each->rules)
      first = each;
    if (each->rules && each->rules != first->rules) {
      fail("%s has a %s header and %s a %s one; choose with --rules", first->path,
           first->rules->name, each->path, each->rules->name);
      return NULL;
    }
  }
  return first ? first->rules : &rules_table[RULES_CLASSIC];
}
