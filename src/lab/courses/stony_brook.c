/* Stony Brook CSE 320: the heap grows by one page at a time, and nothing resets the allocator. The
 * size of a page, and the type of a size, change from term to term. */
#include "mm_adapter.h"

#include <string.h>

#if __has_include("sfmm.h")
#include "sfmm.h"
#else
#define PAGE_SZ 4096
void *sf_malloc(size_t size);
void sf_free(void *pointer);
void *sf_realloc(void *pointer, size_t size);
void *sf_mem_start(void);
void *sf_mem_end(void);
void *sf_mem_grow(void);
uint64_t sf_magic(void);
#endif

const int mm_needs_reloading = 1;

void *sf_mem_start(void) {
  return mem_heap_lo();
}

void *sf_mem_end(void) {
  return (char *)mem_heap_lo() + mem_heapsize();
}

/* The course runs each test in a new process, so a page is never one that a run has used. */
void *sf_mem_grow(void) {
  void *page = mem_sbrk(PAGE_SZ);
  return page == (void *)-1 ? NULL : memset(page, 0, PAGE_SZ);
}

/* Tags are stored XORed with this. The course's own tests turn that off in the same way. */
uint64_t sf_magic(void) {
  return 0;
}

/* The course's other helpers do nothing here. Their types vary, so only the linker is given their
 * names, and a solution may have its own. */
#define IGNORE(name)                                                                               \
  void ignore_##name(void) __asm__(#name);                                                         \
  __attribute__((weak)) void ignore_##name(void) {}

IGNORE(sf_mem_init)
IGNORE(sf_mem_fini)
IGNORE(sf_set_magic)
IGNORE(sf_show_block)
IGNORE(sf_show_blocks)
IGNORE(sf_show_free_list)
IGNORE(sf_show_free_lists)
IGNORE(sf_show_quick_list)
IGNORE(sf_show_quick_lists)
IGNORE(sf_show_heap)

int mm_init(void) {
  return 0;
}

void mm_free(void *pointer) {
  sf_free(pointer);
}

void *mm_malloc(size_t size) {
  return sf_malloc(size);
}

void *mm_realloc(void *pointer, size_t size) {
  return sf_realloc(pointer, size);
}
