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

/* `symbol` as the loaded `file` and what it needs define it, unless that is here. */
static void *defined_for(const char *file, const char *symbol) {
  void *handle = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle)
    return NULL;
  void *found = dlsym(handle, symbol);
  dlclose(handle);
  Dl_info own, owner;
  bool is_own =
      dladdr(found, &owner) && dladdr(&no_cache, &own) && owner.dli_fbase == own.dli_fbase;
  return is_own ? NULL : found;
}

/* Each operator ignores the arguments that it does not have, so one type calls all. */
typedef void *any_new(size_t size, size_t alignment, const void *tag);

/* The runtime's own operator, which calls the new_handler and throws or catches.
 * A plug-in that a C program loaded has a runtime that RTLD_NEXT does not reach. */
static SNUG_COLD any_new *runtime_operator(const char *symbol, const void *caller) {
  Dl_info object;
  void *found = dlsym(RTLD_NEXT, symbol);
  if (!found && dladdr(caller, &object))
    found = defined_for(object.dli_fname, symbol);
  found = found ? found : defined_for("libstdc++.so.6", symbol);
  return (any_new *)(found ? found : defined_for("libc++.so.1", symbol));
}

static SNUG_COLD void *forward(const char *symbol, const void *caller, size_t size,
                               size_t alignment) {
  any_new *theirs = runtime_operator(symbol, caller);
  if (theirs)
    return theirs(size, alignment, &theirs);
  if (strstr(symbol, "nothrow"))
    return NULL;
  report("snug: out of memory in operator new, and no shared C++ runtime to throw bad_alloc");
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

/* Whether the program has its own operator under one of these names. */
static SNUG_HOT bool is_replaced(bool aligned) {
  void *volatile single = aligned ? (void *)new_aligned : (void *)new_plain;
  void *volatile array = aligned ? (void *)new_array_aligned : (void *)new_array;
  return aligned ? single != (void *)own_aligned || array != (void *)own_array_aligned
                 : single != (void *)own_plain || array != (void *)own_array;
}

struct nothrow {
  const char *mangled;
  void *throwing;            /* the operator that this one stands for */
  _Atomic(any_new *) chosen; /* kept, because a search takes the loader's lock */
};

/* Only the runtime can catch what a program's own operator throws. */
static SNUG_APART void *new_replaced(struct nothrow *form, const void *caller, size_t size,
                                     size_t alignment) {
  any_new *chosen = relaxed_load(&form->chosen);
  if (!chosen) {
    chosen = runtime_operator(form->mangled, caller);
    relaxed_store(&form->chosen, chosen = chosen ? chosen : (any_new *)form->throwing);
  }
  return chosen(size, alignment, form);
}

static SNUG_HOT void *new_nothrow(struct nothrow *form, const void *caller, size_t size,
                                  size_t alignment) {
  if (unlikely(is_replaced(alignment)))
    return new_replaced(form, caller, size, alignment);
  void *block = alignment ? alloc_aligned(size, alignment) : alloc_block(size);
  return block ? block : forward(form->mangled, caller, size, alignment);
}

#define NOTHROW_NEW(name, symbol, alignment_value, ...)                                            \
  OPERATOR(void *, name##_quiet, symbol, __VA_ARGS__, UNUSED const void *tag) {                    \
    static struct nothrow form = {.mangled = (symbol), .throwing = (void *)(name)};                \
    return new_nothrow(&form, __builtin_return_address(0), size, alignment_value);                 \
  }

NOTHROW_NEW(new_plain, "_ZnwmRKSt9nothrow_t", 0, size_t size)
NOTHROW_NEW(new_array, "_ZnamRKSt9nothrow_t", 0, size_t size)
NOTHROW_NEW(new_aligned, "_ZnwmSt11align_val_tRKSt9nothrow_t", alignment, size_t size,
            size_t alignment)
NOTHROW_NEW(new_array_aligned, "_ZnamSt11align_val_tRKSt9nothrow_t", alignment, size_t size,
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
