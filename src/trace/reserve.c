#include "reserve.h"

#include "memlib.h"

#include "io/message.h"

#include <errno.h>
#include <inttypes.h>

bool reserve_heap(const trace *source, size_t alignment, uint64_t limit) {
  if (!limit)
    limit = trace_ample_heap(source, alignment);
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
