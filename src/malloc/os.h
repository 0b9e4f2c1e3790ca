/* What the drop-in asks of the kernel. Nothing here allocates or changes errno, and every system
 * call is in systemd's set @system-service. */
#ifndef SNUG_OS_H
#define SNUG_OS_H

#include "base.h"

/* Set by os_init, before any other call. */
extern size_t os_page;
extern uintptr_t os_secret;

void os_init(void);
long os_process(void);
size_t os_machine_memory(void);
/* How many cores this and all earlier callers may run on. One thread calls it at a time. */
size_t os_cores(void);

/* Zeroed memory, or NULL. */
void *os_map(size_t size, size_t alignment);
/* The same at `address`. False if that is taken or refused. */
bool os_map_at(void *address, size_t size);
void *os_remap(void *address, size_t size, size_t new_size);
bool os_unmap(void *address, size_t size);

/* Gives pages back. If this is true they read as zeros from now on; if not they are as they were.
 */
bool os_purge(void *address, size_t size);
/* Makes pages resident in one call, which costs less than a fault on each. */
void os_prefault(void *address, size_t size);
void os_forbid_huge_pages(void *address, size_t size);
/* If this page is part of a huge one, breaks that up. Purging a part of a huge page lowers RSS,
 * but the kernel would hold all of it until memory is short. */
void os_split_huge_page(void *page);
/* How many of the bytes are in memory; all of them, if /proc does not say. */
size_t os_resident(const void *address, size_t size);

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
