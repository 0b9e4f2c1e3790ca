/* Turns the call stacks of one process, as the unwinder took them, into named ones. */
#ifndef SNUG_PROFILE_STACKS_SYMBOLIZER_H
#define SNUG_PROFILE_STACKS_SYMBOLIZER_H

#include "wrappers.h"

#include "malloc/sampler/format.h"

typedef struct symbolizer symbolizer;

/* `root` is the process's root folder as seen from here, or "". */
symbolizer *symbolizer_new(const char *root, const wrapper_rules *rules);
void symbolizer_free(symbolizer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbolizer, symbolizer_free)

/* Says which object the frames mean by a number. Its file is read when a frame needs it. */
void symbolizer_set_object(symbolizer *self, uint32_t number, const struct profile_object *object);

/* Adds a stack to the tree, without the wrappers at its inner end, and gives its index there. */
uint32_t symbolizer_add_stack(symbolizer *self, const uint64_t *frames, size_t depth);

const call_tree *symbolizer_tree(const symbolizer *self);

#endif
