/* Call stacks, stored as a tree in which stacks with the same outer frames share them. A stack is
 * named by the index of its innermost frame, and 0 is the empty stack. */
#ifndef SNUG_TRACE_CALL_TREE_H
#define SNUG_TRACE_CALL_TREE_H

#include <glib.h>
#include <stdint.h>

/* The strings are interned, printable and on one line. What is not known is "" or 0. */
typedef struct call_frame {
  const char *function; /* or, without a symbol, the address in the object, such as "0x1a2b" */
  const char *file;
  const char *object; /* the name of the program or library */
  uint32_t line;
  uint32_t parent; /* the caller, which has a lower index */
} call_frame;

typedef struct call_tree call_tree;

call_tree *call_tree_new(void);
void call_tree_free(call_tree *self);

/* Gives the index of the frame, and adds it if it is new. */
uint32_t call_tree_add(call_tree *self, call_frame frame);
uint32_t call_tree_size(const call_tree *self);
const call_frame *call_tree_frame(const call_tree *self, uint32_t index);

/* Makes any text fit for a frame. */
const char *call_frame_text(const char *text);

gboolean call_frame_has_symbol(const call_frame *frame);
/* The function, or else as "libc.so.6+0x1a2b". The caller frees it. */
char *call_frame_name(const call_frame *frame);

/* For a GHashTable whose keys are frames. */
guint call_frame_hash(const void *frame);
gboolean call_frame_equal(const void *first, const void *second);

#endif
