#include "compile.h"

#include "cache.h"
#include "io/folder.h"
#include "toolchain.h"

#include <glib/gstdio.h>

static const char *const generation_flags[RULES_COUNT] = {
    [RULES_CLASSIC] = "-O2 -DMM_INIT_TYPE=int",
    [RULES_2012] = "-O2 -DMM_INIT_TYPE=int -DDRIVER -DNDEBUG",
    [RULES_MODERN] = "-O3 -DMM_INIT_TYPE=_Bool -DDRIVER",
};

/* Public solutions were written for older compilers, so these flags accept what those did. A
 * solution's own names win over libc's, as they do in an executable. */
static const char solution_flags[] =
    "-std=gnu11 -g -fcommon -fgnu89-inline -Wno-implicit-function-declaration -Wno-implicit-int "
    "-Wno-int-conversion -Wno-incompatible-pointer-types "
    "-fdiagnostics-color=never "
    "-shared -fPIC -fno-semantic-interposition -Wl,-Bsymbolic -Wl,--no-as-needed -lm";

static const char probe_flags[] =
    "-w -O0 -fno-builtin -fsanitize=kernel-address -fsanitize-coverage=trace-pc "
    "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=bzero,--wrap=mem_sbrk,"
    "--wrap=mem_memcpy,--wrap=mem_memset,--wrap=mem_read,--wrap=mem_write";

/* For a call before each access, and no shadow memory. */
static const char gcc_probe_flags[] = "--param=asan-instrumentation-with-call-threshold=0";
static const char clang_probe_flags[] =
    "-mllvm -asan-instrumentation-with-call-threshold=0 -mllvm -asan-stack=0 -mllvm "
    "-asan-globals=0 -mllvm -asan-opt=0 -fno-sanitize-link-runtime";

/* Only the start of the output is kept, so each warning takes one line and the common ones are off.
 */
static const char gcc_warning_flags[] = "-O1 -fno-inline -Wuninitialized -Wmaybe-uninitialized "
                                        "-Wreturn-type -Wunused-value -Wempty-body -Wshadow "
                                        "-fno-diagnostics-show-caret "
                                        "-Wno-pointer-to-int-cast -Wno-int-to-pointer-cast";
static const char clang_warning_flags[] =
    "-O0 -Wno-everything -Wuninitialized -Wreturn-type -Wunused-value -Wempty-body -Wshadow "
    "-fno-caret-diagnostics";

/* The compiler that the generation's Makefile names, if it is installed. Modern solutions use
 * clang's extensions, except in a course that builds with gcc. */
static const char *compiler_for(const solution *self) {
  return toolchain_compiler(self->generation->generation == RULES_MODERN &&
                            !self->needs.has_only_gcc);
}

static bool has_gcc(const solution *self) {
  return g_str_equal(compiler_for(self), "gcc");
}

static void add_words(GStrvBuilder *command, const char *words) {
  g_auto(GStrv) each = g_strsplit(words, " ", -1);
  g_strv_builder_addv(command, (const char **)each);
}

G_GNUC_PRINTF(2, 3) static void add_word(GStrvBuilder *command, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *word = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_strv_builder_add(command, word);
}

static bool is_before_modern(const solution *self) {
  return self->generation->generation != RULES_MODERN;
}

static GStrvBuilder *new_command(const solution *self) {
  GStrvBuilder *command = g_strv_builder_new();
  g_strv_builder_add(command, compiler_for(self));
  /* On Debian, the kernel's headers for 64 bits serve for 32 too, and only some packages
   * link them. */
  if (self->bits == 32)
    add_words(command, "-m32 -idirafter /usr/include/" SNUG_ARCHITECTURE);
  if (is_before_modern(self))
    g_strv_builder_add(command, "-DMEMLIB_BEFORE_MODERN");
  return command;
}

static void give_up(solution_build *build, job_verdict failure, char *messages) {
  g_clear_pointer(&build->path, g_free);
  g_free(build->messages);
  build->failure = failure;
  build->messages = messages;
}

/* Makes the build's folder, and returns that of snug's sources; or NULL. */
static char *prepare(solution_build *build) {
  build->folder = toolchain_new_folder(&build->messages);
  char *sources = build->folder ? toolchain_source("", &build->messages) : NULL;
  if (!sources)
    build->failure = VERDICT_NO_RUNNER;
  return sources;
}

