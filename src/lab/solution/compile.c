#include "compile.h"

#include "child.h"
#include "io/paths.h"
#include "io/temporary.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

/* An honest solution compiles in a second; this ends one that includes a device or a pipe. */
enum { COMPILE_SECONDS = 30 };

static const char *const generation_flags[RULES_COUNT] = {
    [RULES_CLASSIC] = "-O2 -DMM_INIT_TYPE=int",
    [RULES_2012] = "-O2 -DMM_INIT_TYPE=int -DDRIVER -DNDEBUG",
    [RULES_MODERN] = "-O3 -DMM_INIT_TYPE=_Bool -DDRIVER",
};

/* Public solutions were written for older compilers, so these flags accept what those did. A
 * solution's own names win over libc's, as they do in an executable. */
static const char solution_flags[] =
    "-std=gnu11 -g -w -fcommon -fgnu89-inline -Wno-implicit-function-declaration -Wno-implicit-int "
    "-Wno-int-conversion -Wno-incompatible-pointer-types -Wno-return-type "
    "-fdiagnostics-color=never "
    "-shared -fPIC -fno-semantic-interposition -Wl,-Bsymbolic -Wl,--no-as-needed -lm";

static const char probe_flags[] =
    "-O0 -fno-builtin -fsanitize=kernel-address "
    "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=bzero,--wrap=mem_sbrk,"
    "--wrap=mem_memcpy,--wrap=mem_memset,--wrap=mem_read,--wrap=mem_write";

typedef struct compiler {
  const char *name;
  const char *probe_flags; /* for a call before each access, and no shadow memory */
} compiler;

static const compiler gcc = {"gcc", "--param=asan-instrumentation-with-call-threshold=0"};
static const compiler clang = {"clang", "-mllvm -asan-instrumentation-with-call-threshold=0 -mllvm "
                                        "-asan-stack=0 -mllvm -asan-globals=0 -mllvm -asan-opt=0"};

static bool is_installed(const compiler *candidate) {
  g_autofree char *path = g_find_program_in_path(candidate->name);
  return path != NULL;
}

/* The compiler that the generation's Makefile names, if it is installed. Modern solutions use
 * clang's extensions. */
static const compiler *compiler_for(const solution *self) {
  if (self->generation->generation == RULES_MODERN)
    return is_installed(&clang) ? &clang : &gcc;
  return is_installed(&gcc) || !is_installed(&clang) ? &gcc : &clang;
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
  g_strv_builder_add(command, compiler_for(self)->name);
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

static void make(solution_build *build, GStrvBuilder *command, const char *suffix) {
  static atomic_uint count;
  g_autoptr(GError) error = NULL;
  const char *folder = temporary_folder(&error);
  if (!folder) {
    give_up(build, VERDICT_NO_RUNNER, g_strdup(error->message));
    return;
  }
  build->path = g_strdup_printf("%s/%u%s", folder, ++count, suffix);
  g_strv_builder_add_many(command, "-o", build->path, NULL);
  g_auto(GStrv) arguments = g_strv_builder_end(command);
  char *output;
  int status = child_run((child_request){.arguments = (const char *const *)arguments,
                                         .seconds = COMPILE_SECONDS,
                                         .keeps_start = TRUE},
                         &output);
  if (status != 0)
    give_up(build, status < 0 ? VERDICT_NO_RUNNER : VERDICT_NOT_LOADED, output);
  else
    g_free(output);
  if (status > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    give_up(build, VERDICT_NOT_LOADED, g_strdup("the compiler did not finish"));
}

/* The folder of the runner's sources, or NULL. */
static char *find_sources(solution_build *build) {
  char *folder = paths_data("src");
  if (!folder)
    give_up(build, VERDICT_NO_RUNNER, g_strdup("snug cannot run a solution without those files"));
  return folder;
}

static void make_solution(const solution *self, solution_build *build, bool with_probes) {
  g_autofree char *sources = find_sources(build);
  if (!sources)
    return;
  g_autoptr(GStrvBuilder) command = new_command(self);
  add_words(command, generation_flags[self->generation->generation]);
  add_words(command, solution_flags);
  add_word(command, "-I%s/lab/include", sources);
  add_word(command, "-DMM_ALIGNMENT=%zu", self->generation->alignment);
  add_word(command, "-DMM_HEAP_LIMIT=%zu", self->generation->heap_limit);
  if (self->checker_type)
    add_word(command, "-DMM_CHECKHEAP_TYPE=%s",
             g_str_equal(self->checker_type, "bool") ? "_Bool" : self->checker_type);
  if (with_probes) {
    add_words(command, probe_flags);
    add_words(command, compiler_for(self)->probe_flags);
  }
  /* The name may end in anything, and must not pass for an option or a file of options. */
  add_word(command, "-xc");
  add_word(command, "%s%s", strchr("-@", self->path[0]) ? "./" : "", self->path);
  make(build, command, ".so");
}

const solution_build *compile_solution(solution *self, bool with_probes) {
  solution_build *build = &self->builds[self->bits == 32][with_probes];
  if (!build->path && !build->failure)
    make_solution(self, build, with_probes);
  return build;
}

static void make_runner(const solution *self, solution_build *build) {
  g_autofree char *sources = find_sources(build);
  if (!sources)
    return;
  g_autoptr(GStrvBuilder) command = new_command(self);
  add_words(command, "-std=gnu11 -O2 -D_GNU_SOURCE -rdynamic");
  add_word(command, "-I%s", sources);
  static const char *const files[] = {
      "trace/memlib",        "trace/replay",     "trace/timing",
      "lab/runner/hooks",    "lab/runner/main",  "lab/runner/library",
      "lab/runner/watchdog", "lab/runner/probe", "lab/runner/runner"};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    add_word(command, "%s/%s.c", sources, files[i]);
  add_word(command, "-ldl");
  make(build, command, "-runner");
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
