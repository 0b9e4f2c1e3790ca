/* snug compare, as a user runs it. */
#include "cli/shell.h"

#define RACE "snug compare --only glibc --runs 2 "
#define PLANTED "$BUILD/tests/profile/compare/libplanted.so "
#define WITH_PLANTED RACE "--with " PLANTED

/* Prints a Python expression over `race`, and `a` for its allocators. */
#define QUERY(expression)                                                                          \
  " | python3 -c 'import json, sys; race = json.load(sys.stdin); a = race[\"allocators\"]; "       \
  "print(" expression ")'"

TEST(races_glibc_and_snug_by_default) {
  assert_shell("snug compare --runs 2 -- true", 0,
               "allocator   wall time      ratio    CPU time      ratio    peak RSS      ratio\n"
               "glibc  * ms ±*%  1.00 * ms ±*%  1.00 * MiB ±*%  1.00\n"
               "snug   * ms ±*% ~* MiB ±*% ~*\n\nMedians of 2 runs, *\n"
               "Fastest: *, within the noise of *.\nLeanest: *.\n",
               "*");
}

TEST(each_allocator_is_mapped_into_its_own_runs_only) {
  assert_shell("snug compare --only snug --runs 3 --warmup 2 --with " PLANTED "-- sh -c "
               "'(grep -oE \"libsnugmalloc|libplanted\" /proc/$$/maps || echo none) | uniq >>log' "
               ">/dev/null; sort log | uniq -c",
               0, "      5 libplanted\n      5 libsnugmalloc\n      5 none\n", "*");
}

TEST(the_order_changes_between_rounds) {
  assert_shell(WITH_PLANTED "--runs 60 -- sh -c 'echo \"x$LD_PRELOAD\" >>log' >/dev/null;"
                            "paste - - <log | sort -u | wc -l",
               0, "2\n", "*");
}

TEST(sees_an_allocator_that_wastes_memory) {
  assert_shell("PLANTED=bloat " WITH_PLANTED "--runs 4 --json -- true" QUERY(
                   "[(round(x[\"peak_rss_bytes\"][\"median\"] / 2**25), "
                   "x[\"peak_rss_bytes\"][\"within_noise\"]) for x in a]"),
               0, "[(0, True), (2, False)]\n", "*");
  assert_shell("PLANTED=bloat " WITH_PLANTED "--runs 4 -- true", 0, "*\nLeanest: glibc.\n", "*");
}

TEST(its_own_memory_is_not_counted_as_the_commands) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* the child is a copy of the sanitizer's memory too */
#endif
  assert_shell(RACE "--json -- true" QUERY("a[0][\"peak_rss_bytes\"][\"median\"] < 3 << 20"), 0,
               "True\n", "*");
}

TEST(blames_an_allocator_that_changes_the_output_or_crashes) {
  assert_shell("PLANTED=output " WITH_PLANTED "-- echo hello", 1,
               "*\nplanted *  output differs\n*Fastest: glibc.\n*",
               "*under planted the command prints something else*LD_PRELOAD=*libplanted.so'\n*");
  assert_shell("PLANTED=crash " WITH_PLANTED "--json -- echo hello", 1,
               "*\"exit_status\": 137,*\"fault\": \"exit status differs\"*",
               "*under planted the command dies of a signal (Killed)*");
}

TEST(says_why_a_server_cannot_be_raced_as_it_is) {
  assert_shell(RACE "-- sh -c 'test -e once || { touch once; kill -ALRM $PPID; }'", 0, "*",
               "snug compare: still on the first run. The command must end by itself*");
  assert_shell(RACE "-- sh -c 'sleep 60 >/dev/null &'", 0, "*", "*did not wait for all that it*");
  assert_shell(RACE
               "-- sh -c 'sleep 60 & kill $!; wait' >table 2>notes; ! grep 'did not wait' notes",
               0, "", "");
}

TEST(blames_none_for_what_happens_under_glibc_too) {
  assert_shell(WITH_PLANTED "-- sh -c 'echo $$'", 0, "*", "*the output varies even under glibc*");
  assert_shell(WITH_PLANTED "-- sh -c 'echo >>n; exit $(wc -l <n)'", 0, "*",
               "*the exit status varies even under glibc*");
  assert_shell(WITH_PLANTED "-- sh -c 'echo oops >&2; exit 3'", 0, "*",
               "oops\nsnug compare: the command exits with status 3 even under glibc\n*");
}

