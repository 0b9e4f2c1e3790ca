/* scripts/install-packages, with only mock programs and a few text tools on its PATH. */
#include "cli/shell.h"

/* Of the packages a to d: a is installed, b is provided by another, and c was removed. */
#define MACHINE                                                                                    \
  "mkdir bin scripts packages; cp $SOURCE/scripts/install-packages scripts;"                       \
  "printf 'a\\nb\\n' >packages/one.txt; printf 'c\\nd\\nc\\n' >packages/two.txt;"                  \
  "ln -s $(type -P dirname echo env grep sed sort tr xargs) bin;"                                  \
  "mock() { printf '#!/bin/sh\\n%s\\n' \"$2\" >bin/$1; chmod +x bin/$1; };"                        \
  "mock dpkg-query 'echo installed a; echo installed dd x, b \\(= 1\\); echo config-files c';"
#define WITH_APT "mock apt-get 'echo apt-get $*';"
#define AS_USER(id) "mock id 'echo " #id "';"
#define INSTALL "PATH=$PWD/bin scripts/install-packages "

TEST(does_nothing_if_nothing_is_missing) {
  assert_shell(MACHINE WITH_APT AS_USER(0) INSTALL "one", 0, "", "");
}

TEST(installs_only_what_is_missing) {
  assert_shell(MACHINE WITH_APT AS_USER(0) INSTALL "one two", 0,
               "apt-get -q update\napt-get -qy install --no-install-recommends c d\n",
               "Installing the missing packages: c d\n");
}

TEST(a_user_goes_through_sudo_or_is_told_what_to_run) {
  assert_shell(MACHINE WITH_APT AS_USER(1000) "mock sudo 'echo sudo $*';" INSTALL "two", 0,
               "sudo apt-get -q update\nsudo env * install * c d\n", "*");
  assert_shell(MACHINE WITH_APT AS_USER(1000) INSTALL "two", 1, "", "*apt-get install c d\n");
}

TEST(names_the_packages_where_there_is_no_apt) {
  assert_shell(MACHINE INSTALL "one", 0, "", "*Debian packages: a b\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(does_nothing_if_nothing_is_missing),
      cmocka_unit_test(installs_only_what_is_missing),
      cmocka_unit_test(a_user_goes_through_sudo_or_is_told_what_to_run),
      cmocka_unit_test(names_the_packages_where_there_is_no_apt),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
