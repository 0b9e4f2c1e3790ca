/* Writes the settings of the config.h that it is compiled with to the file that it is given, as a
 * key file. Courses write them as expressions, so the compiler evaluates them. */
#include <stdio.h>

#define PRINT(name) fprintf(out, #name "=%.17g\n", (double)(name))

int main(int argc, char **argv) {
  FILE *out = argc == 2 ? fopen(argv[1], "w") : NULL;
  if (!out)
    return 1;
  fputs("[config]\n", out);
#ifdef UTIL_WEIGHT
  PRINT(UTIL_WEIGHT);
#endif
#ifdef AVG_LIBC_THRUPUT
  PRINT(AVG_LIBC_THRUPUT);
#endif
#ifdef REQ_SPACE
  PRINT(REQ_SPACE);
#endif
#ifdef MIN_SPACE
  PRINT(MIN_SPACE);
#endif
#ifdef MAX_SPACE
  PRINT(MAX_SPACE);
#endif
#ifdef MIN_SPEED
  PRINT(MIN_SPEED);
#endif
#ifdef MAX_SPEED
  PRINT(MAX_SPEED);
#endif
#ifdef MIN_THROUGHPUT
  PRINT(MIN_THROUGHPUT);
#endif
#ifdef MAX_THROUGHPUT
  PRINT(MAX_THROUGHPUT);
#endif
#ifdef REQ_SPEED_RATIO
  PRINT(REQ_SPEED_RATIO);
#endif
#ifdef MIN_SPEED_RATIO
  PRINT(MIN_SPEED_RATIO);
#endif
#ifdef MAX_SPEED_RATIO
  PRINT(MAX_SPEED_RATIO);
#endif
#ifdef ALIGNMENT
  PRINT(ALIGNMENT);
#endif
#ifdef MAX_HEAP
  PRINT(MAX_HEAP);
#endif
#ifdef MAX_HEAP_SIZE
  PRINT(MAX_HEAP_SIZE);
#endif
#ifdef MAX_DENSE_HEAP
  PRINT(MAX_DENSE_HEAP);
#endif
#ifdef TRACEDIR
  fprintf(out, "TRACEDIR=%s\n", TRACEDIR);
#endif
#ifdef DEFAULT_TRACEFILES
  static const char *const traces[] = {DEFAULT_TRACEFILES};
  fputs("DEFAULT_TRACEFILES=", out);
  for (size_t i = 0; i < sizeof traces / sizeof *traces && traces[i]; i++)
    fprintf(out, "%s;", traces[i]);
#endif
  return fclose(out) != 0;
}
