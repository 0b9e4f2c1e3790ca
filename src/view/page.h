/* Writes a history as one web page that needs no other file. */
#ifndef SNUG_VIEW_PAGE_H
#define SNUG_VIEW_PAGE_H

#include "history.h"

/* Returns NULL, having printed why, if the page's sources are not installed. */
GString *page_render(const heap_history *history, const lab_rules *rules);

#endif
