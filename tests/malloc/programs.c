/* The library as a file, its settings, and real programs on it. */
#include "cli/shell.h"

#define HERE "\"$BUILD\"/tests/malloc/"
#define LIBRARY "\"$BUILD\"/libsnugmalloc.so"
#define ON_SNUG "LD_PRELOAD=" LIBRARY " "

TEST(exports_the_interface_and_nothing_else) {
  assert_shell("for library in '-D libsnugmalloc.so' '-g libsnugmalloc.a'; do (cd \"$BUILD\";"
               "nm -j --defined-only $library | grep -v '^_Z\\|:$\\|^$' | LC_ALL=C sort | xargs);"
               "done | uniq",
               0,
               "__libc_calloc __libc_free __libc_mallinfo __libc_malloc __libc_mallopt "
               "__libc_memalign __libc_pvalloc __libc_realloc __libc_valloc aligned_alloc calloc "
               "cfree free free_aligned_sized free_sized mallinfo mallinfo2 malloc malloc_info "
               "malloc_stats malloc_trim malloc_usable_size mallopt memalign posix_memalign "
               "pvalloc realloc reallocarray snug_malloc_get_stats snug_malloc_set_limit "
               "snug_malloc_start_profile valloc\n",
               "");
  assert_shell("nm -Dj --defined-only " LIBRARY " | grep -c '^_Z'", 0, "20\n", "");
}

TEST(needs_only_the_c_library_and_a_few_words_of_static_tls) {
  assert_shell("readelf -d " LIBRARY
               " | grep NEEDED | grep -v 'lib\\(c\\|dl\\|pthread\\)\\.so\\|ld-'",
               1, "", "");
  assert_shell("readelf -d " LIBRARY " | grep -q STATIC_TLS; nm -D " LIBRARY " | grep tls_get", 1,
               "", "");
  assert_shell("echo $(($(readelf -lW " LIBRARY " | awk '$1 == \"TLS\" { print $6 }') <= 64))", 0,
               "1\n", "");
}

TEST(the_first_call_may_come_from_anywhere) {
  assert_shell("for place in preinit constructor atexit pthread_atfork setenv dlopen; do "
               "SNUG_LIMIT=1M " HERE "first_call $place; echo $place; done",
               0, "*dlopen\n", "");
}

TEST(starts_under_tight_limits_and_other_layouts) {
  assert_shell("for limit in '-v 65536' '-v 1048576' '-d 65536' \"-s $(ulimit -Hs)\"; do "
               "(ulimit $limit; " ON_SNUG
               "perl -e '$_ = \"x\" x 1e7; print scalar(() = /x{1000}/g)');"
               "done",
               0, "10000100001000010000", "");
}

TEST(a_limit_is_a_size_as_people_write_it) {
  assert_shell("for size in 1048576 1048576B 1024k 1024KiB 1M 1m 1MB 1mib 1Mi 01M 1.0M 1.M "
               "0.0009765625G; do "
               "SNUG_LIMIT=$size " HERE "first_call constructor; done",
               0, "", "");
  assert_shell("SNUG_LIMIT=64M " ON_SNUG "python3 -c 'bytes(10**7); print(1); bytes(10**8)'", 1,
               "1\n", "*MemoryError\n");
  assert_shell("for size in '' 0 1G 1T; do SNUG_LIMIT=$size " ON_SNUG "python3 -c 'bytes(10**8)';"
               "done",
               0, "", "");
}

#define LIMIT_UNDER(share) "FAKE_ROOT=$PWD SNUG_LIMIT=" share " " HERE "limit;"

TEST(a_limit_may_have_a_fraction_or_be_a_share) {
  assert_shell(LIMIT_UNDER("1.5G") LIMIT_UNDER("512Mi"), 0, "1610612736\n536870912\n", "");
  assert_shell(
      "expr $(" LIMIT_UNDER("50%") ") / 512 = $(awk '/MemTotal/ { print $2 }' /proc/meminfo)", 0,
      "1\n", "");
  assert_shell("mkdir -p proc/self sys/fs/cgroup/a/b/c; echo 0::/a/b/c >proc/self/cgroup;"
               "(cd sys/fs/cgroup/a; echo 4000000 >memory.max; echo 8000000 >b/memory.max;"
               "echo max >b/c/memory.max);" LIMIT_UNDER(
                   "80%") "echo 0::/ >proc/self/cgroup; echo 2000000 "
                          ">sys/fs/cgroup/memory.max;" LIMIT_UNDER("12.5%"),
               0, "3200000\n250000\n", "");
  assert_shell("mkdir -p proc/self sys/fs/cgroup/memory;"
               "printf '5:cpu:/\\n4:memory:/docker/1f\\n0::/\\n' >proc/self/cgroup;"
               "echo 4000000 >sys/fs/cgroup/memory/memory.limit_in_bytes;" LIMIT_UNDER("80%"),
               0, "3200000\n", "");
}

TEST(a_library_may_wrap_the_c_library_and_allocate) {
  assert_shell(
      "for order in " LIBRARY ":" HERE "libwrappers.so " HERE "libwrappers.so:" LIBRARY
      "; do SNUG_STATS=1 LD_PRELOAD=$order sh -c 'seq 300000 | sort --parallel=2 | tail -1'"
      " 2>log; grep -q 'exit of sort' log; done",
      0, "99999\n99999\n", "");
}

