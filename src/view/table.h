/* Packs tables of numbers for a page, by column. unpack.js undoes it. */
#ifndef SNUG_VIEW_TABLE_H
#define SNUG_VIEW_TABLE_H

#include "io/json.h"
#include "trace/call_tree.h"

/* Each row is made of int64_t. `names` are those of its members, in order and with spaces between.
 */
json_t *table_json(const GArray *table, const char *names);

/* As callers.js expects it. */
json_t *callers_json(const call_tree *tree);

#endif
