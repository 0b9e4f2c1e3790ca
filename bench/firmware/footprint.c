/* The least program that uses a heap: what it links beside main is the heap's code. */
#include "subject.h"

int main(void) {
  if (!subject_init(4096))
    return 1;
  subject_free(subject_malloc(1));
  return 0;
}
