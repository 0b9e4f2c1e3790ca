#include "wrappers.h"

/* A plain "alloc" in a name is not enough: alloc_session is as likely the code that is wanted. */
static const char *const functions[] = {
    /* C */
    "*malloc*", "*Malloc*", "*calloc*", "*Calloc*", "*realloc*", "*Realloc*", "*memalign*",
    "*aligned_alloc*", "xalloc*", "x?alloc*", "*strdup", "*strndup", "*memdup*", "*asprintf*",
    /* C++ and Rust, with their standard containers */
    "operator new*", "std::*", "__gnu_cxx::*", "*__rust_alloc*", "*__rdl_alloc*", "alloc::*",
    "<alloc::*", "<* as alloc::*", "<* as core::alloc::*", "hashbrown::*", "<hashbrown::*",
    /* Runtimes and libraries */
    "*PyMem_*", "*PyObject_New*", "*PyObject_GC_New*", "*PyType_GenericAlloc", "*PyType_Alloc*",
    "luaM_*", "l_alloc", "g_slice_alloc*", "jv_mem_*", "*sdsnewlen", "*sdsMakeRoomFor*", NULL};

/* The sources of the standard libraries, whose inlined functions may have only a short name. */
static const char *const files[] = {"*/include/c++/*", "/rustc/*", "/rust/deps/*", NULL};

static bool matches(const char *text, const char *const *patterns) {
  for (; patterns && *patterns; patterns++)
    if (g_pattern_match_simple(*patterns, text))
      return true;
  return false;
}

bool is_wrapper(const call_frame *frame, const wrapper_rules *rules) {
  return !rules->keeps_all && (matches(frame->function, functions) || matches(frame->file, files) ||
                               matches(frame->function, (const char *const *)rules->names));
}
