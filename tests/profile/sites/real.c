/* Leaks in Debian's stripped programs, which have only their exported symbols. */
#include "prelude.h"

/* Whether the largest site at the end holds 60 MB, and its innermost frame that has a symbol. */
#define NAMED                                                                                      \
  "first p.json live 60e6 | cut -d' ' -f2\n"                                                       \
  "ask p.json \"*next((f['object'], f['function']) for f in j['live']['sites'][0]['stack']"        \
  " if f['function'][:2] != '0x')\""

TEST(a_leak_in_python_is_named) {
  assert_script("snug profile -o p.json -- /usr/bin/python3 -c '\n"
                "import os\n"
                "kept, size = [], 968\n"
                "for _ in range(60000):\n"
                "    for _ in range(40): b\"x\" * size\n"
                "    kept.append(bytearray(1000))\n"
                "os._exit(0)' >/dev/null\n" NAMED,
                "True\npython3* PyByteArray_Resize\n", "*");
}

TEST(a_leak_in_redis_is_named) {
  assert_script(
      "snug profile -o p.json -- redis-server --port 0 --unixsocket socket --save '' >log &\n"
      "until redis-cli -s socket ping >/dev/null 2>&1; do sleep 0.1; done\n"
      "redis-cli -s socket eval \"local value = string.rep('x', 10000) for i = 1, 6000 do\n"
      "  for j = 1, 40 do redis.call('set', 'brief', value) end\n"
      "  redis.call('setrange', 'kept' .. i, 9999, 'x') end\" 0 >/dev/null\n"
      "redis-cli -s socket shutdown nosave; wait\n" NAMED,
      "True\nredis-* setrangeCommand\n", "*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_leak_in_python_is_named),
      cmocka_unit_test(a_leak_in_redis_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
