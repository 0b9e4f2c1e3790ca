/* Reads call frame information: the tables in .eh_frame that say, for each instruction, where the
 * caller's registers are. C++ exceptions use the same tables, so stripped programs have them too.
 *
 * Only what a backtrace needs is followed: the stack pointer, the frame pointer and the return
 * address. */
#ifndef SNUG_SAMPLER_CFI_H
#define SNUG_SAMPLER_CFI_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* How to get from a frame to its caller's. The CFA, or canonical frame address, is the caller's
 * stack pointer. Slots are counted in words from it, and 0 means that the register is not saved. */
struct cfi_rule {
  uint32_t cfa_offset : 30, cfa_base : 2;
  int16_t fp_slot, return_slot;
};

enum cfi_base {
  CFA_UNKNOWN, /* the stack ends here, or cannot be followed further */
  CFA_FROM_SP,
  CFA_FROM_FP
};

struct cfi_rule cfi_find_rule(const uint8_t *eh_frame_hdr, uintptr_t address);

#pragma GCC visibility pop

#endif
