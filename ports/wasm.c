/* Replaces the allocator of wasi-libc or of Emscripten. The heap grows with
 * the module's memory. */
#include "libc.h"

#include <stdint.h>
#include <unistd.h>

#ifdef __wasm_atomics__
#error "This port takes no lock, so it is not for a module with threads"
#endif

enum { PAGE = 65536 };

/* wasi-libc's sbrk takes only whole pages, so this hands out the last of them in parts. */
static void *grow(void *context, size_t bytes) {
  static char *next, *end;
  (void)context;
  while (bytes > (size_t)(end - next)) {
    size_t more = (bytes - (size_t)(end - next) + PAGE - 1) / PAGE * PAGE;
    char *pages = (intptr_t)more > 0 ? sbrk((intptr_t)more) : (void *)-1;
    if (pages == (void *)-1)
      return NULL;
    next = pages == end ? next : pages;
    end = pages + more;
  }
  next += bytes;
  return next - bytes;
}

snug_heap *snug_libc_heap(void) {
  static const snug_heap_config config = {.grow = grow, PORT_HOOKS};
  static snug_heap *heap;
  if (!heap && !(heap = snug_heap_init(NULL, 0, &config)))
    __builtin_trap();
  return heap;
}

/* The names by which the libraries' own functions allocate. */
#define ALIAS(name, function) __typeof__(function)(name) __attribute__((alias(#function)))

ALIAS(__libc_malloc, malloc);
ALIAS(__libc_calloc, calloc);
ALIAS(__libc_free, free);

#ifdef __EMSCRIPTEN__
#include "mallinfo.h"

ALIAS(__libc_realloc, realloc);
ALIAS(emscripten_builtin_malloc, malloc);
ALIAS(emscripten_builtin_calloc, calloc);
ALIAS(emscripten_builtin_realloc, realloc);
ALIAS(emscripten_builtin_memalign, memalign);
ALIAS(emscripten_builtin_free, free);

struct mallinfo mallinfo(void) {
  return port_mallinfo();
}

void malloc_stats(void) {
  port_malloc_stats(fprintf);
}
#endif
