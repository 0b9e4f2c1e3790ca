/* The choices that are made when the heap is compiled. */
#ifndef SNUG_OPTIONS_H
#define SNUG_OPTIONS_H

#include <stdint.h>

#if SIZE_MAX < 0xffffffff || (defined(__SIZEOF_INT__) && __SIZEOF_INT__ < 4)
#error "snug needs an int and a size_t of 32 bits or more"
#endif

/* The width of a tag and of a link. With 16, a block has 2 bytes of overhead, the
 * smallest has 8 bytes, and a region is at most 64 KiB. */
#ifndef SNUG_TAG_BITS
#define SNUG_TAG_BITS 32
#endif

/* Which form the default strategy has: see default/default.h. Unless it is defined,
 * it is on with 16-bit tags, and where a 32-bit program is optimized for size. */
#ifndef SNUG_SMALL
#if SNUG_TAG_BITS == 16 || (defined(__OPTIMIZE_SIZE__) && SIZE_MAX <= UINT32_MAX)
#define SNUG_SMALL 1
#else
#define SNUG_SMALL 0
#endif
#endif

/* Whether the heap is built for a system with processes and pages. It can then be attached, and
 * has the places where a created heap differs. Any other build has none of that code. */
#ifndef SNUG_HOSTED
#if !SNUG_SMALL && __STDC_HOSTED__ && defined(__GNUC__) && !defined(__wasm__) &&                   \
    (defined(__unix__) || defined(__APPLE__) || defined(_WIN32))
#define SNUG_HOSTED 1
#else
#define SNUG_HOSTED 0
#endif
#endif

#if SNUG_TAG_BITS != 16 && SNUG_TAG_BITS != 32
#error "SNUG_TAG_BITS must be 16 or 32"
#elif SNUG_TAG_BITS == 16 && (!SNUG_SMALL || defined(SNUG_SHARED_TAGS))
#error "16-bit tags are only for the region heap, in a SNUG_SMALL build"
#endif

#endif
