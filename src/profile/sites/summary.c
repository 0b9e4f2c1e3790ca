#include "summary.h"

#include "ranking.h"

#include "io/message.h"
#include "io/text.h"

#include <inttypes.h>

enum {
  SHOWN_CALLERS = 3,
  LONGEST_NAME = 100, /* in characters */
  LEAST_PERCENT = 1,  /* a smaller site is mostly the noise of sampling */
  INDENT = 19
};

static void print_frame(FILE *stream, const call_frame *frame, text_style emphasis) {
  g_autofree char *name = call_frame_name(frame);
  bool is_long = text_width(name) > LONGEST_NAME;
  if (is_long)
    *g_utf8_offset_to_pointer(name, LONGEST_NAME) = '\0';
  fprintf(stream, "%s%s%s%s", style(stream, emphasis), name, is_long ? "..." : "",
          style(stream, STYLE_PLAIN));
  g_autofree char *file = g_path_get_basename(frame->file);
  if (*frame->file)
    fprintf(stream, "  %s:%u", file, frame->line);
  else if (*frame->object && call_frame_has_symbol(frame))
    fprintf(stream, "  %s", frame->object);
  fputc('\n', stream);
}

/* Callers without a symbol are passed over, as long as the same object has one further out. */
static uint32_t next_caller(const call_tree *tree, uint32_t index) {
  uint32_t first = call_tree_frame(tree, index)->parent;
  const char *object = call_tree_frame(tree, first)->object;
  for (index = first; index && call_tree_frame(tree, index)->object == object;
       index = call_tree_frame(tree, index)->parent)
    if (call_frame_has_symbol(call_tree_frame(tree, index)))
      return index;
  return first;
}

static void print_site(FILE *stream, const call_tree *tree, const ranked_site *site, double total) {
  g_autofree char *size = text_size(site->amount.bytes);
  fprintf(stream, "  %10s %3.0f%%  ", size, 100 * site->amount.bytes / total);
  print_frame(stream, call_tree_frame(tree, site->caller), STYLE_BOLD);
  double share = 100 * site->caller_bytes / site->amount.bytes;
  uint32_t caller = site->caller;
  for (int shown = 0; shown < SHOWN_CALLERS && (caller = next_caller(tree, caller)); shown++) {
    fprintf(stream, "%*s", INDENT + 2, "");
    if (shown == 0 && share < 99.5)
      fprintf(stream, "%.0f%% ", share);
    fputs("from ", stream);
    print_frame(stream, call_tree_frame(tree, caller), STYLE_PLAIN);
  }
}

void summary_print_sites(FILE *stream, const heap_profile *profile, measure which,
                         const char *title, unsigned most) {
  g_autoptr(GArray) sites = rank_sites(profile, which);
  struct profile_amount total = {0};
  for (unsigned i = 0; i < sites->len; i++) {
    total.bytes += g_array_index(sites, ranked_site, i).amount.bytes;
    total.blocks += g_array_index(sites, ranked_site, i).amount.blocks;
  }
  g_autofree char *size = text_size(total.bytes);
  fprintf(stream, "\n%s%s:%s ", style(stream, STYLE_BOLD), title, style(stream, STYLE_PLAIN));
  if (sites->len)
    fprintf(stream, "about %s in %.0f block%s\n", size, total.blocks,
            total.blocks < 1.5 ? "" : "s");
  else
    fputs("nothing that was sampled\n", stream);
  for (unsigned i = 0; i < MIN(most, sites->len); i++) {
    const ranked_site *site = &g_array_index(sites, ranked_site, i);
    if (i == 0 || 100 * site->amount.bytes >= LEAST_PERCENT * total.bytes)
      print_site(stream, profile->callers, site, total.bytes);
  }
}

void summary_note_gaps(const heap_profile *profile) {
  if (profile->header.dropped)
    note("the profile was full, and left out %" PRIu64 " samples; a larger rate takes fewer",
         profile->header.dropped);
  if (profile->header.is_cut_short)
    note("the profile stops early, since its disk was full");
}
