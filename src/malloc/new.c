/* C++'s operators new and delete, under their mangled names, with no need of a
 * C++ runtime until one fails.
 *
 * The standard defines most of them by the plain and the aligned operator, which
 * a program may replace. So they call those by their exported names. */
#include "alloc.h"
#include "report.h"

#include <dlfcn.h>
#include <stdlib.h>

#define OPERATOR(result, name, symbol, ...)                                                        \
  EXPORT result name(__VA_ARGS__) __asm__(symbol);                                                 \
  result name(__VA_ARGS__)

#define UNUSED __attribute__((unused))

/* The runtime's own operator, which calls the new_handler and throws. A plug-in
 * that a C program loaded has a runtime that RTLD_NEXT does not reach. */
static SNUG_COLD void *runtime_operator(const char *symbol, const void *caller) {
  Dl_info own, object;
  void *found = dlsym(RTLD_NEXT, symbol);
  const char *files[] = {dladdr(caller, &object) ? object.dli_fname : NULL, "libstdc++.so.6",
                         "libc++.so.1"};
  dladdr(&no_cache, &own);
  for (size_t each = 0; !found && each < sizeof files / sizeof *files; each++) {
    void *handle = files[each] ? dlopen(files[each], RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
      continue;
    found = dlsym(handle, symbol);
    if (found && dladdr(found, &object) && object.dli_fbase == own.dli_fbase)
      found = NULL;
    dlclose(handle);
  }
  return found;
}

/* Each operator ignores the arguments that it does not have, so one type calls all. */
static SNUG_COLD void *forward(const char *symbol, const void *caller, size_t size,
                               size_t alignment) {
  void *(*operator)(size_t, size_t, const void *) = NULL;
  *(void **)&operator= runtime_operator(symbol, caller);
  if (operator)
    return operator(size, alignment, &operator);
  if (strstr(symbol, "nothrow"))
    return NULL;
  report("snug: out of memory in operator new, and no C++ runtime to throw bad_alloc");
  abort();
}

static SNUG_APART void *new_slowly(size_t size, const void *caller) {
  void *block = alloc_slowly(size);
  return block ? block : forward("_Znwm", caller, size, 0);
}

OPERATOR(void *, new_plain, "_Znwm", size_t size) {
  void *block = alloc_cached(size);
  return unlikely(!block) ? new_slowly(size, __builtin_return_address(0)) : block;
}

OPERATOR(void *, new_aligned, "_ZnwmSt11align_val_t", size_t size, size_t alignment) {
  void *block = alloc_aligned(size, alignment);
  return block ? block
               : forward("_ZnwmSt11align_val_t", __builtin_return_address(0), size, alignment);
}

OPERATOR(void *, new_array, "_Znam", size_t size) {
  return new_plain(size);
}

OPERATOR(void *, new_array_aligned, "_ZnamSt11align_val_t", size_t size, size_t alignment) {
  return new_aligned(size, alignment);
}

static void *own_plain(size_t) __attribute__((alias("_Znwm")));
static void *own_array(size_t) __attribute__((alias("_Znam")));
static void *own_aligned(size_t, size_t) __attribute__((alias("_ZnwmSt11align_val_t")));
static void *own_array_aligned(size_t, size_t) __attribute__((alias("_ZnamSt11align_val_t")));

/* Only the runtime can catch what a program's own operator throws. */
static SNUG_HOT void *new_nothrow(const char *symbol, const void *caller, size_t size,
                                  size_t alignment) {
  void *(*volatile plain[])(size_t) = {new_plain, new_array};
  void *(*volatile aligned[])(size_t, size_t) = {new_aligned, new_array_aligned};
  void *block = NULL;
  if (!alignment && plain[0] == own_plain && plain[1] == own_array)
    block = alloc_block(size);
  else if (alignment && aligned[0] == own_aligned && aligned[1] == own_array_aligned)
    block = alloc_aligned(size, alignment);
  return block ? block : forward(symbol, caller, size, alignment);
}

#define NOTHROW_NEW(name, symbol, alignment_value, ...)                                            \
  OPERATOR(void *, name, symbol, __VA_ARGS__, UNUSED const void *tag) {                            \
    return new_nothrow(symbol, __builtin_return_address(0), size, alignment_value);                \
  }

NOTHROW_NEW(new_quiet, "_ZnwmRKSt9nothrow_t", 0, size_t size)
NOTHROW_NEW(new_array_quiet, "_ZnamRKSt9nothrow_t", 0, size_t size)
NOTHROW_NEW(new_aligned_quiet, "_ZnwmSt11align_val_tRKSt9nothrow_t", alignment, size_t size,
            size_t alignment)
NOTHROW_NEW(new_array_aligned_quiet, "_ZnamSt11align_val_tRKSt9nothrow_t", alignment, size_t size,
            size_t alignment)

#define DELETE(name, symbol, action, ...)                                                          \
  OPERATOR(void, name, symbol, void *block, ##__VA_ARGS__) {                                       \
    action;                                                                                        \
  }

DELETE(delete_plain, "_ZdlPv", free_block(block))
DELETE(delete_sized, "_ZdlPvm", delete_plain(block), UNUSED size_t size)
DELETE(delete_quiet, "_ZdlPvRKSt9nothrow_t", delete_plain(block), UNUSED const void *tag)
DELETE(delete_array, "_ZdaPv", delete_plain(block))
DELETE(delete_array_sized, "_ZdaPvm", delete_array(block), UNUSED size_t size)
DELETE(delete_array_quiet, "_ZdaPvRKSt9nothrow_t", delete_array(block), UNUSED const void *tag)

DELETE(delete_aligned, "_ZdlPvSt11align_val_t", free_block(block), UNUSED size_t alignment)
DELETE(delete_aligned_sized, "_ZdlPvmSt11align_val_t", delete_aligned(block, alignment),
       UNUSED size_t size, size_t alignment)
DELETE(delete_aligned_quiet, "_ZdlPvSt11align_val_tRKSt9nothrow_t",
       delete_aligned(block, alignment), size_t alignment, UNUSED const void *tag)
DELETE(delete_array_aligned, "_ZdaPvSt11align_val_t", delete_aligned(block, alignment),
       size_t alignment)
DELETE(delete_array_aligned_sized, "_ZdaPvmSt11align_val_t", delete_array_aligned(block, alignment),
       UNUSED size_t size, size_t alignment)
DELETE(delete_array_aligned_quiet, "_ZdaPvSt11align_val_tRKSt9nothrow_t",
       delete_array_aligned(block, alignment), size_t alignment, UNUSED const void *tag)
