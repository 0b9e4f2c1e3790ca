#include "heap_limit.h"

#include "message.h"
#include "option.h"

#include "lab/memlib.h"

#include <errno.h>
#include <inttypes.h>

static uint64_t heap_limit;

static gboolean parse_heap_limit(const char *option, const char *value, void *data,
                                 GError **error) {
  (void)data;
  return option_bytes(option, value, &heap_limit, error);
}

const GOptionEntry heap_limit_options[] = {
    {"heap-limit", 0, 0, G_OPTION_ARG_CALLBACK, parse_heap_limit,
     "How far the heap may grow, such as 64M", "SIZE"},
    G_OPTION_ENTRY_NULL,
};

uint64_t heap_limit_for_solution(const trace *source, const lab_rules *rules) {
  return heap_limit ? heap_limit : trace_heap_limit(source, rules);
}

uint64_t heap_limit_for_strategy(const trace *source, const lab_rules *rules) {
  return heap_limit ? heap_limit : trace_ample_heap(source, rules->alignment);
}

bool heap_limit_open(const trace *source, uint64_t limit) {
  uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * mem_pagesize();
  if (source->peak_bytes > memory)
    fail("%s: the peak of %" PRIu64 " live bytes is more than this machine's memory", source->path,
         source->peak_bytes);
  else if (memlib_open(limit) != 0)
    fail("%s: cannot reserve %" PRIu64 " bytes of address space for the heap: %s", source->path,
         limit, g_strerror(errno));
  else
    return true;
  return false;
}
