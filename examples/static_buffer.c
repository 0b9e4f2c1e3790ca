/* A heap in a static buffer: a queue of messages that drops the oldest when memory runs out. */
#include <snug/heap.h>

#include <stdio.h>
#include <string.h>

struct message {
  struct message *next;
  char text[];
};

static char memory[4096];
static snug_heap *heap;
static struct message *oldest, *newest;

static void drop_oldest(void) {
  struct message *message = oldest;
  oldest = message->next;
  snug_heap_free(heap, message);
}

static bool enqueue(const char *text) {
  size_t size = strlen(text) + 1;
  struct message *message;
  while (!(message = snug_heap_malloc(heap, sizeof *message + size))) {
    if (!oldest)
      return false;
    drop_oldest();
  }
  message->next = NULL;
  memcpy(message->text, text, size);
  *(oldest ? &newest->next : &oldest) = message;
  newest = message;
  return true;
}

int main(void) {
  heap = snug_heap_init(memory, sizeof memory, NULL);
  for (int i = 1; i <= 1000; i++) {
    char text[100];
    snprintf(text, sizeof text, "reading %d: %.*s", i, i % 31, "..............................");
    if (!enqueue(text))
      return 1;
  }
  snug_heap_stats stats = snug_heap_get_stats(heap);
  printf("newest: %s\n%lu of %lu bytes used, %lu at the peak\n", newest->text,
         (unsigned long)stats.used, (unsigned long)stats.size, (unsigned long)stats.peak);
  while (oldest)
    drop_oldest();
  printf("%lu bytes used at the end\n", (unsigned long)snug_heap_get_stats(heap).used);
  return 0;
}
