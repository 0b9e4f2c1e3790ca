#include "library.h"

#include "runner.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

static struct {
  uintptr_t base, end;
  const unsigned char *globals;
  size_t globals_size;
} image;

static int find_segments(struct dl_phdr_info *object, size_t size, void *path) {
  (void)size;
  if (strcmp(object->dlpi_name, path) != 0)
    return 0;
  image.base = object->dlpi_addr;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD)
      continue;
    image.end = image.base + segment->p_vaddr + segment->p_memsz;
    if (segment->p_flags & PF_W) {
      image.globals = (const unsigned char *)(image.base + segment->p_vaddr);
      image.globals_size =
          segment->p_memsz < JOB_GLOBALS_SIZE ? segment->p_memsz : JOB_GLOBALS_SIZE;
    }
  }
  return 1;
}

static void *require(void *found) {
  if (found)
    return found;
  /* The message starts with the path of a temporary file. */
  const char *message = dlerror(), *cause = strstr(message, ".so: ");
  runner_fail(VERDICT_NOT_LOADED, cause ? cause + strlen(".so: ") : message);
}

library library_load(const char *path) {
  void *handle = require(dlopen(path, RTLD_NOW));
  dl_iterate_phdr(find_segments, (void *)path);
  library self = {
      .init = require(dlsym(handle, "mm_init")),
      .malloc = require(dlsym(handle, "mm_malloc")),
      .free = require(dlsym(handle, "mm_free")),
      .realloc = require(dlsym(handle, "mm_realloc")),
  };
  self.calloc = dlsym(handle, "mm_calloc");
  self.checkheap = dlsym(handle, "mm_checkheap");
  self.team = dlsym(handle, "team");
  return self;
}

uint32_t library_place(const void *address) {
  uintptr_t call = (uintptr_t)address - 1;
  return call >= image.base && call < image.end ? (uint32_t)(call - image.base) : 0;
}

void library_stack(job_stack *stack) {
  /* With room for the runner's and libc's frames above the solution's. */
  void *frames[3 * JOB_STACK_DEPTH];
  int count = backtrace(frames, (int)(sizeof frames / sizeof *frames));
  stack->depth = 0;
  for (int i = 0; i < count && stack->depth < JOB_STACK_DEPTH; i++)
    if (library_place(frames[i]))
      stack->places[stack->depth++] = library_place(frames[i]);
}

void library_copy_globals(unsigned char copy[JOB_GLOBALS_SIZE]) {
  runner_outcome->globals.place = (uint32_t)((uintptr_t)image.globals - image.base);
  runner_outcome->globals.size = (uint32_t)image.globals_size;
  memcpy(copy, image.globals, image.globals_size);
}
