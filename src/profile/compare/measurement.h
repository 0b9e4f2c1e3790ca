/* Runs the command of a race once, and measures its time and memory. */
#ifndef SNUG_PROFILE_COMPARE_MEASUREMENT_H
#define SNUG_PROFILE_COMPARE_MEASUREMENT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum metric { WALL_SECONDS, CPU_SECONDS, PEAK_RSS_BYTES, METRIC_COUNT } metric;

typedef struct measurement {
  double figures[METRIC_COUNT];
  int wait_status;
  uint32_t output_crc; /* of standard output, which is not kept */
  bool left_processes; /* in its process group, which the figures do not include */
} measurement;

typedef struct measurement_setup {
  char **arguments;
  char **environment;
  int64_t input_offset; /* from which the command reads our standard input; -1 for no input */
  bool shows_errors;    /* passes the command's standard error on */
} measurement_setup;

/* The run lasts until the command has exited and its standard output is closed. Whatever it leaves
 * running in its process group is killed. On failure, prints why and returns false. */
bool measurement_take(measurement_setup setup, measurement *result);

#endif
