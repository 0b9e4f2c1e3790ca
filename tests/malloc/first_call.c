/* Makes the process's first allocation from the place that its argument names, and then checks
 * that the drop-in serves it and has read SNUG_LIMIT=1M. */
#include <dlfcn.h>
#include <pthread.h>
#include <snug/malloc.h>
#include <stdlib.h>
#include <string.h>

static void do_nothing(void) {}

static void allocate_if(const char *place, char **arguments) {
  if (!strcmp(arguments[1], place))
    free(malloc(1));
}

/* Runs before the C library's own constructor. */
static void before_libraries(int count, char **arguments) {
  (void)count;
  allocate_if("preinit", arguments);
}

__attribute__((section(".preinit_array"), used)) static void (*preinit)(int,
                                                                        char **) = before_libraries;

__attribute__((constructor)) static void before_main(int count, char **arguments) {
  (void)count;
  allocate_if("constructor", arguments);
}

int main(int count, char **arguments) {
  const char *place = arguments[count - 1];
  /* The first few handlers have room in static memory. */
  for (int each = 0; each < 100; each++) {
    if (!strcmp(place, "atexit"))
      atexit(do_nothing);
    if (!strcmp(place, "pthread_atfork"))
      pthread_atfork(do_nothing, NULL, NULL);
  }
  if (!strcmp(place, "setenv") && (clearenv() || setenv("NAME", "value", 1)))
    return 1;
  if (!strcmp(place, "dlopen") && !dlopen("libm.so.6", RTLD_NOW))
    return 1;
  snug_malloc_stats stats;
  snug_malloc_get_stats(&stats);
  return !stats.mapped || stats.limit != 1 << 20;
}
