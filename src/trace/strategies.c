#include "strategies.h"

const named_strategy strategy_table[] = {
    {"implicit-first", &snug_implicit_first, SEARCH_ALL},
    {"implicit-next", &snug_implicit_next, SEARCH_ALL},
    {"implicit-best", &snug_implicit_best, SEARCH_ALL},
    {"explicit-lifo", &snug_explicit_lifo, SEARCH_ALL},
    {"explicit-address", &snug_explicit_address, SEARCH_ALL},
    {"segregated", &snug_segregated, SEARCH_ONE_LIST},
    {"tree", &snug_tree, SEARCH_FEW},
    {"buddy", &snug_buddy, SEARCH_FEW},
    {"snug", NULL, SEARCH_FEW},
    {0},
};
