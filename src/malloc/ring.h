/* Circular doubly linked lists. A ring is a pointer to its front, or NULL while it is empty. */
#ifndef SNUG_RING_H
#define SNUG_RING_H

#include "base.h"

struct link {
  struct link *next, *previous;
};

static SNUG_HOT void ring_append(struct link **ring, struct link *link) {
  link->next = *ring ? *ring : link;
  link->previous = *ring ? (*ring)->previous : link;
  link->next->previous = link->previous->next = link;
  *ring = link->next;
}

static SNUG_HOT void ring_remove(struct link **ring, struct link *link) {
  link->next->previous = link->previous;
  link->previous->next = link->next;
  if (*ring == link)
    *ring = link->next == link ? NULL : link->next;
}

#define RING_EACH(each, ring)                                                                      \
  for (struct link * (each) = (ring); (each); (each) = (each)->next == (ring) ? NULL : (each)->next)

#endif
