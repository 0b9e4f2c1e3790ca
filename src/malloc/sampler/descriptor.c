#include "descriptor.h"

#include "../cache.h"
#include "../direct.h"
#include "store.h"

#define COUNT_OF(type, field) (sizeof((type *)0)->field / sizeof *((type *)0)->field)
#define FROM_LINK(field) ((int)offsetof(struct cache, field) - (int)offsetof(struct cache, link))

_Static_assert((int)LEAST_LARGE_POWER == (int)FIRST_COUNTED_POWER, "the reader assumes this");

__attribute__((used, section(".data"))) static struct descriptor descriptor = {
    .magic = DESCRIPTOR_MAGIC,
    .self = (uintptr_t)&descriptor,
    .version = DESCRIPTOR_VERSION,
    .arenas = (uintptr_t)arenas,
    .arena_count = (uintptr_t)&arena_count,
    .caches = (uintptr_t)&caches,
    .limit = (uintptr_t)&settings.limit,
    .peak = (uintptr_t)&usage.peak,
    .refusals = (uintptr_t)&usage.refusals,
    .profile = (uintptr_t)&store_profile,
    .direct_buckets = (uintptr_t)direct_buckets,
    .direct_spare = (uintptr_t)&direct_spare,
    .arena = {.size = sizeof(struct arena),
              .used = offsetof(struct arena, used),
              .dirty = offsetof(struct arena, pool.dirty),
              .committed = offsetof(struct arena, pool.committed),
              .lock_waits = offsetof(struct arena, lock.waits),
              .areas = offsetof(struct arena, pool.areas),
              .taken = offsetof(struct arena, taken),
              .large = offsetof(struct arena, large),
              .large_count = COUNT_OF(struct arena, large),
              .slab_free = offsetof(struct arena, slabs.classes[0].free),
              .slab_class_size = sizeof(struct slab_class),
              .quick_lists = offsetof(struct arena, quick.lists),
              .quick_list_count = QUICK_LISTS,
              .quick_remote = offsetof(struct arena, quick.remote)},
    .area = {.link = offsetof(struct area, link),
             .mapped_bytes = offsetof(struct area, mapped_bytes),
             .mapped = offsetof(struct area, mapped),
             .chunks = AREA_CHUNKS,
             .chunk_size = CHUNK},
    .cache = {.top = FROM_LINK(top), .limit = FROM_LINK(limit), .capacity = FROM_LINK(capacity)},
    .quick_block = {.next = offsetof(struct quick_block, next),
                    .usable = offsetof(struct quick_block, usable)},
    .direct = {.bucket_count = sizeof direct_buckets / sizeof *direct_buckets,
               .next = offsetof(struct mapping, next),
               .start = offsetof(struct mapping, start),
               .size = offsetof(struct mapping, size)},
};
