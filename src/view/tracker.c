#include "tracker.h"

#include <string.h>

tracker tracker_new(GArray *pieces) {
  return (tracker){pieces, g_array_new(FALSE, FALSE, sizeof(unsigned)),
                   g_array_new(FALSE, FALSE, sizeof(unsigned))};
}

void tracker_free(tracker *self) {
  g_array_unref(self->rows);
  g_array_unref(self->earlier_rows);
}

static piece *piece_at(const tracker *self, const GArray *rows, unsigned index) {
  return &g_array_index(self->pieces, piece, g_array_index(rows, unsigned, index));
}

static bool looks_alike(const piece *a, const piece *b) {
  size_t skipped = sizeof a->when;
  return memcmp((const char *)a + skipped, (const char *)b + skipped, sizeof *a - skipped) == 0;
}

void tracker_update(tracker *self, const GArray *snapshot, size_t moment) {
  GArray *old = self->rows;
  self->rows = g_array_set_size(self->earlier_rows, snapshot->len);
  self->earlier_rows = old;
  for (unsigned from = 0, to = 0; from < old->len || to < snapshot->len;) {
    piece *was = from < old->len ? piece_at(self, old, from) : NULL;
    piece *is = to < snapshot->len ? &g_array_index(snapshot, piece, to) : NULL;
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

static const piece *find(const tracker *self, const GArray *rows, int64_t address) {
  for (unsigned i = 0; i < rows->len; i++) {
    const piece *each = piece_at(self, rows, i);
    if (address < each->start + each->size)
      return address >= each->start ? each : NULL;
  }
  return NULL;
}

const piece *tracker_find(const tracker *self, int64_t address) {
  return find(self, self->rows, address);
}

const piece *tracker_find_earlier(const tracker *self, int64_t address) {
  return find(self, self->earlier_rows, address);
}
