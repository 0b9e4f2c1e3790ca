/* C++'s operators, as the drop-in defines them. */
#include "scenario.h"

#include <cstdlib>
#include <new>
#include <snug/malloc.h>
#include <vector>

namespace {

constexpr std::align_val_t wide{256};
volatile size_t too_much = size_t{1} << 60;

size_t live_bytes() {
  snug_malloc_stats stats;
  snug_malloc_get_stats(&stats);
  return stats.live;
}

void *checked(void *block, size_t alignment) {
  CHECK(block && reinterpret_cast<uintptr_t>(block) % alignment == 0);
  return block;
}

template <typename Call> bool throws_bad_alloc(Call call) {
  try {
    call();
  } catch (const std::bad_alloc &) {
    return true;
  }
  return false;
}

int handler_calls;
void *reserve;

} // namespace

SCENARIO(every_form_allocates_and_frees) {
  size_t live = live_bytes();
  for (size_t size : {size_t{0}, size_t{24}, 5 * KIB, MIB}) {
    operator delete(checked(operator new(size), 16));
    operator delete(checked(operator new(size), 16), size);
    operator delete(checked(operator new(size, std::nothrow), 16), std::nothrow);
    operator delete[](checked(operator new[](size), 16));
    operator delete[](checked(operator new[](size), 16), size);
    operator delete[](checked(operator new[](size, std::nothrow), 16), std::nothrow);
    operator delete(checked(operator new(size, wide), 256), wide);
    operator delete(checked(operator new(size, wide), 256), size, wide);
    operator delete(checked(operator new(size, wide, std::nothrow), 256), wide, std::nothrow);
    operator delete[](checked(operator new[](size, wide), 256), wide);
    operator delete[](checked(operator new[](size, wide), 256), size, wide);
    operator delete[](checked(operator new[](size, wide, std::nothrow), 256), wide, std::nothrow);
  }
  operator delete(nullptr);
  CHECK(live_bytes() == live);
}

SCENARIO(failure_throws_bad_alloc) {
  CHECK(throws_bad_alloc([] { reserve = operator new(too_much); }));
  CHECK(throws_bad_alloc([] { reserve = operator new[](too_much); }));
  CHECK(throws_bad_alloc([] { reserve = operator new(too_much, wide); }));
  CHECK(throws_bad_alloc([] { reserve = operator new[](too_much, wide); }));
}

SCENARIO(nothrow_forms_call_the_handler_and_give_null) {
  std::set_new_handler([] {
    handler_calls++;
    throw std::bad_alloc();
  });
  CHECK(!operator new(too_much, std::nothrow));
  CHECK(!operator new[](too_much, std::nothrow));
  CHECK(!operator new(too_much, wide, std::nothrow));
  CHECK(!operator new[](too_much, wide, std::nothrow));
  CHECK(handler_calls == 4);
}

SCENARIO(a_handler_that_frees_memory_lets_the_request_succeed) {
  snug_malloc_set_limit(16 * MIB);
  reserve = operator new(10 * MIB);
  std::set_new_handler([] {
    if (++handler_calls == 2)
      operator delete(reserve);
  });
  operator delete(checked(operator new(10 * MIB), 16));
  CHECK(handler_calls == 2);
}

SCENARIO(a_program_survives_running_out_of_small_blocks) {
  snug_malloc_set_limit(8 * MIB);
  size_t live = live_bytes();
  CHECK(throws_bad_alloc([] {
    std::vector<std::vector<char>> rows;
    for (rows.reserve(100000);;)
      rows.emplace_back(200);
  }));
  CHECK_AT_MOST(live_bytes(), live + KIB);
}
