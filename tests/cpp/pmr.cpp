#include <snug/pmr.hpp>

#include <map>
#include <string>
#include <sys/mman.h>
#include <vector>

extern "C" {
#include "unit.h"
}

static char memory[64 * 1024];

static std::size_t used(const snug::heap_resource &resource) {
  return snug_heap_get_stats(resource.heap()).used;
}

template <class Action> static bool throws_bad_alloc(Action action) {
  try {
    action();
  } catch (const std::bad_alloc &) {
    return true;
  }
  return false;
}

TEST(nested_containers_live_in_the_buffer_and_give_it_all_back) {
  snug::heap_resource resource(memory, sizeof memory);
  {
    std::pmr::map<int, std::pmr::string> words(&resource);
    for (int i = 0; i < 100; i++)
      words[i].assign(100, 'x');
    assert_in_range(words[42].data() - memory, 0, sizeof memory);
    assert_true(used(resource) > 100 * 100);
  }
  assert_int_equal(used(resource), 0);
  assert_null(snug_heap_check(resource.heap()).invariant);
}

TEST(every_alignment_is_met_in_the_least_aligned_heap) {
  snug_heap_config config{};
  config.alignment = 8;
  snug::heap_resource resource(memory, sizeof memory, &config);
  for (std::size_t alignment = 1; alignment <= 1024; alignment *= 2)
    for (std::size_t size : {1u, 20u, 20u, 100u})
      assert_int_equal(reinterpret_cast<uintptr_t>(resource.allocate(size, alignment)) % alignment,
                       0);
}

TEST(a_full_heap_throws_and_keeps_what_it_holds) {
  snug::heap_resource resource(memory, sizeof memory);
  std::pmr::vector<int> numbers({1, 2, 3}, &resource);
  assert_true(throws_bad_alloc([&] { numbers.resize(sizeof memory); }));
  assert_int_equal(numbers.back(), 3);
}

TEST(a_buffer_too_small_for_a_heap_throws) {
  assert_true(throws_bad_alloc([] { snug::heap_resource(memory, 8); }));
}

TEST(a_heap_can_be_shared_with_c) {
  snug_heap *heap = snug_heap_init(memory, sizeof memory, nullptr);
  snug::heap_resource resource(heap);
  snug_heap_free(heap, resource.allocate(100));
  assert_int_equal(used(resource), 0);
  assert_true(resource.is_equal(resource));
  assert_false(resource.is_equal(*std::pmr::new_delete_resource()));
}

#ifdef HAS_OS_HEAP
TEST(an_owning_resource_grows_to_its_limit_and_unmaps_what_it_holds) {
  snug_heap_config config{};
  config.limit = 100 << 20;
  void *forgotten;
  {
    snug::owning_heap_resource resource(&config);
    std::pmr::vector<int> numbers(1 << 20, 7, &resource);
    forgotten = resource.allocate(50 << 20, 65536);
    assert_true(throws_bad_alloc([&] { numbers.resize(15 << 20); }));
    assert_int_equal(numbers.back(), 7);
    assert_int_equal(msync(forgotten, 1, MS_ASYNC), 0);
  }
  assert_int_equal(msync(forgotten, 1, MS_ASYNC), -1);
  config.limit = 1;
  assert_true(throws_bad_alloc([&] { snug::owning_heap_resource resource(&config); }));
}
#endif

int main() {
  const CMUnitTest tests[] = {
      cmocka_unit_test(nested_containers_live_in_the_buffer_and_give_it_all_back),
      cmocka_unit_test(every_alignment_is_met_in_the_least_aligned_heap),
      cmocka_unit_test(a_full_heap_throws_and_keeps_what_it_holds),
      cmocka_unit_test(a_buffer_too_small_for_a_heap_throws),
      cmocka_unit_test(a_heap_can_be_shared_with_c),
#ifdef HAS_OS_HEAP
      cmocka_unit_test(an_owning_resource_grows_to_its_limit_and_unmaps_what_it_holds),
#endif
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
