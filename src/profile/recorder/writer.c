#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  MAX_OBJECTS = 1024,
  KNOWN_STACKS = 1 << 15 /* more: stacks are written again less often, for more pages touched */
};

/* Lives in memory that the kernel clears in a forked child. So the child finds the lock open and
 * no spool, however it was forked and whatever the other threads were doing. */
typedef struct writer {
  pthread_mutex_t lock;
  bool started;
  spool_header *header; /* NULL once recording has ended */
  spool_event *window;
  char path[PATH_MAX];
  uint64_t last_stack, object_count;
  uint64_t object_keys[MAX_OBJECTS];
  uint64_t known_stacks[KNOWN_STACKS]; /* hashes of those that the spool has */
} writer;

static writer *self;
static bool wants_callers;

/* A copy, since a program may clear or overwrite its environment before it forks. */
static char folder[PATH_MAX - NAME_MAX];

/* Sets disk space aside, so that a full disk is an error here and not a SIGBUS later. */
static int reserve(int file, off_t offset, off_t size) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)(offset + size) > limit.rlim_cur)
    return EFBIG; /* to try would raise SIGXFSZ */
  int error;
  do
    error = posix_fallocate(file, offset, size);
  while (error == EINTR);
  return error;
}

/* Returns NULL and sets errno on failure. */
static void *map_spool(int flags, off_t offset, off_t size) {
  int file = open(self->path, O_RDWR | O_CLOEXEC | flags, 0600);
  if (file < 0)
    return NULL;
  void *memory = MAP_FAILED;
  int error = reserve(file, offset, size);
  if (!error) {
    memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    error = errno;
  }
  close(file);
  errno = error;
  return memory == MAP_FAILED ? NULL : memory;
}

static void create_state(void) {
  const char *name = getenv(SPOOL_VARIABLE);
  if (!name || (size_t)snprintf(folder, sizeof folder, "%s", name) >= sizeof folder)
    return;
  const char *callers = getenv(SPOOL_CALLERS_VARIABLE);
  void *state =
      mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (state != MAP_FAILED && madvise(state, sizeof *self, MADV_WIPEONFORK) == 0)
    self = state;
  wants_callers = self && !(callers && *callers == '0');
}

static void create_spool(void) {
  self->started = true;
  unsigned count = 0;
  do {
    snprintf(self->path, sizeof self->path, SPOOL_PATH_FORMAT, folder, getpid(), count++);
    self->header = map_spool(O_CREAT | O_EXCL, 0, sizeof(spool_header));
  } while (!self->header && errno == EEXIST);
  if (!self->header)
    return;
  int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    (void)!read(file, self->header->command, SPOOL_COMMAND - 1);
    close(file);
  }
  self->header->pointer_size = sizeof(void *);
  self->header->has_callers = wants_callers;
  self->header->pid = getpid();
}

static void advance_window(void) {
  if (self->window)
    munmap(self->window, SPOOL_WINDOW);
  uint64_t events = self->header->events;
  self->window =
      events < SPOOL_MAX_EVENTS ? map_spool(0, spool_offset(events), SPOOL_WINDOW) : NULL;
  if (!self->window) {
    self->header->error = events < SPOOL_MAX_EVENTS ? errno : EFBIG;
    self->header = NULL;
  }
}

/* Unlike open and close, malloc is no cancellation point, and free keeps errno. */
__attribute__((cold)) static void run_unnoticed(void (*step)(void)) {
  int saved_errno = errno, cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  step();
  pthread_setcancelstate(cancel_state, NULL);
  errno = saved_errno;
}

bool writer_lock(void) {
  /* No race: the library's constructor comes here before main can start a thread. */
  if (!self)
    run_unnoticed(create_state);
  if (!self)
    return false;
  pthread_mutex_lock(&self->lock);
  if (!self->started)
    run_unnoticed(create_spool);
  return true;
}

void writer_unlock(void) {
  pthread_mutex_unlock(&self->lock);
}

void writer_append(spool_event event) {
  if (!self->header)
    return;
  uint64_t count = atomic_load_explicit(&self->header->events, memory_order_relaxed);
  if (count % SPOOL_WINDOW_EVENTS == 0)
    run_unnoticed(advance_window);
  if (!self->window)
    return;
  self->window[count % SPOOL_WINDOW_EVENTS] = event;
  atomic_store_explicit(&self->header->events, count + 1, memory_order_release);
}

void writer_take_stack(struct call_stack *stack) {
  if (!self)
    run_unnoticed(create_state);
  stack->hash = stack->depth = stack->object_count = 0;
  if (wants_callers)
    unwind(stack);
}

static void append_part(spool_stack_part part, uint64_t value) {
  writer_append((spool_event){.kind = SPOOL_STACK, .size = part, .address = value});
}

static void read_link(const char *path, char *text, size_t size) {
  int saved_errno = errno;
  ssize_t length = readlink(path, text, size - 1);
  text[length < 0 ? 0 : length] = '\0';
  errno = saved_errno;
}

/* Writes the object if it is new. MAX_OBJECTS stands for all that there is no room for. */
static uint64_t number_of(const struct object *object) {
  uint64_t number = 0;
  while (number < self->object_count && self->object_keys[number] != object->key)
    number++;
  if (number < self->object_count || number == MAX_OBJECTS)
    return number;
  self->object_keys[self->object_count++] = object->key;
  union {
    struct profile_object record;
    uint64_t words[sizeof(struct profile_object) / sizeof(uint64_t)];
  } described;
  unwind_describe(object, &described.record, read_link);
  for (size_t i = 0; i < sizeof described.words / sizeof *described.words; i++)
    append_part(SPOOL_WORD, described.words[i]);
  append_part(SPOOL_OBJECT, number);
  return number;
}

void writer_append_stack(const struct call_stack *stack) {
  if (stack->hash == self->last_stack)
    return;
  uint64_t *known = &self->known_stacks[stack->hash % KNOWN_STACKS];
  if (*known != stack->hash) {
    uint64_t numbers[STACK_OBJECTS];
    for (size_t i = 0; i < stack->object_count; i++)
      numbers[i] = number_of(&stack->objects[i]);
    for (const uint64_t *frame = stack->frames; frame < stack->frames + stack->depth; frame++)
      append_part(SPOOL_WORD, frame_make(numbers[frame_object(*frame)], frame_address(*frame)));
  }
  append_part(SPOOL_CALLER, self->last_stack = *known = stack->hash);
}
