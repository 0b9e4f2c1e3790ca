#include "rig.h"

const struct rig_strategy rig_strategies[RIG_STRATEGIES] = {
    {"implicit-first", &snug_implicit_first},
    {"implicit-next", &snug_implicit_next},
    {"implicit-best", &snug_implicit_best},
    {"explicit-lifo", &snug_explicit_lifo},
    {"explicit-address", &snug_explicit_address},
    {"segregated", &snug_segregated},
    {"tree", &snug_tree},
    {"buddy", &snug_buddy},
    {"snug", NULL},
};

enum { GUARD = 64, GAP = 27, BOUNDARY = 1 << 16, GARBAGE = 0xa7 };

struct rig rig;

static unsigned char storage[GUARD + BOUNDARY + RIG_MEMORY + GUARD];

/* Aligned, so that buddy's blocks fall in the same places in every run. */
static unsigned char *memory(void) {
  return storage + GUARD + (0 - (uintptr_t)(storage + GUARD)) % BOUNDARY;
}

static void spoil(unsigned char *start, size_t size) {
  __builtin_memset(start, GARBAGE, size);
}

static size_t given_end(void) {
  return rig.span_count ? rig.spans[rig.span_count - 1].end : rig.skew;
}

static void *give(size_t size, size_t gap) {
  size_t start = given_end() + gap;
  if (start > RIG_MEMORY || size > RIG_MEMORY - start || rig.span_count == RIG_SPANS)
    return NULL;
  if (gap || !rig.span_count)
    rig.spans[rig.span_count++].start = start;
  rig.spans[rig.span_count - 1].end = start + size;
  rig.given += size;
  if (rig.touched < start + size + GUARD) {
    spoil(memory() + rig.touched, start + size + GUARD - rig.touched);
    rig.touched = start + size + GUARD;
  }
  return memory() + start;
}

static void *grow(void *context, size_t bytes) {
  (void)context;
  bool fickle = rig.source == RIG_FICKLE;
  rig.grow_calls++;
  if (rig.given > rig.limit || bytes > rig.limit - rig.given || (fickle && rig.grow_calls % 5 == 0))
    return NULL;
  return give(bytes, rig.source == RIG_SCATTERED || (fickle && rig.grow_calls % 23 == 0) ? GAP : 0);
}

static bool shrink(void *context, void *start, size_t bytes) {
  (void)context;
  if ((unsigned char *)start + bytes != memory() + given_end())
    return false;
  spoil(start, bytes);
  rig.spans[rig.span_count - 1].end -= bytes;
  rig.given -= bytes;
  return true;
}

static void on_misuse(void *context, snug_misuse misuse, const void *pointer) {
  rig.lock_misused |= context != &rig || (rig.config.lock && !rig.locked);
  rig.misuses++;
  rig.misuse = misuse;
  rig.misused = pointer;
}

void rig_lock(void *context) {
  rig.lock_misused |= context != &rig || rig.locked;
  rig.locked = true;
  rig.locks++;
}

void rig_unlock(void *context) {
  rig.lock_misused |= context != &rig || !rig.locked;
  rig.locked = false;
}

void rig_hook(void *context, const snug_event *event) {
  bool should_hold = rig.config.lock && event->kind != SNUG_EVENT_FAILURE;
  rig.lock_misused |= context != &rig || rig.locked != should_hold;
  rig.events++;
  rig.event = *event;
}

snug_heap *rig_open(snug_heap_config config, enum rig_source source, size_t size, size_t skew) {
  config.grow = source == RIG_BUFFER ? NULL : grow;
  config.shrink = source == RIG_BUFFER ? NULL : shrink;
  config.on_misuse = on_misuse;
  config.context = &rig;
  rig = (struct rig){.config = config, .source = source, .skew = skew, .limit = size};
  spoil(memory() - GUARD, GUARD);

  bool buffered = source == RIG_BUFFER || source == RIG_BUFFER_AND_SOURCE;
  size_t bytes = source == RIG_BUFFER ? size : buffered ? size / 4 : 0;
  bytes = bytes < RIG_LARGEST_REGION ? bytes : RIG_LARGEST_REGION;
  return rig.heap = snug_heap_init(buffered ? give(bytes, 0) : NULL, bytes, &rig.config);
}

void *rig_region(size_t size) {
  return give(size, GAP);
}

bool rig_gave(const void *start, size_t size) {
  size_t offset = (uintptr_t)start - (uintptr_t)memory();
  for (const struct rig_span *span = rig.spans; span != rig.spans + rig.span_count; span++)
    if (offset >= span->start && offset <= span->end && size <= span->end - offset)
      return true;
  return false;
}

bool rig_guards_hold(void) {
  const unsigned char *at = memory() - GUARD;
  for (size_t i = 0; i <= rig.span_count; i++) {
    for (; at < memory() + (i < rig.span_count ? rig.spans[i].start : rig.touched); at++)
      if (*at != GARBAGE)
        return false;
    at = i < rig.span_count ? memory() + rig.spans[i].end : at;
  }
  return true;
}
