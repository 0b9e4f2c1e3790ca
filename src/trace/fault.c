#include "fault.h"

#include "write.h"

#include <glib.h>
#include <inttypes.h>

char *fault_place(const trace *source, size_t op) {
  if (op >= source->op_count)
    return g_strdup_printf("%s: after the last operation", source->path);
  char text[TRACE_OP_TEXT_SIZE];
  return g_strdup_printf("%s:%u: \"%s\"", source->path, source->origins[op].line,
                         trace_op_text(source, op, text));
}

static char *describe_victim(const trace *source, const replay_fault *fault) {
  trace_origin origin = source->origins[MIN(fault->victim_op, source->op_count - 1)];
  return g_strdup_printf("block %u (%u bytes at 0x%" PRIx64 ", from line %u)", origin.id,
                         fault->victim_size, (uint64_t)fault->victim_offset, origin.line);
}

char *fault_cause(const trace *source, const replay_fault *fault) {
  g_autofree char *victim = describe_victim(source, fault);
  g_autofree char *block =
      g_strdup_printf("the block at %s0x%" PRIx64, fault->offset < 0 ? "-" : "",
                      fault->offset < 0 ? -(uint64_t)fault->offset : (uint64_t)fault->offset);
  uint64_t detail = fault->detail;
  switch ((replay_fault_kind)fault->kind) {
  case REPLAY_OK:
    break;
  case REPLAY_NO_START:
    return g_strdup("the allocator failed to make its heap");
  case REPLAY_NULL:
    return g_strdup("the allocator returned NULL, although the heap could have grown");
  case REPLAY_HEAP_LIMIT:
    return g_strdup("out of memory: the heap reached its limit (see --heap-limit)");
  case REPLAY_MISALIGNED:
    return g_strdup_printf("%s is not aligned to %" PRIu64 " bytes", block, detail);
  case REPLAY_OUTSIDE_HEAP:
    return g_strdup_printf("%s is not inside the heap, which ends at 0x%" PRIx64, block, detail);
  case REPLAY_OVERLAP:
    return g_strdup_printf("%s overlaps the live %s", block, victim);
  case REPLAY_OVERWRITTEN:
    return g_strdup_printf("byte %" PRIu64 " of %s was overwritten while it was live", detail,
                           victim);
  case REPLAY_NOT_COPIED:
    return g_strdup_printf("realloc did not keep byte %" PRIu64 " of %s", detail, block);
  case REPLAY_NOT_ZEROED:
    return g_strdup_printf("calloc did not clear byte %" PRIu64 " of %s", detail, block);
  case REPLAY_NOT_FREED:
    return g_strdup("realloc to a size of 0 must free the block and return NULL");
  case REPLAY_OUT_OF_MEMORY:
    return g_strdup("snug itself has too little memory to replay this trace");
  }
  return g_strdup("no fault");
}

char *fault_text(const trace *source, const replay_fault *fault) {
  g_autofree char *place = fault_place(source, fault->op);
  g_autofree char *cause = fault_cause(source, fault);
  return g_strconcat(place, ": ", cause, NULL);
}
