#include "layer.h"

#include <string.h>

layer layer_new(GArray *pieces) {
  return (layer){pieces, g_array_new(FALSE, FALSE, sizeof(unsigned)),
                 g_array_new(FALSE, FALSE, sizeof(unsigned))};
}

void layer_free(layer *self) {
  g_array_unref(self->rows);
  g_array_unref(self->earlier_rows);
}

static piece *piece_at(const layer *self, const GArray *rows, unsigned index) {
  return &g_array_index(self->pieces, piece, g_array_index(rows, unsigned, index));
}

static bool looks_alike(const piece *a, const piece *b) {
  size_t skipped = sizeof a->when;
  return memcmp((const char *)a + skipped, (const char *)b + skipped, sizeof *a - skipped) == 0;
}

void layer_update(layer *self, const GArray *picture, size_t moment) {
  GArray *old = self->rows;
  self->rows = g_array_set_size(self->earlier_rows, picture->len);
  self->earlier_rows = old;
  for (unsigned from = 0, to = 0; from < old->len || to < picture->len;) {
    piece *was = from < old->len ? piece_at(self, old, from) : NULL;
    piece *is = to < picture->len ? &g_array_index(picture, piece, to) : NULL;
    if (was && is && looks_alike(was, is)) {
      g_array_index(self->rows, unsigned, to++) = g_array_index(old, unsigned, from++);
    } else if (was && (!is || was->start <= is->start)) {
      was->when.life = (int64_t)moment - was->when.born;
      from++;
    } else if (is) {
      is->when.born = (int64_t)moment;
      g_array_index(self->rows, unsigned, to++) = self->pieces->len;
      g_array_append_vals(self->pieces, is, 1);
    }
  }
}

static const piece *find(const layer *self, const GArray *rows, int64_t address) {
  for (unsigned i = 0; i < rows->len; i++) {
    const piece *each = piece_at(self, rows, i);
    if (address < each->start + each->size)
      return address >= each->start ? each : NULL;
  }
  return NULL;
}

const piece *layer_find(const layer *self, int64_t address) {
  return find(self, self->rows, address);
}

const piece *layer_find_earlier(const layer *self, int64_t address) {
  return find(self, self->earlier_rows, address);
}
