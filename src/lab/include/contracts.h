/* The assertions that some courses hand out with the 2012 driver. */
#ifndef SNUG_LAB_CONTRACTS_H
#define SNUG_LAB_CONTRACTS_H

#include <assert.h>

#define ASSERT assert
#define REQUIRES assert
#define ENSURES assert

#endif
