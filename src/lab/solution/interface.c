#include "interface.h"

#include "source.h"

/* The first that matches is taken. */
static const interface interfaces[] = {
    /* Penn State renames memlib's functions. */
    {"(?s)\\A(?=.*\\bmm_init\\b)(?!.*\\bmem_sbrk\\b).*\\bmm_sbrk\\b", "mm_", NULL,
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
