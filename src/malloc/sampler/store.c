#include "store.h"

#include "mirror.h"

#include <errno.h>
#include <string.h>

enum {
  MAX_SAMPLES = 1 << 20,    /* that are live at once: 512 GiB at the default rate */
  SAMPLE_BUCKETS = 1 << 14, /* more: fewer frees take the lock, for more pages touched */
  SITE_BUCKETS = 1 << 12,
  MAX_OBJECTS = 1024,
  /* Once the profile is half full, a new stack keeps only so many frames. */
  SHORT_STACK = 12
};

struct sample {
  const void *block;
  uint32_t next, site;
  struct profile_amount amount;
};

/* Samples are named by their index and sites by their offset in the profile; 0 is none. */
struct store {
  union {
    struct profile_header profile;
    char bytes[PROFILE_MAX_SIZE];
  };
  double live, peak;
  uint64_t start_time;
  size_t changes, changes_per_point;
  uint32_t object_count, sample_count, unused_samples;
  uint64_t object_keys[MAX_OBJECTS];
  uint32_t site_buckets[SITE_BUCKETS];
  _Atomic uint32_t sample_buckets[SAMPLE_BUCKETS];
  struct sample samples[MAX_SAMPLES];
};

struct lock store_lock;
_Atomic(struct profile_header *) store_profile;

static struct store *store_get(void) {
  return (struct store *)atomic_load_explicit(&store_profile, memory_order_acquire);
}

static int store_create(size_t rate, const char *folder) {
  size_t size = round_up(sizeof(struct store), os_page);
  struct store *store = os_map(size, 0);
  if (!store)
    return ENOMEM;
  os_forbid_huge_pages(store, size);
  struct profile_header *profile = &store->profile;
  memcpy(profile->magic, PROFILE_MAGIC, sizeof profile->magic);
  profile->version = PROFILE_VERSION;
  profile->process = (uint32_t)os_process();
  profile->rate = rate;
  profile->size = sizeof *profile;
  os_read_file("/proc/self/cmdline", profile->command, sizeof profile->command);
  store->start_time = os_nanoseconds();
  store->changes_per_point = 1;
  if (folder && !mirror_open(profile, folder)) {
    os_unmap(store, size);
    return EIO;
  }
  atomic_store_explicit(&store_profile, profile, memory_order_release);
  return 0;
}

int store_start(size_t rate, const char *folder) {
  lock_take(&store_lock);
  int error = store_get() ? EALREADY : store_create(rate, folder);
  lock_leave(&store_lock);
  return error;
}

/* The place for a new record, or NULL if there is no room. */
static void *record_begin(struct store *store, size_t size) {
  return store->profile.size + size <= PROFILE_MAX_SIZE ? store->bytes + store->profile.size : NULL;
}

static void record_end(struct store *store, struct profile_record *record, uint32_t kind,
                       size_t size) {
  *record = (struct profile_record){kind, (uint32_t)size};
  mirror_write(&store->profile, record, size);
  atomic_thread_fence(memory_order_release);
  store->profile.size += size;
}

/* MAX_OBJECTS if there is no room. */
static uint32_t object_number(struct store *store, const struct object *object) {
  uint32_t number = 0;
  while (number < store->object_count && store->object_keys[number] != object->key)
    number++;
  if (number < store->object_count)
    return number;
  struct profile_object *added = record_begin(store, sizeof *added);
  if (!added || number == MAX_OBJECTS)
    return MAX_OBJECTS;
  unwind_describe(object, added, os_read_link);
  record_end(store, &added->record, RECORD_OBJECT, sizeof *added);
  store->object_keys[store->object_count++] = object->key;
  return number;
}

static struct profile_site *site_at(struct store *store, uint32_t offset) {
  return (struct profile_site *)(store->bytes + offset);
}

static uint32_t site_with_hash(struct store *store, uint64_t hash) {
  uint32_t offset = store->site_buckets[hash % SITE_BUCKETS];
  while (offset && site_at(store, offset)->hash != hash)
    offset = site_at(store, offset)->next;
  return offset;
}

static uint32_t site_create(struct store *store, const struct call_stack *stack, size_t depth,
                            uint64_t hash) {
  uint32_t numbers[STACK_OBJECTS];
  for (size_t each = 0; each < stack->object_count; each++)
    numbers[each] = object_number(store, &stack->objects[each]);
  size_t size = sizeof(struct profile_site) + depth * sizeof *stack->frames;
  struct profile_site *site = record_begin(store, size);
  if (!site)
    return 0;
  uint32_t *bucket = &store->site_buckets[hash % SITE_BUCKETS];
  *site = (struct profile_site){.next = *bucket, .depth = (uint32_t)depth, .hash = hash};
  for (size_t each = 0; each < depth; each++)
    site->frames[each] =
        frame_make(numbers[frame_object(stack->frames[each])], frame_address(stack->frames[each]));
  record_end(store, &site->record, RECORD_SITE, size);
  return *bucket = (uint32_t)((char *)site - store->bytes);
}

