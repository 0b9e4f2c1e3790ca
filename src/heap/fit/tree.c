/* An AVL tree of the free blocks, ordered by size and then by address: the
 * lowest of the best fits, in logarithmic time.
 *
 * A node is the two links at a free block's payload. Offsets are multiples of
 * 8, so the three low bits of each link hold half of the node's height. */
#include "classic.h"

enum { LEFT, RIGHT };

enum {
  HEIGHT_BITS = 3,
  HEIGHT_MASK = 7,
  MAX_HEIGHT = 40 /* of an AVL tree of 2^28 nodes; it bounds the recursion */
};

static word *node_links(const struct segment *segment, uint32_t node) {
  return segment_word(segment, node);
}

static uint32_t node_child(const struct segment *segment, uint32_t node, int side) {
  return node_links(segment, node)[side] & ~(uint32_t)HEIGHT_MASK;
}

static uint32_t node_height(const struct segment *segment, uint32_t node) {
  const word *links = node_links(segment, node);
  return node
             ? (uint32_t)((links[LEFT] & HEIGHT_MASK) << HEIGHT_BITS | (links[RIGHT] & HEIGHT_MASK))
             : 0;
}

static bool node_precedes(const struct segment *segment, uint32_t node, uint32_t size,
                          uint32_t other) {
  uint32_t other_size = block_size(segment, other);
  return size == other_size ? node < other : size < other_size;
}

/* Gives `node` the child `near` on `side`, and `far` on the other. */
static uint32_t node_set(struct segment *segment, uint32_t node, int side, uint32_t near,
                         uint32_t far) {
  uint32_t a = node_height(segment, near), b = node_height(segment, far);
  uint32_t height = 1 + (a > b ? a : b);
  node_links(segment, node)[LEFT] = (word)((side == LEFT ? near : far) | height >> HEIGHT_BITS);
  node_links(segment, node)[RIGHT] = (word)((side == LEFT ? far : near) | (height & HEIGHT_MASK));
  return node;
}

/* As node_set, with a rotation if the children differ in height by two.
 * Returns the root of the result. */
static uint32_t node_join(struct segment *segment, uint32_t node, int side, uint32_t near,
                          uint32_t far) {
  bool near_is_taller = node_height(segment, near) > node_height(segment, far);
  uint32_t tall = near_is_taller ? near : far, low = near_is_taller ? far : near;
  side = near_is_taller ? side : !side;
  if (node_height(segment, tall) <= node_height(segment, low) + 1)
    return node_set(segment, node, side, tall, low);

  uint32_t outer = node_child(segment, tall, side), inner = node_child(segment, tall, !side);
  if (node_height(segment, outer) >= node_height(segment, inner))
    return node_set(segment, tall, side, outer, node_set(segment, node, side, inner, low));
  node_set(segment, tall, side, outer, node_child(segment, inner, side));
  node_set(segment, node, side, node_child(segment, inner, !side), low);
  return node_set(segment, inner, side, tall, node);
}

static uint32_t node_insert(struct segment *segment, uint32_t root, uint32_t node, uint32_t size) {
  if (!root)
    return node_set(segment, node, LEFT, 0, 0);
  int side = node_precedes(segment, node, size, root) ? LEFT : RIGHT;
  uint32_t subtree = node_insert(segment, node_child(segment, root, side), node, size);
  return node_join(segment, root, side, subtree, node_child(segment, root, !side));
}

static uint32_t node_delete(struct segment *segment, uint32_t root, uint32_t node) {
  if (root != node) {
    int side = node_precedes(segment, node, block_size(segment, node), root) ? LEFT : RIGHT;
    uint32_t subtree = node_delete(segment, node_child(segment, root, side), node);
    return node_join(segment, root, side, subtree, node_child(segment, root, !side));
  }
  uint32_t left = node_child(segment, node, LEFT), right = node_child(segment, node, RIGHT);
  if (!right)
    return left;
  uint32_t successor = right;
  while (node_child(segment, successor, LEFT))
    successor = node_child(segment, successor, LEFT);
  return node_join(segment, successor, LEFT, left, node_delete(segment, right, successor));
}

static word *tree_root(const struct segment *segment) {
  return segment_word(segment, STRATEGY_STATE);
}

static uint32_t tree_find(struct segment *segment, uint32_t size) {
  uint32_t best = 0;
  for (uint32_t node = *tree_root(segment); node;) {
    bool fits = block_size(segment, node) >= size;
    best = fits ? node : best;
    node = node_child(segment, node, fits ? LEFT : RIGHT);
  }
  return best;
}

static void tree_add(struct segment *segment, uint32_t block, uint32_t size) {
  *tree_root(segment) = (word)node_insert(segment, *tree_root(segment), block, size);
}

static void tree_remove(struct segment *segment, uint32_t block) {
  *tree_root(segment) = (word)node_delete(segment, *tree_root(segment), block);
}

static void tree_describe(const struct segment *segment, uint32_t block, snug_block *description) {
  if (block == segment->top || block_is_used(segment, block))
    return;
  for (int side = LEFT; side <= RIGHT; side++)
    if (node_child(segment, block, side))
      description->links[side] = segment_at(segment, node_child(segment, block, side));
}

/* Checks the subtree at `node` in order; `last` is the node before it. */
static const char *node_check(const struct segment *segment, uint32_t node, uint32_t depth,
                              uint32_t *last, struct audit *audit) {
  if (!node)
    return NULL;
  if (depth == MAX_HEIGHT || !segment_holds(segment, node) || block_is_used(segment, node))
    return "the tree's links lead down to free blocks";
  uint32_t heights[2];
  for (int side = LEFT; side <= RIGHT; side++) {
    audit->where = node;
    if (side == RIGHT && *last && !node_precedes(segment, *last, block_size(segment, *last), node))
      return "the tree is ordered by size and address";
    *last = side == RIGHT ? node : *last;
    uint32_t child = node_child(segment, node, side);
    const char *broken = node_check(segment, child, depth + 1, last, audit);
    if (broken)
      return broken;
    heights[side] = node_height(segment, child);
  }
  audit->where = node;
  audit_count(audit, node);
  int taller = heights[LEFT] > heights[RIGHT] ? LEFT : RIGHT;
  if (heights[taller] > heights[!taller] + 1 || node_height(segment, node) != heights[taller] + 1)
    return "the tree is balanced, and each node knows its height";
  return NULL;
}

static const char *tree_check(const struct segment *segment, struct audit *audit) {
  uint32_t last = 0;
  audit->where = STRATEGY_STATE;
  return node_check(segment, *tree_root(segment), 0, &last, audit);
}

const snug_strategy snug_tree = {
    .policy = &snug_classic_policy,
    .state_bytes = sizeof(word),
    .find = tree_find,
    .add = tree_add,
    .remove = tree_remove,
    .describe = tree_describe,
    .check = tree_check,
};
