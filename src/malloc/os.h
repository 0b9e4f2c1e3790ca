/* What the drop-in asks of the kernel, beyond memory. Nothing here allocates or changes errno, and
 * every system call is in systemd's set @system-service. */
#ifndef SNUG_MALLOC_OS_H
#define SNUG_MALLOC_OS_H

#include "../os/memory.h"
#include "base.h"

/* Set by os_init, before any other call. */
extern uintptr_t os_secret;

void os_init(void);
long os_process(void);
size_t os_machine_memory(void);
/* How many cores this and all earlier callers may run on. One thread calls it at a time. */
size_t os_cores(void);

/* Sleeps while `state` has this value, for at most `nanoseconds` unless that is 0. False if that
 * time ran out, or a signal came. */
bool os_wait(_Atomic uint32_t *state, uint32_t value, size_t nanoseconds);
void os_wake(_Atomic uint32_t *state, int threads);

/* Reads the start of a file as a string, which is empty after an error. */
void os_read_file(const char *path, char *text, size_t size);

/* The same for the target of a symbolic link. */
void os_read_link(const char *path, char *text, size_t size);

/* Makes a sparse file that must not exist, and maps it shared. Gives 0 or an errno. */
int os_map_new_file(const char *path, size_t size, void **memory);
/* Gets disk space for pages of it, so that a full disk is false here and no SIGBUS later. */
bool os_reserve_file_pages(void *address, size_t size);

/* From some fixed moment. It labels the profile's timeline, and decides nothing. */
uint64_t os_nanoseconds(void);

/* Keeps a way to write to standard error after the program has closed it, as many do at exit. */
void os_keep_error(void);
void os_write_error(const char *text, size_t size);

#endif
