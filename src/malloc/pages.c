#include "pages.h"

#include "report.h"

/* Not every x86-64 can count bits in one instruction, and the commonest masks need no counting. */
static SNUG_HOT size_t frame_bytes(uint64_t frames) {
  if (!(frames & (frames - 1)))
    return frames ? FRAME : 0;
  return !~frames ? CHUNK : (size_t)__builtin_popcountll(frames) * FRAME;
}

static SNUG_HOT void clear_dirty(struct pool *pool, struct chunk *chunk, uint64_t frames) {
  if (!(frames &= chunk->dirty))
    return;
  pool->dirty -= frame_bytes(frames);
  if (!(chunk->dirty ^= frames))
    ring_remove(&pool->coldest, &chunk->link);
}

struct span pages_committed_part(struct area *area, struct span span) {
  size_t end = round_down(span.end, os_page) / FRAME;
  size_t first =
      bitmap_find(committed_frames(area), round_up(span.start, os_page) / FRAME, end, true);
  return (struct span){first * FRAME,
                       bitmap_find_last(committed_frames(area), first, end, true) * FRAME};
}

void pages_take(struct area *area, struct span span) {
  struct pool *pool = area->pool;
  size_t end = round_up(span.end, os_page), clean = 0;
  for (size_t at = round_down(span.start, os_page) / FRAME; at < end / FRAME; at = next_word(at)) {
    struct chunk *chunk = &area->chunks[at / 64];
    uint64_t frames = word_mask(at, end / FRAME);
    ASSERT(area_is_mapped(area, at * FRAME));
    clear_dirty(pool, chunk, frames);
    clean += frame_bytes(frames & ~chunk->committed);
    chunk->committed |= frames;
  }
  if (!clean)
    return;
  size_t fresh = at_most(clean, excess(end, area->ever_used_end));
  size_t again = at_most(clean - fresh, pool->purged);
  area->ever_used_end = at_least(area->ever_used_end, end);
  pool->committed += clean;
  pool->grown += fresh;
  pool->purged -= again;
  pool->refaulted += again;
}

/* In the chunks that the span touches, every committed page of `around` becomes dirty. That takes
 * in pages that the kernel refused before, so that their chunk can be unmapped once it is all free.
 */
void pages_give(struct area *area, struct span span, struct span around) {
  struct pool *pool = area->pool;
  size_t start = at_least(round_down(span.start, CHUNK), round_up(around.start, os_page));
  size_t end = at_most(round_up(span.end, CHUNK), round_down(around.end, os_page));
  for (size_t at = start / FRAME; at < end / FRAME; at = next_word(at)) {
    struct chunk *chunk = &area->chunks[at / 64];
    uint64_t frames = word_mask(at, end / FRAME) & chunk->committed & ~chunk->dirty;
    if (!frames)
      continue;
    if (chunk->dirty)
      ring_remove(&pool->coldest, &chunk->link);
    ring_append(&pool->coldest, &chunk->link);
    chunk->dirty |= frames;
    pool->dirty += frame_bytes(frames);
  }
}

/* A table has a byte for every `share` bytes of the area. Its pages that describe only clean pages,
 * some of them in the span, hold nothing of use. */
static void purge_table(struct area *area, size_t table, size_t share, struct span span) {
  size_t covered = share * os_page;
  for (size_t at = round_down(span.start, covered); at < span.end; at += covered) {
    size_t end = (at + covered) / FRAME, page = table + at / share;
    if (area_is_mapped(area, page) &&
        bitmap_find(committed_frames(area), at / FRAME, end, true) == end)
      os_purge(area_at(area, page), os_page);
  }
}

static void split_huge_page(struct area *area, size_t page) {
  struct chunk *chunk = &area->chunks[round_down(page, 2 * MIB) / CHUNK];
  if (!chunk->is_split && page >= SMALL_AREA)
    os_split_huge_page(area_at(area, page));
  chunk->is_split = true;
}

/* The kernel does not purge locked pages, but a chunk that has no others can be unmapped. */
static bool release_span(struct area *area, struct span *span) {
  area_forbid_huge_pages(area, span->end);
  split_huge_page(area, span->start);
  split_huge_page(area, span->end - os_page);
  if (os_purge(area_at(area, span->start), span->end - span->start))
    return true;
  const struct chunk *chunk = &area->chunks[span->start / CHUNK];
  struct span whole = {round_down(span->start, CHUNK), round_down(span->start, CHUNK) + CHUNK};
  bool is_unmapped = chunk->dirty == chunk->committed && area_unmap(area, whole.start, whole.end);
  *span = is_unmapped ? whole : (struct span){span->start, at_most(span->end, whole.end)};
  return is_unmapped;
}

/* From the first dirty page of the coldest chunk to the last before one that is in use, so that one
 * system call serves runs with only clean pages between them. It goes on into the chunks above
 * while they are also the next coldest, as those of one large block are. */
static struct span coldest_span(struct area *area, const struct chunk *chunk, size_t bytes) {
  size_t first = (size_t)(chunk - area->chunks) * 64 + lowest_bit(chunk->dirty), end = first;
  size_t most = first + round_up(at_most(bytes, AREA_BYTES), os_page) / FRAME;
  for (bool goes_on = true; goes_on && end < most; chunk++) {
    uint64_t in_use = chunk->committed & ~chunk->dirty & word_mask(end, SIZE_MAX);
    end = in_use ? round_down(end, 64) + lowest_bit(in_use) : next_word(end);
    goes_on = !in_use && chunk->link.next == &chunk[1].link;
  }
  end = bitmap_find_last(dirty_frames(area), first, at_most(end, most), true);
  return (struct span){first * FRAME, end * FRAME};
}

/* Pages that the kernel refuses stay committed, and are not tried again until their next free. */
size_t pages_purge(struct pool *pool, size_t bytes) {
  size_t committed = pool->committed;
  for (size_t left = excess(pool->dirty, bytes); pool->dirty > left;) {
    struct area *area = area_of(pool->coldest);
    struct span span = coldest_span(area, (struct chunk *)pool->coldest, pool->dirty - left);
    bool is_released = release_span(area, &span);
    for (size_t at = span.start / FRAME; at < span.end / FRAME; at = next_word(at)) {
      struct chunk *chunk = &area->chunks[at / 64];
      uint64_t frames = word_mask(at, span.end / FRAME) & chunk->dirty;
      clear_dirty(pool, chunk, frames);
      chunk->committed ^= is_released ? frames : 0;
      pool->committed -= is_released ? frame_bytes(frames) : 0;
    }
    purge_table(area, offsetof(struct area, map), FRAME / sizeof *area->map, span);
    purge_table(area, AREA_BITMAPS, BITMAP_SHARE, span);
  }
  pool->purged += committed - pool->committed;
  return committed - pool->committed;
}

/* A gap between mapped chunks costs one of the 65,530 mappings that Linux allows. So it must have a
 * chunk for each area that there is, which bounds the gaps of any process by AREA_CHUNKS. */
void pages_unmap_clean(struct pool *pool) {
  RING_EACH(link, pool->areas) {
    struct area *area = area_of(link);
    for (size_t start = sizeof *area, at = start; at <= AREA_BITMAPS; at += CHUNK)
      if (at == AREA_BITMAPS || !area_is_mapped(area, at) || area->chunks[at / CHUNK].committed) {
        if (start < at && (at - start >= area_count * CHUNK || !area_is_mapped(area, at)))
          area_unmap(area, start, at);
        start = at + CHUNK;
      }
  }
}
