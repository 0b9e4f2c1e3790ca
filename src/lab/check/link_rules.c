#include "link_rules.h"

#include "call.h"

typedef struct pointer {
  const job_event *variable; /* or NULL for a word of the heap */
  int64_t home;              /* of that word */
  const tagged_block *owner; /* the free block that holds it, or NULL */
  int64_t target;
} pointer;

static void add_word(GArray *pointers, const inspection *look, int64_t home,
                     const tagged_block *owner) {
  pointer added = {.home = home, .owner = owner, .target = inspection_target(look, home)};
  if (added.target >= 0)
    g_array_append_val(pointers, added);
}

/* The end of what the solution keeps for itself: the used blocks that mm_init made count too. */
static int64_t end_of_tables(const inspection *look) {
  int64_t end = look->format->first;
  for (const tagged_block *block; (block = tags_find(look->blocks, end)) && block->is_used &&
                                  block->header.writer->op == JOB_INIT;)
    end = block->end;
  return end;
}

/* Also fills `reached` with the free blocks that the pointers lead to. */
static GArray *find_pointers(const inspection *look, GHashTable *reached) {
  GArray *pointers = g_array_new(FALSE, FALSE, sizeof(pointer));
  for (GTreeNode *node = g_tree_node_first(look->heap->variables); node;
       node = g_tree_node_next(node)) {
    const job_event *variable = g_tree_node_value(node);
    pointer added = {.variable = variable, .target = inspection_meaning(look, variable->value)};
    if (added.target >= 0)
      g_array_append_val(pointers, added);
  }
  for (int64_t home = 0, end = end_of_tables(look); home + look->pointer_size <= end; home += 4)
    add_word(pointers, look, home, NULL);
  for (unsigned i = 0; i < pointers->len; i++) {
    int64_t target = g_array_index(pointers, pointer, i).target;
    const tagged_block *block = inspection_free_block(look, target);
    if (!block || !g_hash_table_add(reached, (void *)block))
      continue;
    for (int64_t link = 0; link < LINKS_PER_BLOCK; link++)
      add_word(pointers, look, inspection_link(look, block, link), block);
  }
  return pointers;
}

static char *describe(const inspection *look, const pointer *each) {
  if (!each->variable)
    return g_strdup_printf("the %s at %s", each->owner ? "link" : "list head", AT(each->home));
  g_autofree char *name = symbols_variable_at(look->names, each->variable);
  return g_strdup_printf("`%s`", name);
}

static const job_event *writer_of(const inspection *look, const pointer *each) {
  return each->variable ? NULL : snapshot_word(look->heap, each->home, look->pointer_size).writer;
}

/* A variable's reads are not seen, so it counts as followed if what it points to is read. */
static bool is_followed(const inspection *look, const pointer *each) {
  const snapshot *heap = look->heap;
  if (!each->variable)
    return snapshot_will_read(heap, each->home, each->home + look->pointer_size);
  int64_t links = look->format->has_lists ? LINKS_PER_BLOCK * look->pointer_size : 1;
  for (int64_t at = each->target - look->format->lead; at < each->target + links; at += 4)
    if (snapshot_will_read_through(heap, each->variable, at, at + 4))
      return true;
  return false;
}

/* A variable may just mark the heap's first block, or head a list of all blocks through their
 * headers. It is a free list's only if the payload is read for links while the block is in use. */
static bool is_taken_for_free(const inspection *look, const pointer *each,
                              const tagged_block *block) {
  if (!each->variable)
    return is_followed(look, each);
  const trial *run = look->heap->run;
  for (size_t i = look->heap->next_event; look->format->has_lists && i < run->outcome.event_count;
       i++) {
    const job_event *event = &run->events[i];
    if ((event->kind == EVENT_VARIABLE && event->offset == each->variable->offset) ||
        (event->kind == EVENT_WRITE && event->offset == block->start &&
         !call_marks_used(look, event)))
      return false;
    if (event->kind == EVENT_READ && event->offset >= inspection_link(look, block, 0) &&
        event->offset < inspection_link(look, block, LINKS_PER_BLOCK))
      return true;
  }
  return false;
}

/* The call's first write of a header that spans an offset. A split may have followed that merge. */
static const job_event *find_merge(const inspection *look, int64_t offset,
                                   const tagged_block *block) {
  const tag_format *format = look->format;
  const job_event *events = look->heap->run->events, *merge = block->header.sizer;
  for (size_t i = look->heap->next_event; i-- > 0 && events[i].op == look->heap->op;) {
    const job_event *each = &events[i];
    int64_t size = (int64_t)(each->value & ~(uint64_t)TAG_FLAGS);
    if (each->kind == EVENT_WRITE && each->size == format->width && size <= look->heap->heap_size &&
        (each->offset - format->first) % (2 * format->width) == 0 &&
        each->offset < offset - format->lead && offset < each->offset + size)
      merge = each;
  }
  return merge;
}

