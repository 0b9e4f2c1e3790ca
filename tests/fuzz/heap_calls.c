/* Drives the region heap through the shadow model. The first four bytes choose the heap. */
#include "heap/model.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 4)
    return 0;
  snug_heap_config config = {.strategy = rig_strategies[data[0] % RIG_STRATEGIES].strategy,
                             .alignment = (size_t)8 << data[1] / RIG_SETTINGS % 8};
  config.settings = config.strategy ? data[1] % RIG_SETTINGS : data[1] % 4 / 3 * SNUG_NO_SLABS;
  enum rig_source source = (enum rig_source)(data[2] % RIG_SOURCES);
  if (!rig_open(config, source, (size_t)data[3] * data[3] * 4, data[2] / RIG_SOURCES))
    return 0;
  const char *broken = model_run(data + 4, size - 4);
  if (broken) {
    fprintf(stderr, "broken: %s\n", broken);
    abort();
  }
  return 0;
}
