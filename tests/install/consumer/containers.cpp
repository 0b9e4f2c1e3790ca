// Uses every public header from C++: one vector is in a region heap, the other in the drop-in.
#include <snug/malloc.h>
#include <snug/pmr.hpp>

#include <cstdio>
#include <vector>

int main() try {
  static char memory[64 * 1024];
  snug::heap_resource resource(memory, sizeof memory);
  std::pmr::vector<char> near(50'000, &resource);
  std::vector<char> far(50'000'000, near[0]);
  snug_malloc_stats stats;
  snug_malloc_get_stats(&stats);
  std::printf("%zu kB in the region, %zu MB in the drop-in\n",
              snug_heap_get_stats(resource.heap()).used / 1000, stats.live / 1'000'000);
  return far[0];
} catch (const std::bad_alloc &) {
  return 1;
}