TEST(every_run_reads_a_redirected_file_from_where_it_stood) {
  assert_shell("seq 2 >in; (read -r; " RACE "-- tee -a log >/dev/null) <in; cat log", 0,
               "2\n2\n2\n", "*");
}

TEST(says_that_a_pipe_is_not_replayed) {
  assert_shell("mkfifo in; " RACE "-- tee -a log <>in >/dev/null; cat log", 0, "",
               "*the command gets no input, since a pipe cannot be replayed*");
}

TEST(refuses_a_library_that_does_not_serve_malloc) {
  assert_shell("echo 'int x;' | cc -shared -xc - -o libidle.so;" RACE "--with libidle.so -- true",
               2, "", "*libidle.so does not serve malloc when preloaded*");
  assert_shell("touch empty.so;" RACE "--with empty.so -- true", 2, "", "*does not serve malloc*");
  assert_shell(RACE "--with none.so -- true", 2, "", "*none.so: no such file\n");
}

TEST(refuses_a_program_whose_malloc_cannot_be_replaced) {
  assert_shell("echo 'int main() {}' | cc -static -xc - -o app;" RACE "-- ./app", 2, "",
               "*app is statically linked*");
  assert_shell(
      "echo 'int main() {}' | cc -xc - $SOURCE/tests/profile/compare/planted.c -o app;" RACE
      "-- ./app",
      2, "", "*app has a malloc of its own built in*");
}

TEST(replaces_an_allocator_that_the_program_links) {
  assert_shell("echo 'int main() {}' | cc -Wl,--no-as-needed " PLANTED "-xc - -o app;" RACE
               "--json -- ./app",
               0, "*\"library\": \"*/libc.so.6\"*", "*normally gets its malloc from *planted.so*");
}

TEST(a_program_that_holds_the_address_of_malloc_is_still_served) {
  assert_shell("echo 'void *malloc(), *p; int main() { p = malloc; }' | "
               "cc -w -fno-pie -no-pie -xc - -o app;" WITH_PLANTED "-- ./app",
               0, "*\nplanted *", "*");
}

/* Builds `app`, which logs its argument and whose malloc it has. */
#define MAKE_LOGGER(compiler)                                                                      \
  compiler " -w -D_GNU_SOURCE $SOURCE/tests/profile/compare/logger.c -o app;"

TEST(a_musl_program_races_and_runs_only_as_it_was_asked_to) {
  assert_shell(
      MAKE_LOGGER("musl-gcc") "snug compare --only snug --runs 2 -- ./app x; sort log | uniq -c", 0,
      "allocator *\nmusl  *\nsnug  *as ratios to musl;*\n      3 x libc\n      3 x snug\n", "*");
  assert_shell(
      MAKE_LOGGER(
          "musl-gcc") "echo \"#!$PWD/app\" >script; chmod +x script;"
                      "snug compare --only musl --runs 2 -- ./script >/dev/null; uniq -c log",
      0, "      3 ./script libc\n", "*");
}

#define OWN_MALLOC "echo 'void *malloc(unsigned long size) { return 0; }' >own.c;"

TEST(what_serves_malloc_is_verified_under_musl_too) {
  assert_shell(MAKE_LOGGER("musl-gcc") "echo 'int x;' | musl-gcc -shared -xc - -o libidle.so;"
                                       "snug compare --only musl --with libidle.so -- ./app || ls",
               0, "app\nlibidle.so\n", "*libidle.so does not serve malloc*");
  assert_shell(OWN_MALLOC MAKE_LOGGER("musl-gcc own.c") "snug compare -- ./app || ls", 0,
               "app\nown.c\n", "*app has a malloc of its own built in*");
  assert_shell(OWN_MALLOC "musl-gcc -shared -fPIC own.c -o own.so;" MAKE_LOGGER(
                   "musl-gcc -Wl,--no-as-needed $PWD/own.so") "snug compare --only musl --runs 2 "
                                                              "--json -- ./app",
               0, "*\"library\": \"*/ld-musl-*", "*normally gets its malloc from *own.so*");
}

