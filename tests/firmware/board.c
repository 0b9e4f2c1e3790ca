/* The vector table for qemu's MPS2 boards, whose memory at address 0 is RAM. A program links it
 * beside newlib's start-up code, and reaches the host by semihosting. */
#include <stdint.h>
#include <unistd.h>

void _start(void);

static void fault(void) {
  _exit(99);
}

/* FreeRTOS replaces these. */
void vPortSVCHandler(void) __attribute__((weak, alias("fault")));
void xPortPendSVHandler(void) __attribute__((weak, alias("fault")));
void xPortSysTickHandler(void) __attribute__((weak, alias("fault")));

static void reset(void) {
#ifndef __ARM_FEATURE_UNALIGNED
  /* Code for a Cortex-M0 runs on the board's larger core, which is told to fault as an M0 would. */
  enum { UNALIGN_TRP = 1 << 3 };
  *(volatile uint32_t *)0xe000ed14 |= UNALIGN_TRP;
#endif
  _start();
}

__attribute__((section(".vectors"), used)) void (*const vectors[16])(void) = {
    [0] = (void (*)(void))0x20400000, /* the stack */
    [1] = reset,
    [3] = fault,
    [11] = vPortSVCHandler,
    [14] = xPortPendSVHandler,
    [15] = xPortSysTickHandler,
};
