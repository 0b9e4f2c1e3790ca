#include "unwind.h"

#include "cfi.h"

#include <stdatomic.h>
#include <string.h>

enum {
  RULE_CACHE_SIZE = 4096, /* more: fewer searches of the tables, for more pages touched */
  LARGEST_FRAME = 1 << 26
};

struct registers {
  uintptr_t pc, sp, fp;
};

/* `check` is the key XOR the rule, so an entry that two threads wrote at once matches no key. */
static struct { _Atomic uint64_t check, rule; } rule_cache[RULE_CACHE_SIZE] SAMPLER_ONLY;

/* The linker defines these where the static library's code is a part of some other object. */
extern const char __start_snug_text[] __attribute__((weak, visibility("hidden")));
extern const char __stop_snug_text[] __attribute__((weak, visibility("hidden")));

static inline __attribute__((always_inline)) struct registers read_registers(void) {
  struct registers now = {0};
#if defined(__x86_64__)
  __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
                   : "=a"(now.pc), "=c"(now.sp), "=d"(now.fp));
#elif defined(__i386__)
  __asm__ volatile("mov %%ebp, %2; mov %%esp, %1; call 1f; 1: pop %0"
                   : "=a"(now.pc), "=c"(now.sp), "=d"(now.fp));
#elif defined(__aarch64__)
  __asm__ volatile("mov %2, x29; mov %1, sp; adr %0, ."
                   : "=r"(now.pc), "=r"(now.sp), "=r"(now.fp)
                   :
                   : "x30");
#endif
  return now;
}

static struct cfi_rule cached_rule(const struct object *object, uintptr_t address, uint64_t key) {
  union {
    uint64_t bits;
    struct cfi_rule rule;
  } found;
  __typeof__(&rule_cache[0]) entry = &rule_cache[key % RULE_CACHE_SIZE];
  found.bits = atomic_load_explicit(&entry->rule, memory_order_relaxed);
  if ((atomic_load_explicit(&entry->check, memory_order_relaxed) ^ found.bits) != key) {
    found.rule = cfi_find_rule(object->eh_frame_hdr, address);
    atomic_store_explicit(&entry->rule, found.bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, found.bits ^ key, memory_order_relaxed);
  }
  return found.rule;
}

static bool step_to_caller(struct registers *frame, struct cfi_rule rule) {
  uintptr_t base = rule.cfa_base == CFA_FROM_FP ? frame->fp : frame->sp;
  uintptr_t cfa = base + rule.cfa_offset;
  if (rule.cfa_base == CFA_UNKNOWN || cfa - frame->sp - 1 > LARGEST_FRAME || cfa % sizeof cfa)
    return false;
  const uintptr_t *slots = (const uintptr_t *)cfa;
  frame->sp = cfa;
  frame->fp = rule.fp_slot ? slots[rule.fp_slot] : frame->fp;
  frame->pc = (uintptr_t)frame_address(slots[rule.return_slot]); /* less any Arm signature */
  return true;
}

static const struct object *object_at(struct call_stack *stack, uintptr_t address) {
  struct object *object = stack->objects;
  for (; object < stack->objects + stack->object_count; object++)
    if (address >= object->start && address < object->end)
      return object;
  if (stack->object_count == STACK_OBJECTS || !object_find(address, object))
    return NULL;
  stack->object_count++;
  return object;
}

/* The first object is the one that holds this code. */
static bool is_own_code(size_t object, uintptr_t address) {
  uintptr_t start = (uintptr_t)__start_snug_text, end = (uintptr_t)__stop_snug_text;
  return start ? address >= start && address < end : object == 0;
}

__attribute__((noinline)) void unwind(struct call_stack *stack) {
  struct registers frame = read_registers();
  stack->hash = stack->depth = stack->object_count = 0;
  while (frame.pc && stack->depth < STACK_FRAMES) {
    uintptr_t call = frame.pc - 1; /* a return address may already be in the next function */
    const struct object *object = object_at(stack, call);
    if (!object)
      return;
    size_t index = (size_t)(object - stack->objects);
    uint64_t key = hash_add(object->key, call);
    if (stack->depth || !is_own_code(index, call)) {
      stack->frames[stack->depth++] = frame_make(index, call - object->bias);
      stack->hash = hash_add(stack->hash, key);
    }
    if (!step_to_caller(&frame, cached_rule(object, call, key)))
      return;
  }
}

void unwind_describe(const struct object *object, struct profile_object *record,
                     void (*link)(const char *path, char *text, size_t size)) {
  memset(record, 0, sizeof *record);
  if (object->build_id_size && object->build_id_size <= sizeof record->build_id) {
    record->build_id_size = (uint32_t)object->build_id_size;
    memcpy(record->build_id, object->build_id, object->build_id_size);
  }
  size_t room = sizeof record->path - 1;
  if (*object->name != '/')
    link(*object->name ? "/proc/self/cwd" : "/proc/self/exe", record->path, room);
  char *end = record->path + strlen(record->path);
  if (*object->name && *object->name != '/')
    *end++ = '/';
  for (const char *name = object->name; *name && end < record->path + room;)
    *end++ = *name++;
}
