/* ports/freertos.c under the real kernel: tasks that preempt one another share the heap. Exits with
 * 0, or prints the line of the check that failed. */
#include "FreeRTOS.h"
#include "task.h"

#include <snug/heap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORKERS = 3, BLOCKS = 20, STEPS = 20000 };

static volatile unsigned finished, failures, misuses;
static volatile bool expects_misuse;

void test_assert(int holds, int line) {
  misuses += !holds;
  if (!holds && !expects_misuse) {
    printf("the check at line %d failed\n", line);
    exit(1);
  }
}

void vApplicationMallocFailedHook(void) {
  failures++;
}

/* Fills each block with its own number, and expects to find that there again. */
static void work(void *number) {
  unsigned char *blocks[BLOCKS] = {NULL}, fill = (unsigned char)(uintptr_t)number;
  size_t sizes[BLOCKS] = {0};
  uint32_t seed = fill;
  for (size_t step = 0; step < STEPS + BLOCKS; step++) {
    seed = seed * 1664525 + 1013904223;
    size_t i = step < STEPS ? (seed >> 24) % BLOCKS : step - STEPS;
    configASSERT(!blocks[i] || (blocks[i][0] == fill && blocks[i][sizes[i] - 1] == fill));
    vPortFree(blocks[i]);
    sizes[i] = 1 + (seed >> 8) % 300;
    blocks[i] = step < STEPS ? memset(pvPortMalloc(sizes[i]), fill, sizes[i]) : NULL;
  }
  taskENTER_CRITICAL();
  finished++;
  taskEXIT_CRITICAL();
  vTaskDelete(NULL);
}

static void check_statistics(size_t free_at_start) {
  HeapStats_t stats;
  vPortGetHeapStats(&stats);
  configASSERT(stats.xAvailableHeapSpaceInBytes == free_at_start);
  configASSERT(stats.xNumberOfSuccessfulFrees == WORKERS * (STEPS + 2));
  configASSERT(stats.xNumberOfSuccessfulAllocations == stats.xNumberOfSuccessfulFrees + 4);
  configASSERT(stats.xNumberOfFreeBlocks > 0 && stats.xSizeOfSmallestFreeBlockInBytes > 0 &&
               stats.xSizeOfLargestFreeBlockInBytes > free_at_start / 2);
  configASSERT(xPortGetMinimumEverFreeHeapSize() < free_at_start - WORKERS * BLOCKS * 100);
  xPortResetHeapMinimumEverFreeHeapSize();
  configASSERT(xPortGetMinimumEverFreeHeapSize() == free_at_start);
}

static void check_failures(void) {
  configASSERT(!failures && !pvPortMalloc(1 << 20) && failures == 1);
  configASSERT(!pvPortCalloc(SIZE_MAX / 2 + 2, 2));
  char *block = pvPortCalloc(10, 10);
  configASSERT(block && !block[0] && !block[99]);
  vPortFree(block);
  expects_misuse = true;
  vPortFree(block);
  expects_misuse = false;
  configASSERT(misuses == 1);
}

static void supervise(void *unused) {
  (void)unused;
  size_t free_at_start = xPortGetFreeHeapSize();
  for (uintptr_t number = 1; number <= WORKERS; number++)
    configASSERT(xTaskCreate(work, "work", configMINIMAL_STACK_SIZE, (void *)number, 1, NULL));
  /* The idle task frees the workers' stacks. */
  while (finished < WORKERS || uxTaskGetNumberOfTasks() > 2)
    vTaskDelay(10);
  vTaskDelay(10);
  check_statistics(free_at_start);
  check_failures();
  configASSERT(!snug_heap_check(snug_freertos_heap()).invariant);
  puts("passed");
  exit(0);
}

int main(void) {
#ifdef WITH_REGIONS
  static uint8_t small[10 * 1024], large[24 * 1024];
  vPortDefineHeapRegions((HeapRegion_t[]){{small, sizeof small}, {large, sizeof large}, {NULL, 0}});
#endif
  configASSERT(xTaskCreate(supervise, "supervise", 1024, NULL, 2, NULL));
  vTaskStartScheduler();
  return 1;
}
