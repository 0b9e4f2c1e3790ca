/* A queue of messages of any length between two processes, each of which has the heap at its own
 * address. The producer allocates a message, and the consumer frees it. */
#define _DEFAULT_SOURCE
#include <snug/heap.h>

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGES = 10000 };

/* All that is in the file. */
struct shared {
  pthread_mutex_t mutex;
  sem_t sent, received;
  char heap[16 * 1024];
};

/* The heap's root is the first message, which has no text. */
struct message {
  size_t next; /* an offset, since a pointer would be right in only one process */
  char text[];
};

static void lock(void *mutex) {
  /* If its owner has died, the heap finds out by itself whether it can go on. */
  if (pthread_mutex_lock(mutex) == EOWNERDEAD)
    pthread_mutex_consistent(mutex);
}

static void unlock(void *mutex) {
  pthread_mutex_unlock(mutex);
}

static struct shared *map(FILE *file) {
  void *memory =
      mmap(NULL, sizeof(struct shared), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
  if (memory == MAP_FAILED)
    err(1, "cannot map the file");
  return memory;
}

static void set_up(struct shared *shared) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&shared->mutex, &kind);
  sem_init(&shared->sent, 1, 0);
  sem_init(&shared->received, 1, 0);
  snug_heap *heap = snug_heap_init(shared->heap, sizeof shared->heap, NULL);
  snug_heap_set_root(heap, snug_heap_calloc(heap, 1, sizeof(struct message)));
}

static snug_heap *attach(struct shared *shared) {
  snug_heap_config config = {.lock = lock, .unlock = unlock, .context = &shared->mutex};
  snug_heap *heap = snug_heap_attach(shared->heap, sizeof shared->heap, &config);
  if (!heap)
    errx(1, "%s", snug_refusal_text(snug_heap_refusal(shared->heap, sizeof shared->heap, &config)));
  return heap;
}

static void produce(struct shared *shared) {
  snug_heap *heap = attach(shared);
  struct message *last = snug_heap_root(heap), *message;
  for (int number = 1; number <= MESSAGES; number++, last = message) {
    char text[128];
    size_t size = 1 + (size_t)snprintf(text, sizeof text, "message %*d", number % 100, number);
    while (!(message = snug_heap_malloc(heap, sizeof *message + size)))
      sem_wait(&shared->received);
    memcpy(message->text, text, size);
    last->next = snug_heap_offset(heap, message);
    sem_post(&shared->sent);
  }
  snug_heap_detach(heap);
}

/* A message is freed only when the next has come, since the producer still links that to it. */
static void consume(struct shared *shared) {
  snug_heap *heap = attach(shared);
  struct message *last = snug_heap_root(heap);
  for (int number = 1; number <= MESSAGES; number++) {
    sem_wait(&shared->sent);
    struct message *message = snug_heap_pointer(heap, last->next);
    snug_heap_set_root(heap, message);
    snug_heap_free(heap, last);
    sem_post(&shared->received);
    last = message;
  }
  snug_heap_stats stats = snug_heap_get_stats(heap);
  printf("last: %s\n%zu block left\n", last->text, stats.allocations - stats.frees);
  snug_heap_detach(heap);
}

int main(void) {
  FILE *file = tmpfile();
  if (!file || ftruncate(fileno(file), sizeof(struct shared)) != 0)
    err(1, "cannot make a file");
  struct shared *shared = map(file);
  set_up(shared);
  pid_t producer = fork();
  if (producer < 0)
    err(1, "cannot start the producer");
  if (producer == 0) {
    produce(map(file));
    return 0;
  }
  consume(shared);
  int status = 1;
  return waitpid(producer, &status, 0) < 0 || status != 0;
}
