/* Writes a film as one web page that needs no other file. */
#ifndef SNUG_CLI_VIEW_PAGE_H
#define SNUG_CLI_VIEW_PAGE_H

#include "film.h"

#include <stdio.h>

/* Returns false, having printed why, if the page's sources are not installed. The caller checks
 * the stream for errors. */
bool page_write(const film *reel, const lab_rules *rules, FILE *stream);

#endif
