#include "tlsf_adapter.h"

#include "trace/memlib.h"

#include <glib.h>

__attribute__((weak)) void *tlsf_malloc(void *tlsf, size_t size);
__attribute__((weak)) void tlsf_free(void *tlsf, void *pointer);
__attribute__((weak)) void *tlsf_realloc(void *tlsf, void *pointer, size_t size);
__attribute__((weak)) void *tlsf_memalign(void *tlsf, size_t alignment, size_t size);

/* TLSF cannot grow, so it gets the whole heap at once, up to a size that its index can hold. */
static void *start_tlsf(G_GNUC_UNUSED const void *settings) {
  size_t size = MIN(memlib_limit(), (size_t)1 << 31);
  return tlsf_create_with_pool(mem_sbrk((intptr_t)size), size);
}

static void run_tlsf(void *heap, const trace *source, void **blocks);

const allocator tlsf = {.start = start_tlsf,
                        .malloc = tlsf_malloc,
                        .free = tlsf_free,
                        .realloc = tlsf_realloc,
                        .aligned_alloc = tlsf_memalign,
                        .run = run_tlsf};

static void run_tlsf(void *heap, const trace *source, void **blocks) {
  allocator_run(&tlsf, heap, source, blocks);
}
