/* Writes a history or a profile as one web page that needs no other file. */
#ifndef SNUG_VIEW_PAGE_H
#define SNUG_VIEW_PAGE_H

#include "history.h"

#include "profile/sites/profile.h"

/* These return NULL, having printed why, if the page's sources are not installed. */
GString *page_render(const heap_history *history, const lab_rules *rules);
GString *page_render_profile(const heap_profile *profile, measure opening);

#endif
