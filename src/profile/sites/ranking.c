#include "ranking.h"

static int compare_sites(const void *first, const void *second) {
  const ranked_site *a = first, *b = second;
  if (a->amount.bytes != b->amount.bytes)
    return a->amount.bytes > b->amount.bytes ? -1 : 1;
  return a->caller < b->caller ? -1 : 1;
}

GArray *rank_sites(const heap_profile *profile, measure which) {
  /* Stacks that differ only within their wrappers have one caller. */
  uint32_t count = call_tree_size(profile->callers);
  double *bytes_of = g_new0(double, count);
  g_autoptr(GHashTable) sites =
      g_hash_table_new_full(call_frame_hash, call_frame_equal, g_free, g_free);
  for (unsigned i = 0; i < profile->stacks->len; i++) {
    const profile_stack *stack = &g_array_index(profile->stacks, profile_stack, i);
    call_frame place = *call_tree_frame(profile->callers, stack->caller);
    place.parent = 0;
    ranked_site *site = g_hash_table_lookup(sites, &place);
    if (!site)
      g_hash_table_insert(sites, g_memdup2(&place, sizeof place), site = g_new0(ranked_site, 1));
    site->amount.bytes += stack->amounts[which].bytes;
    site->amount.blocks += stack->amounts[which].blocks;
    if ((bytes_of[stack->caller] += stack->amounts[which].bytes) > site->caller_bytes) {
      site->caller = stack->caller;
      site->caller_bytes = bytes_of[stack->caller];
    }
  }
  g_free(bytes_of);
  GArray *ranked = g_array_new(FALSE, FALSE, sizeof(ranked_site));
  GHashTableIter each;
  g_hash_table_iter_init(&each, sites);
  for (void *site; g_hash_table_iter_next(&each, NULL, &site);)
    if (((ranked_site *)site)->amount.bytes >= 1)
      g_array_append_vals(ranked, site, 1);
  g_array_sort(ranked, compare_sites);
  return ranked;
}
