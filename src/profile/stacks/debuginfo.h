/* Turns an address in one program or library into functions, files and lines. */
#ifndef SNUG_PROFILE_STACKS_DEBUGINFO_H
#define SNUG_PROFILE_STACKS_DEBUGINFO_H

#include "malloc/sampler/format.h"
#include "trace/call_tree.h"

typedef struct debuginfo debuginfo;

/* `root` goes before the object's path. A file that is gone or has changed gets a note, and then
 * has no symbols. */
debuginfo *debuginfo_open(const struct profile_object *object, const char *root);
/* For a file that is known to be the right one. If it cannot be read, it has no symbols. */
debuginfo *debuginfo_open_file(const char *path);
void debuginfo_free(debuginfo *self);

/* The frames at an address, as an array of call_frame that `self` owns: first any that were
 * inlined, the innermost first, and then the function that holds them. */
const GArray *debuginfo_frames(debuginfo *self, uint64_t address);

/* A function or a variable. Its name lasts as long as the debuginfo. */
typedef struct debuginfo_symbol {
  uint64_t start, end;
  const char *name;
  gboolean is_function;
} debuginfo_symbol;

/* All of them, by address. */
const GArray *debuginfo_symbols(const debuginfo *self);

/* The one that holds an address, or NULL. */
const debuginfo_symbol *debuginfo_symbol_at(const debuginfo *self, uint64_t address);

#endif
