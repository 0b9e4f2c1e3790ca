/* cmocka, after the headers that it needs. */
#ifndef SNUG_TESTS_UNIT_H
#define SNUG_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Defines a test that has no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
