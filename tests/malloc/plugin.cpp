/* A plug-in in C++, for a host in C. */
#include <cstdlib>
#include <new>
#include <snug/malloc.h>

/* Whether a hundred blocks came from the drop-in. */
extern "C" bool plugin_allocates() {
  snug_malloc_stats before, after;
  void *blocks[100];
  snug_malloc_get_stats(&before);
  for (void *&block : blocks)
    block = operator new(64);
  snug_malloc_get_stats(&after);
  for (void *block : blocks)
    operator delete(block);
  return after.live - before.live >= 6400;
}

extern "C" bool plugin_catches_bad_alloc() {
  static int handler_calls;
  volatile size_t too_much = size_t{1} << 60;
  std::set_new_handler([] {
    handler_calls++;
    std::set_new_handler(nullptr);
  });
  try {
    operator delete[](operator new[](too_much));
  } catch (const std::bad_alloc &) {
    return handler_calls == 1 && !operator new(too_much, std::nothrow);
  }
  return false;
}
