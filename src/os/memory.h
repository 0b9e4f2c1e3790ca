/* The kernel's calls on memory, for the drop-in and for created heaps. Nothing here allocates or
 * changes errno, and every system call is in systemd's set @system-service. */
#ifndef SNUG_OS_MEMORY_H
#define SNUG_OS_MEMORY_H

#include "arithmetic.h"

/* libsnug.a shares its names with the program, so the linker sees these under snug's prefix. */
#define os_page snug_os_page
#define os_find_page_size snug_os_find_page_size
#define os_stack_address snug_os_stack_address
#define os_map snug_os_map
#define os_map_near snug_os_map_near
#define os_map_at snug_os_map_at
#define os_remap snug_os_remap
#define os_unmap snug_os_unmap
#define os_discard snug_os_discard
#define os_purge snug_os_purge
#define os_prefault snug_os_prefault
#define os_forbid_huge_pages snug_os_forbid_huge_pages
#define os_split_huge_page snug_os_split_huge_page
#define os_resident snug_os_resident
#define os_open_page_map snug_os_open_page_map
#define os_resident_by snug_os_resident_by
#define os_open_to_read snug_os_open_to_read
#define os_close snug_os_close

/* Set by os_find_page_size, which any thread may call, before any other call. */
extern size_t os_page;
void os_find_page_size(void);

/* An address in the main thread's stack, which lies at the top of the address space. */
uintptr_t os_stack_address(void);

/* Zeroed memory, or NULL. */
void *os_map(size_t size, size_t alignment);
/* The same at `hint` if that is free, and else where the kernel likes. */
void *os_map_near(void *hint, size_t size);
/* The same at `address`. False if that is taken or refused. */
bool os_map_at(void *address, size_t size);
void *os_remap(void *address, size_t size, size_t new_size);
bool os_unmap(void *address, size_t size);
/* Unmaps. Where that would split a mapping and pass vm.max_map_count, it purges the pages. */
void os_discard(void *address, size_t size);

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
/* The same for many ranges, with one descriptor. */
long os_open_page_map(void);
size_t os_resident_by(long page_map, const void *address, size_t size);

/* A descriptor, or a negative number on which every call fails. */
long os_open_to_read(const char *path);
void os_close(long file);

#endif
