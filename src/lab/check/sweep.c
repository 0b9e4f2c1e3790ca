#include "sweep.h"

#include <stdatomic.h>

/* More finish a sound solution sooner, and spend more work on a fault that every trace shows. */
enum { MAX_WORKERS = 4 };

typedef struct queue {
  check_mode mode;
  const GPtrArray *traces;
  unsigned first;
  double deadline;
  GPtrArray *trials;
  atomic_uint taken;
  atomic_bool is_closed;
} queue;

static void *work(void *data) {
  queue *self = data;
  for (unsigned i; !self->is_closed && (i = self->taken++) < self->trials->len;) {
    trial *run = mode_examine(self->mode, self->traces->pdata[self->first + i]);
    self->trials->pdata[i] = run;
    if (trial_has_fault(run) || trial_never_ran(run) || mode_work_seconds() > self->deadline)
      self->is_closed = true;
  }
  return NULL;
}

GPtrArray *sweep(check_mode mode, const GPtrArray *traces, unsigned first, double deadline) {
  queue self = {.mode = mode, .traces = traces, .first = first, .deadline = deadline};
  self.trials = g_ptr_array_new();
  g_ptr_array_set_size(self.trials, (int)(traces->len - first));
  GThread *others[MAX_WORKERS];
  unsigned count = MIN(g_get_num_processors(), MAX_WORKERS) - 1;
  for (unsigned i = 0; i < count; i++)
    others[i] = g_thread_new("sweep", work, &self);
  work(&self);
  for (unsigned i = 0; i < count; i++)
    g_thread_join(others[i]);
  unsigned taken = self.taken;
  g_ptr_array_set_size(self.trials, (int)MIN(taken, self.trials->len));
  return self.trials;
}
