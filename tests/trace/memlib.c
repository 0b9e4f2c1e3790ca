#include "unit.h"

#include "trace/memlib.h"

#include <errno.h>

TEST(grows_up_to_its_limit_and_never_shrinks) {
  assert_int_equal(memlib_open(100), 0);
  char *start = mem_sbrk(60);
  assert_ptr_equal(start, mem_heap_lo());
  assert_int_equal((uintptr_t)start % mem_pagesize(), 0);
  assert_ptr_equal(mem_sbrk(41), (void *)-1);
  assert_int_equal(errno, ENOMEM);
  assert_int_equal(memlib_refused(), 41);
  assert_ptr_equal(mem_sbrk(-1), (void *)-1);
  assert_ptr_equal(mem_sbrk(40), start + 60);
  assert_ptr_equal(mem_heap_hi(), start + 99);
  assert_int_equal(mem_heapsize(), 100);
}

TEST(starts_at_a_multiple_of_any_block_that_fits) {
  for (size_t size = 1 << 20; size <= 1 << 30; size *= 2) {
    assert_int_equal(memlib_open(size / 4 * 3), 0);
    assert_int_equal((uintptr_t)mem_heap_lo() % size, 0);
  }
  mem_deinit();
}

TEST(a_reset_empties_the_heap_and_keeps_its_bytes) {
  mem_init(false);
  char *start = mem_memset(mem_sbrk(8), 7, 8);
  mem_sbrk(-1);
  mem_reset_brk();
  assert_int_equal(mem_heapsize(), 0);
  assert_int_equal(memlib_refused(), 0);
  assert_ptr_equal(mem_sbrk(8), start);
  assert_int_equal(start[7], 7);
}

TEST(reads_and_writes_only_the_length_given) {
  unsigned char bytes[8] = {0}, copy[8];
  mem_write(bytes, 0x1122334455667788, 2);
  assert_int_equal(bytes[2], 0);
  assert_int_equal(mem_read(mem_memcpy(copy, bytes, sizeof copy), 2), 0x7788);
}

TEST(refuses_a_limit_that_cannot_be_mapped) {
  assert_int_equal(memlib_open(SIZE_MAX), -1);
  assert_int_equal(memlib_open(SIZE_MAX / 2), -1);
  assert_ptr_equal(mem_sbrk(1), (void *)-1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(grows_up_to_its_limit_and_never_shrinks),
      cmocka_unit_test(starts_at_a_multiple_of_any_block_that_fits),
      cmocka_unit_test(a_reset_empties_the_heap_and_keeps_its_bytes),
      cmocka_unit_test(reads_and_writes_only_the_length_given),
      cmocka_unit_test(refuses_a_limit_that_cannot_be_mapped),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
