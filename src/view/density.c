#include "density.h"

void density_cover(density *self, int64_t heap_size) {
  for (; (int64_t)DENSITY_CELLS << self->cell_log2 < heap_size; self->cell_log2++)
    for (size_t i = 0; i < DENSITY_CELLS; i++)
      self->payload[i] =
          i < DENSITY_CELLS / 2 ? self->payload[2 * i] + self->payload[2 * i + 1] : 0;
}

void density_count(density *self, int64_t address, int64_t size, int sign) {
  for (int64_t end = address + size; address < end;) {
    int64_t cell = address >> self->cell_log2;
    int64_t stop = MIN(end, (cell + 1) << self->cell_log2);
    self->payload[cell] += sign * (stop - address);
    address = stop;
  }
}

void density_snapshot(const density *self, int64_t heap_size, GArray *snapshot) {
  int64_t cell_size = (int64_t)1 << self->cell_log2;
  for (int64_t start = 0; start < heap_size; start += cell_size) {
    piece cell = {.kind = PIECE_SUMMARY,
                  .start = start,
                  .size = MIN(cell_size, heap_size - start),
                  .a = self->payload[start / cell_size]};
    g_array_append_val(snapshot, cell);
  }
}
