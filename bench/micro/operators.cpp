extern "C" {
#include "operators.h"
}

void *operator_new(size_t size) {
  return ::operator new(size);
}

void operator_delete(void *block, size_t size) {
  ::operator delete(block, size);
}
