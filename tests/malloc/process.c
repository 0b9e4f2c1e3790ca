#include "process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

size_t page_size(void) {
  return getauxval(AT_PAGESZ);
}

/* From a walk of the page tables: the counters in statm are approximate. */
static size_t rollup_field(const char *name) {
  char text[4096] = "";
  int file = open("/proc/self/smaps_rollup", O_RDONLY);
  CHECK(file >= 0 && read(file, text, sizeof text - 1) > 0 && !close(file));
  const char *field = strstr(text, name);
  CHECK(field);
  return strtoul(field + strlen(name), NULL, 10) * KIB;
}

size_t resident_bytes(void) {
  return rollup_field("Anonymous:");
}

size_t huge_page_bytes(void) {
  return rollup_field("AnonHugePages:");
}

size_t mapping_count(void) {
  char text[4096];
  size_t lines = 0;
  int file = open("/proc/self/maps", O_RDONLY);
  for (ssize_t size; (size = read(file, text, sizeof text)) > 0;)
    while (size--)
      lines += text[size] == '\n';
  CHECK(!close(file));
  return lines;
}

size_t page_faults(void) {
  struct rusage usage;
  CHECK(!getrusage(RUSAGE_SELF, &usage));
  return (size_t)usage.ru_minflt;
}

snug_malloc_stats heap_stats(void) {
  snug_malloc_stats stats;
  snug_malloc_get_stats(&stats);
  return stats;
}

void *outside_heap(size_t bytes) {
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  return memset(memory, 0, bytes);
}

pthread_t start_thread(void *(*run)(void *), void *argument) {
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, run, argument));
  return thread;
}

void *join_thread(pthread_t thread) {
  void *result = NULL;
  CHECK(!pthread_join(thread, &result));
  return result;
}

void run_threads(size_t count, void *(*run)(void *)) {
  pthread_t threads[1000];
  CHECK_AT_MOST(count, COUNT(threads));
  for (size_t each = 0; each < count; each++)
    threads[each] = start_thread(run, (void *)each);
  for (size_t each = 0; each < count; each++)
    join_thread(threads[each]);
}