/* Stacks are told apart by their 64-bit hashes alone. */
static uint32_t site_for(struct store *store, const struct call_stack *stack) {
  uint64_t hash = stack->hash;
  size_t depth = stack->depth;
  uint32_t site = site_with_hash(store, hash);
  if (!site && depth > SHORT_STACK && store->profile.size > PROFILE_MAX_SIZE / 2) {
    hash = depth = SHORT_STACK;
    for (const uint64_t *frame = stack->frames; frame < stack->frames + depth; frame++)
      hash = hash_add(hash, stack->objects[frame_object(*frame)].key + frame_address(*frame));
    site = site_with_hash(store, hash);
  }
  return site ? site : site_create(store, stack, depth, hash);
}

/* Each point covers the same number of changes. When all are used, neighbours are merged. */
static void timeline_extend(struct store *store) {
  struct profile_header *profile = &store->profile;
  struct profile_point *points = profile->points;
  if (store->changes++ % store->changes_per_point == 0) {
    if (profile->point_count == PROFILE_POINTS) {
      for (size_t each = 0; each < PROFILE_POINTS / 2; each++) {
        struct profile_point first = points[2 * each], second = points[2 * each + 1];
        first.bytes = first.bytes > second.bytes ? first.bytes : second.bytes;
        points[each] = first;
      }
      profile->point_count /= 2;
      store->changes_per_point *= 2;
      mirror_write(profile, points, sizeof profile->points);
    }
    points[profile->point_count++] =
        (struct profile_point){os_nanoseconds() - store->start_time, 0};
  }
  struct profile_point *last = &points[profile->point_count - 1];
  last->bytes = last->bytes > store->live ? last->bytes : store->live;
  mirror_write(profile, last, sizeof *last);
}

static void amount_add(struct profile_amount *sum, struct profile_amount amount, int sign) {
  sum->bytes += sign * amount.bytes;
  sum->blocks += sign * amount.blocks;
}

static void site_count(struct store *store, const struct sample *sample, int sign) {
  struct profile_site *site = site_at(store, sample->site);
  if (site->peaks != store->profile.peaks) {
    site->at_peak = site->live;
    site->peaks = store->profile.peaks;
  }
  amount_add(&site->live, sample->amount, sign);
  amount_add(&site->allocated, sample->amount, sign > 0);
  store->live += sign * sample->amount.bytes;
  if (store->live > store->peak) {
    store->peak = store->live;
    store->profile.peaks++;
  }
  mirror_write(&store->profile, site, sizeof *site);
  timeline_extend(store);
}

/* It ends each change, since the header's counts make the rest valid. */
static void mirror_counts(struct store *store) {
  mirror_write(&store->profile, &store->profile, offsetof(struct profile_header, command));
}

static _Atomic uint32_t *sample_bucket(struct store *store, const void *block) {
  return &store->sample_buckets[hash_add(0, (uintptr_t)block) % SAMPLE_BUCKETS];
}

static uint32_t sample_create(struct store *store) {
  uint32_t index = store->unused_samples;
  if (index)
    store->unused_samples = store->samples[index].next;
  else if (store->sample_count + 1 < MAX_SAMPLES)
    index = ++store->sample_count;
  return index;
}

void store_add(const void *block, size_t bytes, double blocks, const struct call_stack *stack) {
  struct store *store = store_get();
  lock_take(&store_lock);
  mirror_follow_fork(&store->profile);
  uint32_t site = site_for(store, stack), index = site ? sample_create(store) : 0;
  if (index) {
    _Atomic uint32_t *bucket = sample_bucket(store, block);
    store->samples[index] =
        (struct sample){block, relaxed_load(bucket), site, {(double)bytes * blocks, blocks}};
    relaxed_store(bucket, index);
    site_count(store, &store->samples[index], 1);
  } else {
    store->profile.dropped++;
  }
  mirror_counts(store);
  lock_leave(&store_lock);
}

/* Whoever frees a block is ordered after its allocation, and so sees its bucket filled. */
bool store_remove(const void *block) {
  struct store *store = store_get();
  _Atomic uint32_t *bucket = store ? sample_bucket(store, block) : NULL;
  if (!bucket || !relaxed_load(bucket))
    return false;
  lock_take(&store_lock);
  uint32_t before = 0, index = relaxed_load(bucket);
  for (; index && store->samples[index].block != block; index = store->samples[index].next)
    before = index;
  if (index) {
    struct sample *sample = &store->samples[index];
    if (before)
      store->samples[before].next = sample->next;
    else
      relaxed_store(bucket, sample->next);
    mirror_follow_fork(&store->profile);
    site_count(store, sample, -1);
    mirror_counts(store);
    sample->next = store->unused_samples;
    store->unused_samples = index;
  }
  lock_leave(&store_lock);
  return index;
}
