/* The command's temporary folder, which is removed at exit. */
#ifndef SNUG_IO_TEMPORARY_H
#define SNUG_IO_TEMPORARY_H

#include <glib.h>

/* The absolute path of a folder that lasts as long as the command, or NULL on failure. May be
 * called from several threads. */
const char *temporary_folder(GError **error);

#endif
