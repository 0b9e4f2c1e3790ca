/* Attributes that every file of the drop-in uses. */
#ifndef SNUG_BASE_H
#define SNUG_BASE_H

#include "../os/arithmetic.h"

/* glibc's other TLS models may call malloc. musl's never do, and musl refuses this one in a
 * plug-in. */
#ifdef __GLIBC__
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
#endif

#define EXPORT __attribute__((visibility("default")))

#define QUOTED(name) #name

/* A second name for a function of the same file. */
#if __has_attribute(copy)
#define SAME_AS(function, name)                                                                    \
  __typeof__(function)(name) __attribute__((alias(QUOTED(function)), copy(function)))
#else
#define SAME_AS(function, name) __typeof__(function)(name) __attribute__((alias(QUOTED(function))))
#endif

#endif