TEST(an_unknown_loader_is_refused_and_not_run) {
  assert_shell(MAKE_LOGGER("cc -static") "mv app ld-linux-x86-64.so.2;" MAKE_LOGGER(
                   "cc -Wl,--dynamic-linker=$PWD/ld-linux-x86-64.so.2") RACE
               "-- ./app || test ! -e log",
               0, "", "*linked with neither glibc nor musl\n");
}

TEST(a_script_without_an_interpreter_races_under_the_shell) {
  assert_shell("echo 'echo $1 >>log' >app; chmod +x app;" RACE "-- ./app x >/dev/null; cat log", 0,
               "x\nx\nx\n", "*");
}

TEST(exports_to_a_file_and_keeps_names_as_text) {
  assert_shell("mkdir 'a b'; cp " PLANTED "'a b/lib<x|y>.so';" RACE
               "--with 'a b/lib<x|y>.so' --markdown -o race.md -- true; cat race.md",
               0, "allocator *\n<x|y> *\n| allocator | wall time | ratio |*\n| \\<x\\|y\\> | *",
               "*");
  assert_shell("touch race.md;" RACE "-o race.md -- touch ran || ls", 0, "race.md\n", "*exists*");
}

TEST(bad_usage_runs_nothing) {
  assert_shell("snug compare", 2, "", "*expected -- CMD*");
  assert_shell("snug compare --runs 0 -- true", 2, "", "*--runs takes 2 to 1000\n*");
  assert_shell("snug compare --warmup -1 -- true", 2, "", "*--warmup takes 0 to 1000\n*");
  assert_shell("snug compare --json --markdown -- true", 2, "", "*choose one of*");
  assert_shell("snug compare --only hoard -- true", 2, "", "*'hoard' is not an installed*");
  assert_shell("snug compare -- no-such-program", 2, "", "*command not found\n");
}

/* The reader of `held` ends only once every process that the command started is gone. */
#define LEAVE_A_CHILD "mkfifo held; (timeout 30 cat held; echo $? >closed) & "

TEST(ctrl_c_leaves_no_process_and_no_file) {
  assert_shell(LEAVE_A_CHILD RACE "-o race.txt -- sh -c "
                                  "'exec 3>held; sleep 60 & kill -INT $PPID; wait' || echo $?;"
                                  "wait; cat closed; ls -A",
               0, "130\n0\nclosed\nheld\n", "*interrupted*");
}

TEST(a_run_leaves_no_process) {
  assert_shell(LEAVE_A_CHILD "exec 4>held;" RACE "-- sh -c 'sleep 60 >held &' >/dev/null;"
                             "exec 4>&-; wait; cat closed",
               0, "0\n", "*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(races_glibc_and_snug_by_default),
      cmocka_unit_test(each_allocator_is_mapped_into_its_own_runs_only),
      cmocka_unit_test(the_order_changes_between_rounds),
      cmocka_unit_test(sees_an_allocator_that_wastes_memory),
      cmocka_unit_test(its_own_memory_is_not_counted_as_the_commands),
      cmocka_unit_test(blames_an_allocator_that_changes_the_output_or_crashes),
      cmocka_unit_test(says_why_a_server_cannot_be_raced_as_it_is),
      cmocka_unit_test(blames_none_for_what_happens_under_glibc_too),
      cmocka_unit_test(every_run_reads_a_redirected_file_from_where_it_stood),
      cmocka_unit_test(says_that_a_pipe_is_not_replayed),
      cmocka_unit_test(refuses_a_library_that_does_not_serve_malloc),
      cmocka_unit_test(refuses_a_program_whose_malloc_cannot_be_replaced),
      cmocka_unit_test(replaces_an_allocator_that_the_program_links),
      cmocka_unit_test(a_program_that_holds_the_address_of_malloc_is_still_served),
      cmocka_unit_test(a_musl_program_races_and_runs_only_as_it_was_asked_to),
      cmocka_unit_test(what_serves_malloc_is_verified_under_musl_too),
      cmocka_unit_test(an_unknown_loader_is_refused_and_not_run),
      cmocka_unit_test(a_script_without_an_interpreter_races_under_the_shell),
      cmocka_unit_test(exports_to_a_file_and_keeps_names_as_text),
      cmocka_unit_test(bad_usage_runs_nothing),
      cmocka_unit_test(ctrl_c_leaves_no_process_and_no_file),
      cmocka_unit_test(a_run_leaves_no_process),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
