#include "strategies.h"

const named_strategy strategy_table[] = {
    {"implicit-first", &snug_implicit_first, true},
    {"implicit-next", &snug_implicit_next, true},
    {"implicit-best", &snug_implicit_best, true},
    {"explicit-lifo", &snug_explicit_lifo, true},
    {"explicit-address", &snug_explicit_address, true},
    {"segregated", &snug_segregated, false},
    {"tree", &snug_tree, false},
    {"buddy", &snug_buddy, false},
    {"snug", NULL, false},
    {0},
};