TEST(a_misspelt_value_gets_one_line_and_is_ignored) {
  assert_shell("SNUG_LIMIT=1,5G " ON_SNUG "/bin/echo on", 0, "on\n",
               "snug: ignoring SNUG_LIMIT=1,5G: write a size such as 512M or 1.5G, or a share such "
               "as 80%\n");
  assert_shell("SNUG_STATS=yes SNUG_HUGE_PAGES=$'0\\n1' " ON_SNUG "/bin/true", 0, "",
               "snug: ignoring SNUG_STATS=yes: write 0 or 1\n"
               "snug: ignoring SNUG_HUGE_PAGES=0*: write 0 or 1\n");
  assert_shell(
      "for size in M -1 1X 1.2.3M 1MM '1 M' 99999999999999999999 99999999T $'1\\n\\n' %s%n "
      "$(printf %0999dx 1); do SNUG_LIMIT=$size " ON_SNUG "/bin/echo 2>&1 >/dev/null;"
      "done | cut -c-26 | uniq -c",
      0, "     11 snug: ignoring SNUG_LIMIT=\n", "");
}

TEST(a_summary_at_exit_only_if_asked_and_also_after_stderr_is_closed) {
  assert_shell("SNUG_STATS=0 " ON_SNUG "ls", 0, "", "");
  assert_shell("SNUG_STATS=1 " ON_SNUG "ls", 0, "",
               "snug: at the exit of ls, process *:\nsnug: * KiB live (peak *), * resident, *");
}

TEST(the_summary_never_goes_to_a_file_that_the_program_opened) {
  assert_shell("SNUG_STATS=1 " ON_SNUG "perl -MPOSIX -e 'open F, \">data\"; POSIX::close(2);"
               "dup2(fileno F, $_) for 10..900'; cat data",
               0, "", "");
}

/* A copy that is set-group-id to a group other than ours is run in secure mode too. */
TEST(a_privileged_program_ignores_the_settings) {
  assert_shell("cp " HERE "first_call .; cp /usr/bin/id .; export SNUG_LIMIT=1M;"
               "chgrp 1 first_call id 2>/dev/null && chmod g+s first_call id && "
               "[ $(./id -g) != $(id -g) ] || exit 0; ! SNUG_STATS=1 ./first_call constructor",
               0, "", "");
}

#define MISUSE_TABLE "\"$SOURCE\"/tests/malloc/misuse-table " HERE "misuse " LIBRARY
#define MANUAL "\"$SOURCE\"/docs/malloc.md"

TEST(misuse_ends_as_the_manual_says) {
  assert_shell(MISUSE_TABLE " | while read -r row; do grep -qF \"$row\" " MANUAL
                            " || echo \"$row\"; done",
               0, "", "");
}

/* The other columns hold for the versions that the manual names. */
TEST(the_peers_end_as_the_manual_says) {
  assert_shell("peer=$(readlink -f $(cc -print-file-name=libmimalloc.so));"
               "grep -qF \"| $(getconf GNU_LIBC_VERSION) | mimalloc ${peer##*.so.} |\" " MANUAL
               " && [ $(uname -m) = x86_64 ] || exit 0;" MISUSE_TABLE
               " '' $peer | grep -vxFf " MANUAL " || true",
               0, "", "");
}

#define SAME_OUTPUT(script)                                                                        \
  assert_shell("export SOURCE; cat >script <<'END'\n" script "\nEND\n"                             \
               "mkdir with without; (cd without; bash -e ../script >out);"                         \
               "(cd with; snug run -- bash -e ../script >out);"                                    \
               "test -s with/out; cmp with/out without/out",                                       \
               0, "", "")

TEST(real_programs_give_the_same_output) {
  SAME_OUTPUT("PYTHONMALLOC=malloc python3 -c '\n"
              "import concurrent.futures, json, zlib\n"
              "def work(n): return zlib.compress(json.dumps({i: [n] * (i % 40) "
              "for i in range(5000)}).encode())\n"
              "print(list(concurrent.futures.ThreadPoolExecutor(4).map(work, range(8))))'");
  SAME_OUTPUT("perl -e '$h{$_ * 7919 % 5003} .= $_ for 1..100000; print @h{sort keys %h}'");
  SAME_OUTPUT("sqlite3 db 'create table t as select value, printf(\"%.*c\", value % 300, \"x\") s "
              "from generate_series(1, 20000); create index i on t(s);"
              "select s, group_concat(value) from t group by s'");
  SAME_OUTPUT(
      "export GIT_CONFIG_GLOBAL=/dev/null; git init -q 2>/dev/null; cp -r \"$SOURCE\"/src .;"
      "git add src; git write-tree; git ls-files -s | cut -c8-47 | git pack-objects -q pack"
      " >/dev/null; git grep --threads=2 -n return");
  SAME_OUTPUT("cc -O2 -S -o - -I \"$SOURCE\"/src/../include \"$SOURCE\"/src/heap/fit/tree.c");
  SAME_OUTPUT("seq 300000 | rev | sort --parallel=2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exports_the_interface_and_nothing_else),
      cmocka_unit_test(needs_only_the_c_library_and_a_few_words_of_static_tls),
      cmocka_unit_test(the_first_call_may_come_from_anywhere),
      cmocka_unit_test(starts_under_tight_limits_and_other_layouts),
      cmocka_unit_test(a_limit_is_a_size_as_people_write_it),
      cmocka_unit_test(a_limit_may_have_a_fraction_or_be_a_share),
      cmocka_unit_test(a_library_may_wrap_the_c_library_and_allocate),
      cmocka_unit_test(a_misspelt_value_gets_one_line_and_is_ignored),
      cmocka_unit_test(a_summary_at_exit_only_if_asked_and_also_after_stderr_is_closed),
      cmocka_unit_test(the_summary_never_goes_to_a_file_that_the_program_opened),
      cmocka_unit_test(a_privileged_program_ignores_the_settings),
      cmocka_unit_test(misuse_ends_as_the_manual_says),
      cmocka_unit_test(the_peers_end_as_the_manual_says),
      cmocka_unit_test(real_programs_give_the_same_output),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