static violation *check_target(const inspection *look, const pointer *each) {
  const tagged_block *block = tags_find(look->blocks, each->target);
  if (!block || each->target < end_of_tables(look) ||
      each->target >= look->heap->heap_size - look->format->lead)
    return NULL;
  g_autofree char *name = describe(look, each);
  const layout_span *payload = inspection_payload(look, block);
  /* Where a block has ever started, a word of the solution's lies just below. */
  bool was_start = snapshot_word(look->heap, each->target - look->format->lead, 4).writer;
  if (!inspection_is_start(look, block, each->target) && (was_start || !each->variable) &&
      is_followed(look, each)) {
    violation *found =
        violation_new(look, each->target,
                      was_start ? find_merge(look, each->target, block) : block->header.writer,
                      was_start ? NULL : writer_of(look, each),
                      "%s points to %s, which is %sinside the block at %s", name, AT(each->target),
                      was_start ? "now " : "", AT(block->start));
    if (was_start) {
      found->second_cause = writer_of(look, each);
      found->blame =
          each->variable && !look->format->has_lists ? BLAME_STALE_VARIABLE : BLAME_STALE_LINK;
    }
    return found;
  }
  if (inspection_is_start(look, block, each->target) && payload &&
      is_taken_for_free(look, each, block))
    return violation_new(look, each->target, block->header.writer, writer_of(look, each),
                         "%s leads to block %u, which is in use", name, payload->id);
  return NULL;
}

/* Where the other link of the free block that a link leads to lies, or -1. */
static int64_t back_link(const inspection *look, const pointer *each) {
  const tagged_block *block = inspection_free_block(look, each->target);
  if (!each->owner || !block)
    return -1;
  return inspection_link(look, block, each->home == inspection_link(look, each->owner, 0));
}

/* Whether two blocks are ever made to point at each other: the links of a tree are not. */
static bool is_doubly_linked(const inspection *look) {
  const trial *run = look->heap->run;
  const job_event *last = NULL;
  for (const job_event *each = run->events; each < run->events + run->outcome.event_count; each++) {
    uint64_t target = each->value - run->outcome.heap_address;
    if (each->kind != EVENT_WRITE || target > run->outcome.heap_size)
      continue;
    if (last && ABS(last->offset - (int64_t)target) <= 2 * look->pointer_size &&
        ABS(each->offset - (int64_t)(last->value - run->outcome.heap_address)) <=
            2 * look->pointer_size)
      return true;
    last = each;
  }
  return false;
}

static violation *check_back_link(const inspection *look, const pointer *each) {
  int64_t back = back_link(look, each);
  if (back < 0 || inspection_is_start(look, each->owner, inspection_target(look, back)) ||
      !(snapshot_will_read(look->heap, back, back + 1) ||
        snapshot_will_read(look->heap, each->home, each->home + 1)))
    return NULL;
  if (inspection_is_start(look, each->owner, each->target))
    return violation_new(look, each->home, writer_of(look, each), NULL,
                         "the link at %s leads to its own block", AT(each->home));
  if (!is_doubly_linked(look))
    return NULL;
  return violation_new(look, back, writer_of(look, each),
                       snapshot_word(look->heap, back, look->pointer_size).writer,
                       "the link at %s leads to %s, whose link at %s does not lead back",
                       AT(each->home), AT(each->target), AT(back));
}

static bool is_from_init(const pointer *each) {
  return each->variable && each->variable->op == JOB_INIT;
}

static int compare_origins(const void *a, const void *b) {
  return is_from_init(a) - is_from_init(b);
}

/* A variable that only mm_init has set may just mark the first block, so any other comes first. */
static GArray *rank_pointers(const inspection *look) {
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  GArray *pointers = find_pointers(look, reached);
  g_array_sort(pointers, compare_origins);
  return pointers;
}

violation *link_rules_check(const inspection *look) {
  g_autoptr(GArray) pointers = rank_pointers(look);
  violation *found = NULL;
  for (unsigned i = 0; !found && i < pointers->len; i++)
    found = check_target(look, &g_array_index(pointers, pointer, i));
  for (unsigned i = 0; !found && i < pointers->len; i++)
    found = check_back_link(look, &g_array_index(pointers, pointer, i));
  return found;
}

void link_rules_count_onward(const inspection *look, unsigned counts[LINKS_PER_BLOCK]) {
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) pointers = find_pointers(look, reached);
  for (unsigned i = 0; i < pointers->len && !g_array_index(pointers, pointer, i).owner; i++) {
    const tagged_block *first =
        inspection_free_block(look, g_array_index(pointers, pointer, i).target);
    for (int64_t link = 0; first && link < LINKS_PER_BLOCK; link++)
      counts[link] += inspection_follow(look, first, link) != NULL;
  }
}

bool link_rules_is_listed(const inspection *look, const tagged_block *block) {
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  g_array_unref(find_pointers(look, reached));
  return g_hash_table_contains(reached, block);
}

char *link_rules_name_pointer(const inspection *look, const tagged_block *block) {
  g_autoptr(GArray) pointers = rank_pointers(look);
  for (unsigned i = 0; i < pointers->len; i++)
    if (inspection_is_start(look, block, g_array_index(pointers, pointer, i).target))
      return describe(look, &g_array_index(pointers, pointer, i));
  return NULL;
}