/* NULL unless the solution is confined. */
static sandbox *new_sandbox(const solution *self, const solution_build *build,
                            const char *sources) {
  if (!self->settings->is_confined)
    return NULL;
  sandbox *box = sandbox_new(compiler_for(self), build->folder, true);
  sandbox_allow_reading(box, sources);
  return box;
}

static void make(solution_build *build, GStrvBuilder *command, const sandbox *box,
                 const char *name) {
  build->path = g_build_filename(build->folder, name, NULL);
  g_strv_builder_add_many(command, "-o", build->path, NULL);
  g_auto(GStrv) arguments = g_strv_builder_end(command);
  char *messages = NULL;
  int status = toolchain_run((const char *const *)arguments, build->folder, box, &messages);
  if (status != 0) {
    give_up(build, status < 0 ? VERDICT_NO_RUNNER : VERDICT_NOT_LOADED, messages);
    return;
  }
  build->messages = messages;
  g_chmod(build->path, 0700); /* a confined linker may not */
}

/* Only these of a shared folder's files: it may also hold the class, or a model solution. */
static void allow_headers(sandbox *box, const char *folder) {
  g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
  for (unsigned i = 0; i < entries->len; i++)
    if (g_str_has_suffix(entries->pdata[i], ".h") &&
        g_file_test(entries->pdata[i], G_FILE_TEST_IS_REGULAR))
      sandbox_allow_reading(box, entries->pdata[i]);
}

static void allow_inputs(sandbox *box, const solution *self) {
  const lab_settings *settings = self->settings;
  sandbox_allow_reading(box, self->root);
  g_autofree char *beside = g_path_get_dirname(self->path);
  if (g_str_equal(self->root, self->path))
    allow_headers(box, beside);
  if (settings->adapter)
    sandbox_allow_reading(box, settings->adapter);
  if (!settings->handout)
    return;
  makefile handout = {0};
  makefile_read(&handout, settings->handout, "");
  allow_headers(box, settings->handout);
  for (unsigned i = 0; i < handout.includes->len; i++)
    allow_headers(box, handout.includes->pdata[i]);
  makefile_clear(&handout);
  for (unsigned i = self->own_source_count; i < self->needs.sources->len; i++)
    sandbox_allow_reading(box, self->needs.sources->pdata[i]);
}

static void add_includes(GStrvBuilder *command, const solution *self, const char *sources) {
  for (unsigned i = 0; i < self->needs.includes->len; i++)
    add_word(command, "-I%s", (const char *)self->needs.includes->pdata[i]);
  if (self->settings->handout)
    g_strv_builder_add_many(command, "-iquote", self->settings->handout, NULL);
  add_word(command, "-I%s/lab/include", sources);
}

/* The name must not pass for an option or a file of options. */
static void add_file(GStrvBuilder *command, const char *path) {
  add_word(command, "%s%s", strchr("-@", path[0]) ? "./" : "", path);
}

