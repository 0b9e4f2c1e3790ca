/* What the heap asks of the compiler, with a portable fallback for each. */
#ifndef SNUG_COMPILER_H
#define SNUG_COMPILER_H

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
#define SNUG_APART __attribute__((noinline, unused))
#define SNUG_COLD __attribute__((noinline, cold, unused))
#else
#define SNUG_OVERLAY
#define SNUG_APART
#define SNUG_COLD
#endif

#if defined(__GNUC__) && !defined(__OPTIMIZE_SIZE__)
#define SNUG_HOT inline __attribute__((always_inline))
#else
#define SNUG_HOT inline
#endif

static SNUG_HOT bool unlikely(bool condition) {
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

static inline void trap(void) {
#ifdef __GNUC__
  __builtin_trap();
#else
  for (;;)
    ;
#endif
}

/* `bits` is not 0. */
static SNUG_HOT uint32_t highest_bit(uint32_t bits) {
#ifdef __GNUC__
  return 31 ^ (uint32_t)__builtin_clz(bits);
#else
  uint32_t bit = 0;
  while (bits >>= 1)
    bit++;
  return bit;
#endif
}

/* `bits` is not 0. */
static SNUG_HOT uint32_t lowest_bit(uint64_t bits) {
#if defined(__GNUC__) && SIZE_MAX > UINT32_MAX
  return (uint32_t)__builtin_ctzll(bits);
#else
  uint32_t low = (uint32_t)bits, half = low ? low : (uint32_t)(bits >> 32);
  return highest_bit(half & (0 - half)) + (low ? 0 : 32);
#endif
}

#endif
