/* Slips that compilers let pass. Each is a test of one line against the whole of `code`; neither
 * has comments or strings. */
#ifndef SNUG_LAB_CHECK_SLIPS_H
#define SNUG_LAB_CHECK_SLIPS_H

#include <stdbool.h>

/* It defines a macro without parentheses that one of its uses needs. */
bool slips_bare_macro(const char *line, const char *code);

/* It gives a block to a macro or function that is mostly given a block's header. */
bool slips_no_header(const char *line, const char *code);

/* It calls the C library's allocator, where mm_malloc or its kin was meant. */
bool slips_libc_call(const char *line, const char *code);

#endif
