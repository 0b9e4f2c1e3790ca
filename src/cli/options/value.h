/* Values of options that GLib has no parser for. */
#ifndef SNUG_CLI_OPTIONS_VALUE_H
#define SNUG_CLI_OPTIONS_VALUE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* --seed, and what it was given. */
extern const GOptionEntry seed_options[];
extern uint64_t seed_option;

/* Sets the error "OPTION takes EXPECTED, not 'VALUE'" and returns FALSE. */
gboolean option_refuse(GError **error, const char *option, const char *expected, const char *value);

/* A whole number from `least` to `most`. */
bool option_number(const char *option, const char *value, uint64_t least, uint64_t most,
                   uint64_t *number, GError **error);

/* A count of bytes above 0, such as 4096, 64K, 20M or 1GiB. The units are powers of 1024. */
bool option_bytes(const char *option, const char *value, uint64_t *bytes, GError **error);

#endif
