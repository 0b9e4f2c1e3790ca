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

/* Some courses' solutions read this variable of the driver. */
int verbose;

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

static bool is_set(void *handle, const char *name) {
  const int *flag = dlsym(handle, name);
  return flag && *flag;
}

library library_load(const char *path) {
  bool has_libc_names = runner_request.has_libc_names;
  void *handle = require(dlopen(path, RTLD_NOW | (has_libc_names ? RTLD_DEEPBIND : 0)));
  /* Places are in the object that holds the allocator, which an adapter may only link to. */
  Dl_info owner = {.dli_fname = path};
  if (has_libc_names)
    dladdr(dlsym(handle, "malloc"), &owner);
  if (strstr(owner.dli_fname, "/libc.so"))
    runner_fail(VERDICT_NOT_LOADED, "it does not export malloc");
  dl_iterate_phdr(find_segments, (void *)owner.dli_fname);
  library self = {
      .handle = handle,
      .init = require(dlsym(handle, "mm_init")),
      .malloc = require(dlsym(handle, "mm_malloc")),
      .free = require(dlsym(handle, "mm_free")),
      .needs_reloading = is_set(handle, "mm_needs_reloading"),
      .has_fixed_heap = is_set(handle, "mm_has_fixed_heap"),
  };
  self.realloc = dlsym(handle, "mm_realloc");
  self.calloc = dlsym(handle, "mm_calloc");
  self.checkheap = dlsym(handle, "mm_checkheap");
  self.team = dlsym(handle, "team");
  return self;
}

void library_reload(library *self, const char *path) {
  dlclose(self->handle);
  *self = library_load(path);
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
