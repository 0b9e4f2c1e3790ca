/* Packs a history into the JSON that page/history.js describes and reads. */
#ifndef SNUG_VIEW_ENCODE_H
#define SNUG_VIEW_ENCODE_H

#include "history.h"

#include "profile/sites/profile.h"

#include <jansson.h>

json_t *encode_history(const heap_history *history, const lab_rules *rules);
json_t *encode_profile(const heap_profile *profile, measure opening);

#endif
