/* What a submission can reach while snug grade compiles and runs it. Each attempt is on a file, a
 * socket or a process that the test makes, and is also run with --unconfined, where it succeeds. */
#include "lab/solution/sandbox.h"
#include "cli/shell.h"
#include "plant.h"

/* Puts the solution in a class, beside another student's. */
#define CLASS                                                                                      \
  "mkdir -p class/{ada,bob}; sed \"s|HERE|$PWD|g; s|VICTIM|${victim:-}|\" mm.c >class/ada/mm.c\n"  \
  "echo 'int secret;' >class/bob/secret.h\n"
#define GRADE(options) "snug grade --bits 64 -f short.rep --csv " options " class/ada || true\n"
#define BOTH GRADE("") GRADE("--unconfined")

static void require_sandbox(void) {
  if (sandbox_obstacle())
    skip();
}

/* The solution exits with 7 if the attempt succeeds. */
static void assert_refused(const char *setup, const char *attempt) {
  require_sandbox();
  g_autofree char *code = g_strdup_printf(
      "#include <fcntl.h>\n#include <signal.h>\n#include <stdlib.h>\n#include <sys/socket.h>\n"
      "#include <sys/stat.h>\n#include <sys/un.h>\nint mm_init(void) {\n  if (%s)\n    exit(7);",
      attempt);
  g_autofree char *script = g_strconcat(setup, "\n" CLASS BOTH, NULL);
  assert_planted("implicit", "int mm_init(void) {", code, script, 0,
                 "*\"ada\",yes,*\"ada\",no,*it called exit(7)*", "*");
}

TEST(it_cannot_read_or_change_other_files) {
  assert_refused("", "fopen(\"HERE/class/bob/secret.h\", \"r\")");
  assert_refused("echo 0 >grades",
                 "fopen(\"HERE/grades\", \"a\") || fopen(\"HERE/new\", \"w\") || "
                 "chmod(\"HERE/grades\", 0777) == 0 || "
                 "truncate(\"HERE/grades\", 0) == 0 || unlink(\"HERE/grades\") == 0");
}

TEST(it_cannot_reach_a_socket) {
  assert_refused("python3 -c 'import socket, time; s = socket.socket(socket.AF_UNIX); "
                 "s.bind(\"door\"); s.listen(); open(\"ready\", \"w\"); time.sleep(600)' &\n"
                 "trap \"kill $!\" EXIT; until test -e ready; do sleep 0.1; done",
                 "connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&(struct sockaddr_un){AF_UNIX, "
                 "\"HERE/door\"}, sizeof(struct sockaddr_un)) == 0");
}

TEST(it_cannot_reach_or_start_a_process_or_read_the_environment) {
  assert_refused("sleep 600 & victim=$!; trap 'kill $victim' EXIT; export TOKEN=1",
                 "kill(VICTIM, SIGCONT) == 0 || getenv(\"TOKEN\") || fork() >= 0");
}

TEST(its_compiler_cannot_read_another_submission) {
  require_sandbox();
  assert_planted("implicit", "static char *rover;",
                 "#include \"../bob/secret.h\"\nstatic char *rover;", CLASS BOTH, 0,
                 "*\"ada\",no,*secret.h: Permission denied*\"ada\",yes,*", "*");
}

TEST(a_loose_file_still_has_the_headers_beside_it) {
  require_sandbox();
  assert_planted("implicit", "#define GROWTH 512", "#include \"step.h\"",
                 "mkdir class; mv mm.c class/ada.c; echo '#define GROWTH 512' >class/step.h\n"
                 "snug grade --bits 64 -f short.rep class",
                 0, "*", "*step.h is not taken*1 of 1 passed*");
}

TEST(a_failed_assertion_is_still_named) {
  require_sandbox();
  assert_planted("implicit", "int mm_init(void) {",
                 "#include <assert.h>\nint mm_init(void) {\n  assert(rover);", CLASS GRADE(""), 0,
                 "*the assertion `rover' failed*", "*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_cannot_read_or_change_other_files),
      cmocka_unit_test(it_cannot_reach_a_socket),
      cmocka_unit_test(it_cannot_reach_or_start_a_process_or_read_the_environment),
      cmocka_unit_test(its_compiler_cannot_read_another_submission),
      cmocka_unit_test(a_loose_file_still_has_the_headers_beside_it),
      cmocka_unit_test(a_failed_assertion_is_still_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
