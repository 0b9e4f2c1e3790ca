/* The region heap as a std::pmr::memory_resource, for C++17 and later.
 *
 *     static char memory[64 * 1024];
 *     snug::heap_resource resource(memory, sizeof memory);
 *     std::pmr::vector<int> numbers(&resource);
 *
 * Where these calls throw, a program compiled without exceptions aborts. */
#ifndef SNUG_PMR_HPP
#define SNUG_PMR_HPP

#if __has_include("snug.h") /* beside the two copied files */
#include "snug.h"
#else
#include <snug/heap.h>
#endif
#if __has_include(<snug/os.h>)
#include <snug/os.h>
#endif

#include <cstdint>
#include <cstdlib>
#include <memory_resource>
#include <new>

namespace snug {

/* Throws std::bad_alloc when the heap is full. It is for one thread at a time
 * unless the heap has lock hooks, and is equal only to itself. */
class heap_resource : public std::pmr::memory_resource {
public:
  /* Makes a heap as snug_heap_init does, and throws where that gives NULL. */
  heap_resource(void *buffer, std::size_t size, const snug_heap_config *config = nullptr)
      : heap_(or_throw(snug_heap_init(buffer, size, config))) {}

  /* Uses a heap that exists already, which C code may go on using too. */
  explicit heap_resource(snug_heap *heap) : heap_(or_throw(heap)) {}

  heap_resource(const heap_resource &) = delete;
  heap_resource &operator=(const heap_resource &) = delete;

  /* For the calls of <snug/heap.h>, such as snug_heap_get_stats. */
  snug_heap *heap() const noexcept {
    return heap_;
  }

private:
  /* Every heap has this alignment unless it asked for 4, so the faster call is tried first. */
  static constexpr std::size_t usual_alignment = 8;

  template <class T> static T *or_throw(T *pointer) {
    if (pointer)
      return pointer;
#ifdef __cpp_exceptions
    throw std::bad_alloc();
#else
    std::abort();
#endif
  }

  void *do_allocate(std::size_t bytes, std::size_t alignment) final {
    if (alignment <= usual_alignment) {
      void *pointer = or_throw(snug_heap_malloc(heap_, bytes));
      if (!(reinterpret_cast<std::uintptr_t>(pointer) & (alignment - 1)))
        return pointer;
      snug_heap_free(heap_, pointer);
    }
    return or_throw(snug_heap_aligned_alloc(heap_, alignment, bytes));
  }

  void do_deallocate(void *pointer, std::size_t, std::size_t) final {
    snug_heap_free(heap_, pointer);
  }

  bool do_is_equal(const std::pmr::memory_resource &other) const noexcept final {
    return this == &other;
  }

  snug_heap *heap_;
};

#ifdef SNUG_OS_H
/* A heap over the system's pages, which goes with the resource, whatever it still holds. */
class owning_heap_resource final : public heap_resource {
public:
  /* Makes a heap as snug_heap_create does, and throws where that gives NULL. */
  explicit owning_heap_resource(const snug_heap_config *config = nullptr)
      : heap_resource(snug_heap_create(config)) {}

  ~owning_heap_resource() override {
    snug_heap_destroy(heap());
  }
};
#endif

} // namespace snug

#endif
