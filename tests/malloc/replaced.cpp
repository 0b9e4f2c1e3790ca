/* A program that replaces only the plain and the aligned operators. The standard defines all the
 * others by those, and the blocks here are not malloc's, so a form that skips them aborts. */
#include "scenario.h"

#include <new>

namespace {

alignas(256) char only_block[256];
int created, deleted;
constexpr std::align_val_t wide{256};

} // namespace

__attribute__((noinline)) void *operator new(size_t size) {
  if (size > sizeof only_block)
    throw std::bad_alloc();
  created++;
  return only_block;
}

__attribute__((noinline)) void operator delete(void *block) noexcept {
  deleted += block == only_block;
}

void *operator new(size_t size, std::align_val_t) {
  return operator new(size);
}

void operator delete(void *block, std::align_val_t) noexcept {
  operator delete(block);
}

SCENARIO(the_other_forms_use_the_programs_own) {
  operator delete(operator new(8, std::nothrow), 8);
  operator delete(operator new(8), std::nothrow);
  operator delete[](operator new[](8));
  operator delete[](operator new[](8, std::nothrow), 8);
  operator delete[](operator new[](8), std::nothrow);
  operator delete(operator new(8, wide, std::nothrow), 8, wide);
  operator delete(operator new(8, wide), wide, std::nothrow);
  operator delete[](operator new[](8, wide), wide);
  operator delete[](operator new[](8, wide, std::nothrow), 8, wide);
  operator delete[](operator new[](8, wide), wide, std::nothrow);
  CHECK(created == 10 && deleted == 10);
}

SCENARIO(nothrow_forms_catch_what_the_programs_own_throws) {
  CHECK(!operator new(KIB, std::nothrow) && !operator new[](KIB, wide, std::nothrow));
}
