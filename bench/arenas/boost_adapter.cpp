#include "boost_adapter.h"

#if __has_include(<boost/interprocess/mem_algo/rbtree_best_fit.hpp>)
#include <algorithm>
#include <boost/interprocess/mem_algo/rbtree_best_fit.hpp>
#include <cstring>
#include <new>

namespace {

namespace ipc = boost::interprocess;

struct same_lock {
  struct mutex_type {
    void lock() {
      shared_lock(nullptr);
    }
    void unlock() {
      shared_unlock(nullptr);
    }
  };
  using recursive_mutex_type = mutex_type;
};

using best_fit = ipc::rbtree_best_fit<same_lock>;

best_fit *as_heap(void *heap) {
  return static_cast<best_fit *>(heap);
}

} // namespace

void *boost_start(void *buffer, size_t size) {
  return size < best_fit::get_min_size(0) ? nullptr : new (buffer) best_fit(size, 0);
}

void *boost_malloc(void *heap, size_t size) {
  return as_heap(heap)->allocate(size);
}

void boost_free(void *heap, void *pointer) {
  as_heap(heap)->deallocate(pointer);
}

/* Boost has no realloc. This one resizes in place where it can, as Boost's containers do. */
void *boost_realloc(void *heap, void *pointer, size_t size) {
  if (!size) {
    boost_free(heap, pointer);
    return nullptr;
  }
  if (!pointer)
    return boost_malloc(heap, size);
  size_t before = as_heap(heap)->size(pointer), wanted = size;
  char *reused = static_cast<char *>(pointer);
  if (size <= before) {
    as_heap(heap)->allocation_command(ipc::shrink_in_place, before, wanted, reused);
    return pointer;
  }
  char *block = as_heap(heap)->allocation_command(
      ipc::expand_fwd | ipc::expand_bwd | ipc::allocate_new, size, wanted, reused);
  if (block && block != pointer)
    std::memmove(block, pointer, before);
  if (block && !reused)
    boost_free(heap, pointer);
  return block;
}
#endif
