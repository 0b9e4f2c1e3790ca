/* What the heap asks of the compiler, with a portable fallback for each. */
#ifndef SNUG_COMPILER_H
#define SNUG_COMPILER_H

#include "options.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __STDC_HOSTED__
#include <string.h>
#else
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
#endif

#ifdef SNUG_ASAN
/* ASan checks libc's versions, even when the caller is not checked: see annotate.h. */
static inline void *unchecked_memmove(void *to, const void *from, size_t size) {
  for (size_t done = 0; done < size; done++) {
    size_t at = (uintptr_t)to < (uintptr_t)from ? done : size - 1 - done;
    ((volatile char *)to)[at] = ((const char *)from)[at];
  }
  return to;
}

static inline void *unchecked_memset(void *to, int byte, size_t size) {
  while (size)
    ((volatile char *)to)[--size] = (char)byte;
  return to;
}

#define memcpy unchecked_memmove
#define memmove unchecked_memmove
#define memset unchecked_memset
#endif

#ifdef __GNUC__
/* For types that are laid over the caller's memory, whatever it held before. */
#define SNUG_OVERLAY __attribute__((may_alias))
/* A function that exists once, however many paths call it. */
#define SNUG_APART __attribute__((noinline, unused))
#define SNUG_COLD __attribute__((noinline, cold, unused))
/* A function that is shorter than a call to it, which GCC does not see at -Os. */
#define SNUG_TINY inline __attribute__((always_inline))
/* A function with all its steps inlined, even at -Os. */
#define SNUG_FLAT __attribute__((noinline, flatten))
#else
#define SNUG_TINY inline
#define SNUG_FLAT
#define SNUG_OVERLAY
#define SNUG_APART
#define SNUG_COLD
#endif

/* A step of a hot path, which is inlined unless the build is for size. */
#if defined(__GNUC__) && !defined(__OPTIMIZE_SIZE__)
#define SNUG_HOT SNUG_TINY
#else
#define SNUG_HOT inline
#endif

static SNUG_TINY bool unlikely(bool condition) {
#ifdef __GNUC__
  return __builtin_expect(condition, 0);
#else
  return condition;
#endif
}

/* `value < bound ? then : otherwise`, for a choice that no branch predictor could guess. */
static SNUG_HOT size_t if_below(uint64_t value, uint64_t bound, size_t then, size_t otherwise) {
#if defined(__GNUC__) && defined(__x86_64__) && defined(__LP64__)
  /* gcc makes a branch of any way of writing this in C. */
  __asm__("cmp %2, %1; cmovb %3, %0" : "+r"(otherwise) : "r"(value), "re"(bound), "r"(then) : "cc");
  return otherwise;
#else
  return value < bound ? then : otherwise;
#endif
}

static SNUG_TINY void trap(void) {
#ifdef __GNUC__
  __builtin_trap();
#else
  for (;;)
    ;
#endif
}

/* States an invariant. A build that defines SNUG_CHECKED traps if it does not hold. Any other
 * drops the test, which must therefore have no side effect. */
static SNUG_TINY void heap_assert(bool invariant) {
  (void)invariant;
#ifdef SNUG_CHECKED
  if (!invariant)
    trap();
#endif
}

/* An invariant on which the compiler may also rely, to drop a test that follows. */
static SNUG_TINY void heap_assume(bool invariant) {
  heap_assert(invariant);
#ifdef __GNUC__
  if (!invariant)
    __builtin_unreachable();
#endif
}

/* In these four, `bits` is not 0. */

static SNUG_TINY uint32_t leading_zeros(uint32_t bits) {
#ifdef __GNUC__
  return (uint32_t)__builtin_clz(bits);
#else
  uint32_t zeros = 31;
  while (bits >>= 1)
    zeros--;
  return zeros;
#endif
}

static SNUG_TINY uint32_t highest_bit(uint32_t bits) {
  return 31 ^ leading_zeros(bits);
}

static SNUG_HOT uint32_t lowest_bit32(uint32_t bits) {
#if defined(__GNUC__) && (SIZE_MAX > UINT32_MAX || defined(__ARM_FEATURE_CLZ))
  return (uint32_t)__builtin_ctz(bits);
#else
  /* A processor with neither instruction then links one helper function, not two. */
  return highest_bit(bits & (0 - bits));
#endif
}

static SNUG_HOT uint32_t lowest_bit(uint64_t bits) {
#if defined(__GNUC__) && SIZE_MAX > UINT32_MAX
  return (uint32_t)__builtin_ctzll(bits);
#else
  uint32_t low = (uint32_t)bits;
  return lowest_bit32(low ? low : (uint32_t)(bits >> 32)) + (low ? 0 : 32);
#endif
}

#endif
