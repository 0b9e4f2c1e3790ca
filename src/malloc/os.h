/* Every system call of the drop-in. None allocates, and none changes errno. */
#ifndef SNUG_OS_H
#define SNUG_OS_H

#include "../heap/compiler.h"

#include <errno.h>
#include <stdatomic.h>

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define EXPORT __attribute__((visibility("default")))

#define QUOTED(name) #name

/* A second name for a function of the same file. */
#if __has_attribute(copy)
#define SAME_AS(function, name)                                                                    \
  __typeof__(function)(name) __attribute__((alias(QUOTED(function)), copy(function)))
#else
#define SAME_AS(function, name) __typeof__(function)(name) __attribute__((alias(QUOTED(function))))
#endif

/* For values that order nothing else: counters, and fields with one writer. */
#define relaxed_load(object) atomic_load_explicit(object, memory_order_relaxed)
#define relaxed_store(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define relaxed_add(object, value) atomic_fetch_add_explicit(object, value, memory_order_relaxed)

static inline void restore_errno(const int *saved) {
  errno = *saved;
}

/* Until the end of the scope. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

#pragma GCC visibility push(hidden)

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static inline size_t round_up(size_t value, size_t power_of_two) {
  return (value + power_of_two - 1) & ~(power_of_two - 1);
}

static inline size_t at_most(size_t value, size_t most) {
  return value < most ? value : most;
}

static inline size_t at_least(size_t value, size_t least) {
  return value > least ? value : least;
}

/* Set by os_init, before any other call. */
extern uint32_t os_page_shift;
extern uintptr_t os_secret;

static inline size_t os_page(void) {
  return (size_t)1 << os_page_shift;
}

void os_init(void);
unsigned os_cores(void);
uint64_t os_nanoseconds(void);

/* Zeroed memory, or NULL. */
void *os_map(size_t size);
void *os_map_aligned(size_t size, size_t alignment);
/* The same at `address`, with huge pages off. False if that is taken or refused. */
bool os_map_at(void *address, size_t size);
void *os_remap(void *address, size_t size, size_t new_size);
bool os_unmap(void *address, size_t size);

/* Gives pages back; if this is true they read as zeros from now on, and if
 * not they may hold anything. */
bool os_purge(void *address, size_t size);
/* Makes pages resident in one call, which costs far less than a fault on each. */
bool os_populate(void *address, size_t size);
void os_allow_huge_pages(void *address, size_t size, bool allow);
size_t os_resident(void *address, size_t size);

void os_wait(_Atomic uint32_t *state, uint32_t value);
void os_wake(_Atomic uint32_t *state);

/* Keeps a way to write to standard error after the program has closed it, as many do at exit. */
void os_keep_error(void);
void os_write_error(const char *text, size_t size);

#pragma GCC visibility pop

#endif
