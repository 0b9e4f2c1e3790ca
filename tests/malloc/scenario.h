/* Scenarios: tests that each run in a process of their own, on a heap that nothing has used.
 * They need only a C library, so that they can also be linked statically and cross-compiled.
 *
 * The program's arguments are patterns for FILE/NAME, such as 'fork*'. With none, it runs all.
 * One that starts with ! takes away from those before it. */
#ifndef SNUG_TESTS_MALLOC_SCENARIO_H
#define SNUG_TESTS_MALLOC_SCENARIO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define COUNT(array) (sizeof(array) / sizeof *(array))

void scenario_add(const char *file, const char *name, void (*run)(void));

#define SCENARIO(name)                                                                             \
  static void name(void);                                                                          \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    scenario_add(__FILE__, #name, name);                                                           \
  }                                                                                                \
  static void name(void)

__attribute__((noreturn)) void fail_at(const char *file, int line, const char *claim);
void check_at_most(const char *file, int line, const char *claim, size_t value, size_t most);

#define CHECK(claim) ((claim) ? (void)0 : fail_at(__FILE__, __LINE__, #claim))
#define CHECK_AT_MOST(value, most)                                                                 \
  check_at_most(__FILE__, __LINE__, #value " <= " #most, value, most)

/* Ends a scenario that this machine does not allow, and says why. If none failed, the program then
 * ends with status 77, which CTest shows as skipped. */
__attribute__((noreturn)) void skip(const char *reason);

/* Whether `run(argument)` returns, in a child process. */
bool passes_in_child(void (*run)(size_t), size_t argument);
/* Whether it aborts there instead, with a line of the drop-in's that has these words. */
bool aborts_in_child(void (*run)(size_t), size_t argument, const char *words);

#ifdef __cplusplus
}
#endif

#endif
