/* FreeRTOS's heap interface: link this in place of heap_4.c or heap_5.c. The heap has
 * configTOTAL_HEAP_SIZE bytes if that is defined, and any regions of vPortDefineHeapRegions. */
#include "port.h"

#define MPU_WRAPPERS_INCLUDED_FROM_API_FILE
#include "FreeRTOS.h"
#include "task.h"

#include <string.h>

#ifndef SNUG_PORT_ALIGNMENT
#define SNUG_PORT_ALIGNMENT (portBYTE_ALIGNMENT < 4 ? 4 : portBYTE_ALIGNMENT)
#endif

#ifndef configHEAP_CLEAR_MEMORY_ON_FREE
#define configHEAP_CLEAR_MEMORY_ON_FREE 0
#endif

#if configASSERT_DEFINED
static void on_misuse(void *context, snug_misuse misuse, const void *pointer) {
  (void)context, (void)pointer;
  configASSERT(!misuse);
}
#else
#define on_misuse NULL
#endif

/* There is no lock here. The functions below suspend the scheduler, around their trace macros too.
 */
static const snug_heap_config config = {
    .alignment = SNUG_PORT_ALIGNMENT,
    .settings = configHEAP_CLEAR_MEMORY_ON_FREE ? SNUG_CLEAR_ON_FREE : 0,
    .on_misuse = on_misuse,
    PORT_HOOKS};
#undef on_misuse

PRIVILEGED_DATA static snug_heap *heap;

#if defined(configTOTAL_HEAP_SIZE) && configAPPLICATION_ALLOCATED_HEAP
extern uint8_t ucHeap[configTOTAL_HEAP_SIZE];
#elif defined(configTOTAL_HEAP_SIZE)
PRIVILEGED_DATA static _Alignas(8) uint8_t ucHeap[configTOTAL_HEAP_SIZE];
#endif

/* Call this, and use its heap, with the scheduler suspended or not yet started. */
snug_heap *snug_freertos_heap(void) {
#ifdef configTOTAL_HEAP_SIZE
  if (!heap)
    heap = snug_heap_init(ucHeap, sizeof ucHeap, &config);
#endif
  configASSERT(heap);
  return heap;
}

void vPortDefineHeapRegions(const HeapRegion_t *const regions) {
  /* The first call may come early in start-up, when resuming would leave interrupts masked. */
  bool is_in_use = heap;
  if (is_in_use)
    vTaskSuspendAll();
  for (const HeapRegion_t *each = regions; each->xSizeInBytes; each++) {
#ifndef configTOTAL_HEAP_SIZE
    if (!heap) {
      heap = snug_heap_init(each->pucStartAddress, each->xSizeInBytes, &config);
      configASSERT(heap);
      continue;
    }
#endif
    if (!snug_heap_add_region(snug_freertos_heap(), each->pucStartAddress, each->xSizeInBytes)) {
      configASSERT(0);
    }
  }
  if (is_in_use)
    (void)xTaskResumeAll();
}

/* As under heap_4, a request for 0 bytes fails. */
void *pvPortMalloc(size_t size) {
  vTaskSuspendAll();
  void *pointer = size ? snug_heap_malloc(snug_freertos_heap(), size) : NULL;
  traceMALLOC(pointer, size);
  (void)xTaskResumeAll();
#if configUSE_MALLOC_FAILED_HOOK
  if (!pointer)
    vApplicationMallocFailedHook();
#endif
  return pointer;
}

void *pvPortCalloc(size_t count, size_t size) {
  void *pointer = size && count > SIZE_MAX / size ? NULL : pvPortMalloc(count * size);
  return pointer ? memset(pointer, 0, count * size) : NULL;
}

void vPortFree(void *pointer) {
  if (!pointer)
    return;
  vTaskSuspendAll();
  traceFREE(pointer, snug_heap_usable_size(heap, pointer));
  snug_heap_free(heap, pointer);
  (void)xTaskResumeAll();
}

/* As under heap_4, these two only read, take no lock, and give 0 before the heap's first use. */

size_t xPortGetFreeHeapSize(void) {
  return heap ? snug_heap_get_stats(heap).free : 0;
}

size_t xPortGetMinimumEverFreeHeapSize(void) {
  return heap ? snug_heap_get_stats(heap).least_free : 0;
}

void xPortResetHeapMinimumEverFreeHeapSize(void) {
  vTaskSuspendAll();
  snug_heap_reset_peak(snug_freertos_heap());
  (void)xTaskResumeAll();
}

static bool count_free_block(void *context, const snug_block *block) {
  HeapStats_t *stats = context;
  if (block->kind != SNUG_BLOCK_FREE && block->kind != SNUG_BLOCK_FREE_SLOT)
    return true;
  if (block->size > stats->xSizeOfLargestFreeBlockInBytes)
    stats->xSizeOfLargestFreeBlockInBytes = block->size;
  if (!stats->xNumberOfFreeBlocks++ || block->size < stats->xSizeOfSmallestFreeBlockInBytes)
    stats->xSizeOfSmallestFreeBlockInBytes = block->size;
  return true;
}

void vPortGetHeapStats(HeapStats_t *result) {
  vTaskSuspendAll();
  snug_heap_stats stats = snug_heap_get_stats(snug_freertos_heap());
  *result = (HeapStats_t){.xAvailableHeapSpaceInBytes = stats.free,
                          .xMinimumEverFreeBytesRemaining = stats.least_free,
                          .xNumberOfSuccessfulAllocations = stats.allocations,
                          .xNumberOfSuccessfulFrees = stats.frees};
  snug_heap_walk(heap, count_free_block, result);
  (void)xTaskResumeAll();
}

void vPortInitialiseBlocks(void) {}

void vPortHeapResetState(void) {
  heap = NULL;
}
