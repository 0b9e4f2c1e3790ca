/* Turns successive pictures of a heap into pieces with lifetimes, so that whatever stays the same
 * is stored once. */
#ifndef SNUG_CLI_VIEW_LAYER_H
#define SNUG_CLI_VIEW_LAYER_H

#include "film.h"

typedef struct layer {
  GArray *pieces;       /* the run's, to which new ones are added */
  GArray *rows;         /* unsigned: those of the latest picture, by address */
  GArray *earlier_rows; /* those of the picture before */
} layer;

layer layer_new(GArray *pieces);
void layer_free(layer *self);

/* `picture` holds pieces in the order of their addresses. */
void layer_update(layer *self, const GArray *picture, size_t moment);

/* The piece that holds an address in the latest picture or in the one before, or NULL. */
const piece *layer_find(const layer *self, int64_t address);
const piece *layer_find_earlier(const layer *self, int64_t address);

#endif
