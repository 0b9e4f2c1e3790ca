/* A C program that loads and unloads the plug-in that $PLUGIN names. */
#include "scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static void *plugin;
static pthread_barrier_t step;

static void load(void) {
  CHECK(!dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD) || plugin);
  CHECK(plugin = dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_LOCAL));
}

static bool call(const char *name) {
  bool (*function)(void) = (bool (*)(void))dlsym(plugin, name);
  return function && function();
}

SCENARIO(the_plugin_gets_its_handler_and_bad_alloc) {
  load();
  CHECK(call("plugin_allocates") && call("plugin_catches_bad_alloc"));
}

static void *use(void *unused) {
  CHECK(call("plugin_allocates"));
  return unused;
}

SCENARIO(threads_use_the_plugin) {
  pthread_t thread;
  load();
  CHECK(!pthread_create(&thread, NULL, use, NULL) && !pthread_join(thread, NULL));
  use(NULL);
}

static void *use_and_outlive(void *unused) {
  CHECK(call("plugin_allocates"));
  for (int each = 0; each < 2; each++)
    pthread_barrier_wait(&step);
  return unused;
}

static void allocate(size_t size) {
  free(malloc(size));
}

SCENARIO(threads_exit_and_the_host_forks_after_the_plugin_is_unloaded) {
  pthread_barrier_init(&step, NULL, 2);
  for (int round = 0; round < 20; round++) {
    pthread_t thread;
    load();
    CHECK(!pthread_create(&thread, NULL, use_and_outlive, NULL));
    pthread_barrier_wait(&step);
    CHECK(!dlclose(plugin) && !dlopen(getenv("PLUGIN"), RTLD_LAZY | RTLD_NOLOAD));
    pthread_barrier_wait(&step);
    CHECK(!pthread_join(thread, NULL) && passes_in_child(allocate, 100));
  }
}
