#include "interface.h"

#include "source.h"

#define PENN_STATE_CALL "\\bmm_(sbrk|memset|memcpy)\\b"

/* The first that matches is taken. */
static const interface interfaces[] = {
    /* Penn State renames memlib's functions. A solution that defines such a name is not from there.
     */
    {"(?s)\\A(?=.*\\bmm_init\\b)(?!.*" PENN_STATE_CALL
     "\\s*\\([^;{}()]*\\)\\s*\\{).*" PENN_STATE_CALL,
     "mm_", NULL,
     "-Dmm_sbrk=mem_sbrk -Dmm_heap_lo=mem_heap_lo -Dmm_heap_hi=mem_heap_hi "
     "-Dmm_heapsize=mem_heapsize -Dmm_pagesize=mem_pagesize -Dmm_memcpy=mem_memcpy "
     "-Dmm_memset=mem_memset"},
    {"\\bmm_init\\s*\\(\\s*range_t\\b", "mm_", NULL, "-DMM_TAKES_RANGES"},
    {"\\bmm_init\\b", "mm_", NULL, NULL},
    {"\\bsf_malloc\\b", "sf_", "stony_brook.c", NULL},
    {"\\bmyinit\\b", "my", "stanford.c", NULL},
    {"\\bmy_init\\b", "my_", "mit.c", NULL},
    {"\\*\\s*malloc\\s*\\([^;{}]*\\)\\s*\\{", "", "libc.c", "-fno-builtin"},
};

const interface *const interface_of_libc = &interfaces[G_N_ELEMENTS(interfaces) - 1];
const interface interface_of_user = {.prefix = "mm_"};

const interface *interface_of(const char *code) {
  for (size_t i = 0; i < G_N_ELEMENTS(interfaces); i++)
    if (source_has(interfaces[i].pattern, code))
      return &interfaces[i];
  return NULL;
}

rules_generation interface_generation(const char *code) {
  if (source_has("\\b(bool|_Bool)\\s+mm_init\\b", code))
    return RULES_MODERN;
  return source_has("\\bDRIVER\\b", code) && !source_has("\\bteam_t\\s+team\\b", code)
             ? RULES_2012
             : RULES_CLASSIC;
}