static void add_inputs(GStrvBuilder *command, const solution *self, const char *sources) {
  if (self->is_binary) {
    g_autofree char *absolute = g_canonicalize_filename(self->path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_strv_builder_add_many(command, absolute, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
  }
  add_word(command, "-xc"); /* a name may end in anything */
  if (!self->is_binary)
    add_file(command, self->path);
  for (unsigned i = 0; i < self->needs.sources->len; i++)
    add_file(command, self->needs.sources->pdata[i]);
  if (self->settings->adapter)
    add_file(command, self->settings->adapter);
  else if (self->interface->adapter)
    add_word(command, "%s/lab/courses/%s", sources, self->interface->adapter);
}

static void make_solution(const solution *self, solution_build *build, const char *flags) {
  g_autofree char *sources = prepare(build);
  if (!sources)
    return;
  g_autoptr(GStrvBuilder) command = new_command(self);
  add_words(command, generation_flags[self->generation->generation]);
  add_words(command, solution_flags);
  if (self->needs.flags)
    g_strv_builder_addv(command, (const char **)self->needs.flags);
  add_words(command, flags);
  if (self->interface->flags)
    add_words(command, self->interface->flags);
  add_includes(command, self, sources);
  add_word(command, "-DMM_ALIGNMENT=%zu", self->rules->alignment);
  add_word(command, "-DMM_HEAP_LIMIT=%zu", self->rules->heap_limit);
  if (self->checker_type)
    add_word(command, "-DMM_CHECKHEAP_TYPE=%s",
             g_str_equal(self->checker_type, "bool") ? "_Bool" : self->checker_type);
  add_inputs(command, self, sources);
  g_autoptr(sandbox) box = new_sandbox(self, build, sources);
  if (box)
    allow_inputs(box, self);
  make(build, command, box, "mm.so");
}

const solution_build *compile_solution(solution *self, bool with_probes) {
  solution_build *build = &self->builds[self->bits == 32][with_probes];
  g_autofree char *probing =
      g_strjoin(" ", probe_flags, has_gcc(self) ? gcc_probe_flags : clang_probe_flags, NULL);
  if (!build->path && !build->failure)
    make_solution(self, build, with_probes ? probing : "-w");
  return build;
}

const char *compile_warnings(solution *self) {
  if (!self->warnings) {
    solution_build build = {0};
    make_solution(self, &build, has_gcc(self) ? gcc_warning_flags : clang_warning_flags);
    self->warnings = build.messages ? build.messages : g_strdup("");
    g_free(build.path);
    g_free(build.folder);
  }
  return self->warnings;
}

static GStrvBuilder *runner_command(const solution *self, const char *sources) {
  GStrvBuilder *command = new_command(self);
  add_words(command, "-std=gnu11 -O2 -D_GNU_SOURCE -rdynamic");
  add_word(command, "-I%s", sources);
  static const char *const files[] = {
      "trace/memlib",      "trace/replay",       "trace/timing",        "lab/runner/hooks",
      "lab/runner/main",   "lab/runner/library", "lab/runner/watchdog", "lab/runner/probe",
      "lab/runner/runner", "lab/runner/journal"};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    add_word(command, "%s/%s.c", sources, files[i]);
  add_word(command, "-ldl");
  return command;
}

static char *runner_entry(const solution *self, const char *sources) {
  g_autoptr(GStrvBuilder) command = runner_command(self, sources);
  g_auto(GStrv) words = g_strv_builder_end(command);
  g_autofree char *traces = g_build_filename(sources, "trace", NULL);
  g_autofree char *own = g_build_filename(sources, "lab", "runner", NULL);
  return cache_entry((const char *const *)words, (const char *[]){traces, own, NULL});
}

static void make_runner(const solution *self, solution_build *build) {
  g_autofree char *sources = prepare(build);
  if (!sources)
    return;
  /* Grading trusts no file that an earlier solution, which ran unconfined, could have written. */
  g_autofree char *entry = self->settings->is_grading ? NULL : runner_entry(self, sources);
  g_autofree char *copy = g_build_filename(build->folder, "runner", NULL);
  if (entry && cache_copy(entry, copy)) {
    build->path = g_steal_pointer(&copy);
    return;
  }
  g_autoptr(GStrvBuilder) command = runner_command(self, sources);
  /* It is confined as a solution is. A compiler that cannot work so then fails here, where that is
   * not taken for a student's fault. */
  g_autoptr(sandbox) box = new_sandbox(self, build, sources);
  make(build, command, box, "runner");
  if (entry && build->path)
    cache_copy(build->path, entry);
  if (build->failure == VERDICT_NO_RUNNER)
    give_up(build, VERDICT_NO_RUNNER,
            g_strdup_printf("%s; running mm.c needs gcc or clang, and a folder for temporary files",
                            build->messages));
  else if (build->failure && self->bits == 32)
    give_up(build, VERDICT_NO_RUNNER,
            g_strdup("the compiler cannot make 32-bit programs: on x86-64, install gcc-multilib "
                     "(Debian, Ubuntu) or glibc-devel.i686 (Fedora)"));
  else if (build->failure)
    give_up(build, VERDICT_NO_RUNNER,
            g_strconcat("snug's runner does not compile:\n", build->messages, NULL));
}

const solution_build *compile_runner(const solution *self) {
  static solution_build runners[2][2];
  static GMutex lock;
  solution_build *build = &runners[self->bits == 32][is_before_modern(self)];
  g_mutex_lock(&lock);
  if (!build->path && !build->failure)
    make_runner(self, build);
  g_mutex_unlock(&lock);
  return build;
}

static void *compile_runner_aside(void *self) {
  return (void *)compile_runner(self);
}

static void *compile_probes_aside(void *self) {
  return (void *)compile_solution(self, true);
}

void compile_all(solution *self) {
  GThread *runner = g_thread_new("runner", compile_runner_aside, self);
  GThread *probes = g_thread_new("probes", compile_probes_aside, self);
  compile_solution(self, false);
  g_thread_join(probes);
  g_thread_join(runner);
}
