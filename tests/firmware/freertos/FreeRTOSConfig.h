/* The kernel's configuration for the test of ports/freertos, on qemu's MPS2 board. */
#ifndef FREERTOS_CONFIG_H
#define FREERTOS_CONFIG_H

#define configCPU_CLOCK_HZ 25000000
#define configTICK_RATE_HZ 10000 /* so that tasks are often preempted inside the heap */
#define configUSE_PREEMPTION 1
#define configUSE_16_BIT_TICKS 0
#define configMAX_PRIORITIES 3
#define configMINIMAL_STACK_SIZE 256
#define configKERNEL_INTERRUPT_PRIORITY 255
#define configMAX_SYSCALL_INTERRUPT_PRIORITY 128
#define configUSE_IDLE_HOOK 0
#define configUSE_TICK_HOOK 0
#define configCHECK_HANDLER_INSTALLATION 0
#define INCLUDE_vTaskDelay 1
#define INCLUDE_vTaskDelete 1

#ifndef WITH_REGIONS
#define configTOTAL_HEAP_SIZE (32 * 1024)
#endif
#define configUSE_MALLOC_FAILED_HOOK 1

void test_assert(int holds, int line);
#define configASSERT(condition) test_assert(!!(condition), __LINE__)

#endif
