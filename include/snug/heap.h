/* The region heap: malloc and free over memory that the caller provides.
 *
 *     static char memory[64 * 1024];
 *     snug_heap *heap = snug_heap_init(memory, sizeof memory, NULL);
 *     void *p = snug_heap_malloc(heap, 100);
 *     snug_heap_free(heap, p);
 *
 * A heap keeps all its state inside that memory, so any number can exist at
 * once and none needs to be destroyed. A heap is for one thread at a time
 * unless its configuration has lock hooks. Another process, or a later run of
 * this one, must go through snug_heap_attach.
 *
 * Time bounds below are those of the default strategy in a heap of one region,
 * without the callbacks' own time. Each further region may add as much again.
 * "Constant" means bounded whatever the heap holds. */
#ifndef SNUG_HEAP_H
#define SNUG_HEAP_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The largest request, but to a heap of <snug/os.h>. Adjacent memory is managed in segments of just
 * under 4 GiB, and no block spans two. With 16-bit tags a region is at most 64 KiB. */
#define SNUG_HEAP_MAX_REQUEST ((size_t)0x7fff0000)

/* The largest alignment that a whole heap can have. */
#define SNUG_HEAP_MAX_ALIGNMENT ((size_t)4096)

typedef struct snug_heap snug_heap;

/* A way of finding a free block. The default is always linked; of the others,
 * a program links only those that it names. */
typedef struct snug_strategy snug_strategy;

extern const snug_strategy snug_implicit_first;
extern const snug_strategy snug_implicit_next;
extern const snug_strategy snug_implicit_best;
extern const snug_strategy snug_explicit_lifo;
extern const snug_strategy snug_explicit_address;
extern const snug_strategy snug_segregated;
extern const snug_strategy snug_tree;
extern const snug_strategy snug_buddy;

/* The first four are the textbook's other choices, for the strategies above. */
enum snug_setting {
  SNUG_FOOTERS_ALWAYS = 1,   /* a footer on used blocks too */
  SNUG_DEFER_COALESCING = 2, /* merge free blocks only when a search fails */
  SNUG_GROW_BY_CHUNK = 4,    /* grow by the whole request, 4 KiB at least */
  SNUG_REALLOC_BY_COPY = 8,  /* realloc is always malloc, copy and free */
  SNUG_TEXTBOOK = SNUG_FOOTERS_ALWAYS | SNUG_GROW_BY_CHUNK | SNUG_REALLOC_BY_COPY,
  SNUG_NO_SLABS = 16,     /* for the default strategy: every block has a tag */
  SNUG_CLEAR_ON_FREE = 32 /* for any: free, realloc and reset zero what they give up */
};

/* What was wrong with a pointer given to free, realloc or usable_size. */
typedef enum snug_misuse {
  SNUG_DOUBLE_FREE = 1, /* the block is free already */
  SNUG_INVALID_POINTER, /* misaligned, outside the heap, or inside a block */
  SNUG_CORRUPT_HEAP     /* the tags beside it were overwritten; or see snug_heap_attach */
} snug_misuse;

typedef enum snug_event_kind {
  SNUG_EVENT_ALLOC = 1, /* a call gave a block; this includes a realloc in place */
  SNUG_EVENT_FREE,      /* free, or realloc to a size of 0 */
  SNUG_EVENT_FAILURE    /* a request gave NULL */
} snug_event_kind;

/* One call, as a hook is told of it. */
typedef struct snug_event {
  snug_event_kind kind;
  void *pointer;    /* the block that the call gave, or NULL */
  void *previous;   /* the block that was passed to free or realloc, or NULL */
  size_t size;      /* as it was asked for */
  size_t alignment; /* as it was asked for; 1 for the heap's own */
} snug_event;

typedef void snug_hook(void *context, const snug_event *event);

/* All zeros is the default. The heap keeps a pointer to this structure, which
 * must stay alive and unchanged; it can live in ROM. */
typedef struct snug_heap_config {
  /* Of every block: a power of two from 4 to SNUG_HEAP_MAX_ALIGNMENT, or 0 for
   * that of max_align_t. Only the default strategy of a SNUG_SMALL build packs
   * blocks more closely than at 8. */
  size_t alignment;

  /* NULL for the default strategy. */
  const snug_strategy *strategy;

  /* A sum of snug_setting values. */
  unsigned settings;

  /* The source: returns `bytes` more memory, or NULL to refuse. Memory that
   * follows the last directly, as with sbrk, extends the heap; any other
   * becomes a region of its own. NULL for a heap that does not grow. */
  void *(*grow)(void *context, size_t bytes);

  /* Takes back the `bytes` at `start`, which end where the source's last
   * memory did, or returns false to refuse. Only snug_heap_trim calls it. */
  bool (*shrink)(void *context, void *start, size_t bytes);

  /* Called on misuse, with the lock held. If it returns, the call that found
   * the misuse changes nothing and gives NULL or 0. Without it, misuse traps. */
  void (*on_misuse)(void *context, snug_misuse misuse, const void *pointer);

  /* Both or neither: called around every call but init, never nested. */
  void (*lock)(void *context);
  void (*unlock)(void *context);

  /* Passed to every callback. */
  void *context;

  /* Called with the lock held, and so in the order of the calls: after a block
   * is given, and before one is freed. They must not call the heap. */
  snug_hook *on_alloc;
  snug_hook *on_free;

  /* Called before a request gives NULL, without the lock. It may call the heap. */
  snug_hook *on_failure;

  /* For snug_heap_create alone: the most bytes that the heap may map, or 0 for any number. */
  size_t limit;
} snug_heap_config;

/* For snug_heap_init alone. Each links more of the library than the one before. */
snug_heap *snug_init_plain(void *buffer, size_t size, const snug_heap_config *config);
snug_heap *snug_init_guarded(void *buffer, size_t size, const snug_heap_config *config);
snug_heap *snug_init_general(void *buffer, size_t size, const snug_heap_config *config);
snug_heap *snug_init_growing(void *buffer, size_t size, const snug_heap_config *config);

#if defined(__GNUC_GNU_INLINE__) && !defined(__cplusplus)
#define SNUG_HEAP_INLINE extern __inline__ __attribute__((always_inline))
#elif defined(__GNUC__)
#define SNUG_HEAP_INLINE inline __attribute__((always_inline))
#else
#define SNUG_HEAP_INLINE inline
#endif

/* Makes a heap in `buffer`, which may have any alignment and contents. With a
 * source, `buffer` may be NULL; if it is not, it is a region of its own, which
 * is used first and never extended. `config` may be NULL. Returns NULL if the
 * memory cannot hold one block or the configuration is invalid.
 * Constant time per 4 GiB.
 *
 * It is inline so that a program whose `config` is NULL or a constant links only
 * what that asks for. The library has the symbol too. */
SNUG_HEAP_INLINE snug_heap *snug_heap_init(void *buffer, size_t size,
                                           const snug_heap_config *config) {
  if (config && config->grow)
    return snug_init_growing(buffer, size, config);
  if (config && (config->strategy || config->settings || config->on_alloc || config->on_free ||
                 config->on_failure || config->limit || !config->lock != !config->unlock ||
                 (config->alignment & ~(size_t)(4 | 8 | 16)) ||
                 (config->alignment & (config->alignment - 1))))
    return snug_init_general(buffer, size, config);
  if (config && (config->lock || config->on_misuse))
    return snug_init_guarded(buffer, size, config);
  return snug_init_plain(buffer, size, config);
}

/* Gives the heap a further region, which must not overlap any that it has.
 * Returns false if the region cannot hold one block. Constant time per 4 GiB. */
bool snug_heap_add_region(snug_heap *heap, void *buffer, size_t size);

/* Takes back a region, as it was given to snug_heap_add_region. Returns false
 * if it holds a live block or is no such region; the memory that a heap was made
 * in is none. Linear in the regions. */
bool snug_heap_remove_region(snug_heap *heap, void *buffer, size_t size);

/* Frees every block at once and clears the statistics. The heap keeps its
 * memory, and no hook is called. Constant time, plus any clearing. */
void snug_heap_reset(snug_heap *heap);

/* Returns a block of `size` bytes or more, or NULL with the heap whole. A size
 * of 0 gives a unique block. Constant time. */
void *snug_heap_malloc(snug_heap *heap, size_t size);

/* As malloc, for `count` times `size` zeroed bytes; NULL if that overflows.
 * Constant time, plus the zeroing. */
void *snug_heap_calloc(snug_heap *heap, size_t count, size_t size);

/* As malloc, at a multiple of `alignment`; NULL if that is no power of two.
 * Constant time. */
void *snug_heap_aligned_alloc(snug_heap *heap, size_t alignment, size_t size);

/* Resizes a block, in place where it can, and keeps its contents. On failure
 * returns NULL and leaves the block whole; shrinking never fails. A NULL
 * `pointer` allocates; a `size` of 0 frees and returns NULL. A block that moves
 * has only the heap's own alignment. Constant time, plus the copy. */
void *snug_heap_realloc(snug_heap *heap, void *pointer, size_t size);

/* As realloc, with the result at a multiple of `alignment`: the way to resize
 * a block from snug_heap_aligned_alloc. */
void *snug_heap_aligned_realloc(snug_heap *heap, void *pointer, size_t alignment, size_t size);

/* Frees a block; NULL is ignored. A pointer that is misaligned or outside the
 * heap, or whose block was freed and its memory not yet reused, is always
 * reported as misuse; others as far as cheap checks can tell. Constant time. */
void snug_heap_free(snug_heap *heap, void *pointer);

/* The bytes that the caller may use at `pointer`; 0 for NULL. Constant time. */
size_t snug_heap_usable_size(const snug_heap *heap, const void *pointer);

/* Returns the free top of the heap to the source, but for `keep` bytes, and
 * says how many bytes went back: none, once the source has given memory that
 * did not follow its last. Constant time. <snug/os.h> says what it does to a
 * created heap. */
size_t snug_heap_trim(snug_heap *heap, size_t keep);

/* In bytes. size = used + free + overhead. */
typedef struct snug_heap_stats {
  size_t size;     /* all the memory that the heap manages */
  size_t used;     /* live blocks, with their tags and padding */
  size_t free;     /* free blocks and free slots of slabs */
  size_t overhead; /* control blocks, tables and slab descriptors */
  size_t peak;     /* the most that `used` has been */
  size_t failures; /* not bytes: requests that gave NULL */
  /* Not bytes: blocks given out and taken back. A realloc that takes a new block
   * counts in both, so their difference is the number of live blocks. */
  size_t allocations, frees;
  /* The least that `free` has been, had the heap always been of this size. Where
   * there are slabs it may be understated, by their overhead at most. */
  size_t least_free;
} snug_heap_stats;

/* Constant time, under every strategy. */
snug_heap_stats snug_heap_get_stats(const snug_heap *heap);

/* Starts `peak` and `least_free` afresh from the present. Constant time. */
void snug_heap_reset_peak(snug_heap *heap);

/* The largest malloc that would succeed now without the source, or 0 if none
 * would. Constant time. */
size_t snug_heap_largest_request(const snug_heap *heap);

typedef enum snug_block_kind {
  SNUG_BLOCK_USED,      /* a live block with a tag */
  SNUG_BLOCK_FREE,      /* a free block; the unused top of a region is one */
  SNUG_BLOCK_USED_SLOT, /* a live block in a slab: it has no tag */
  SNUG_BLOCK_FREE_SLOT, /* a free slot in a slab */
  SNUG_BLOCK_SLAB,      /* a slab's own bytes, before and after its slots */
  SNUG_BLOCK_OVERHEAD   /* a control block, a table, or padding */
} snug_block_kind;

typedef struct snug_block {
  snug_block_kind kind;
  void *start;   /* the first byte, which is the tag's if there is one */
  size_t size;   /* from `start` to the next block's */
  void *payload; /* what malloc returned, or would; NULL for the last two kinds */
  size_t usable; /* bytes at `payload` */
  /* For a free block, the payloads that the strategy's index links it to, or
   * NULL: next and previous in a list, left and right in a tree. */
  void *links[2];
  bool rover; /* next fit's search starts at this block */
} snug_block;

/* Returns false to end the walk. It must not call the heap. */
typedef bool snug_block_visitor(void *context, const snug_block *block);

/* Visits blocks that together cover the heap, region by region in address
 * order. Returns false if the visitor ended the walk. Linear in the blocks. */
bool snug_heap_walk(const snug_heap *heap, snug_block_visitor *visit, void *context);

typedef struct snug_heap_fault {
  const char *invariant; /* what broke, in words; NULL if nothing did */
  const void *where;     /* the block or the table at which it broke */
} snug_heap_fault;

/* Verifies every invariant and reports the first that is broken. Safe on a
 * heap whose blocks were overwritten. Linear in the blocks. */
snug_heap_fault snug_heap_check(const snug_heap *heap);

/* Why snug_heap_attach does not take a buffer. */
typedef enum snug_refusal {
  SNUG_NOT_REFUSED,
  SNUG_REFUSED_NO_HEAP,     /* no heap, or one with a source or another strategy */
  SNUG_REFUSED_CUT_SHORT,   /* the heap is larger than the buffer */
  SNUG_REFUSED_LAYOUT,      /* another version of the layout, word size or byte order */
  SNUG_REFUSED_ADDRESS,     /* the heap's blocks would be misaligned here */
  SNUG_REFUSED_REGIONS,     /* the heap has a region outside the buffer */
  SNUG_REFUSED_CONFIG,      /* the configuration is invalid, or contradicts the heap */
  SNUG_REFUSED_INTERRUPTED, /* a process died while it was changing the heap */
  SNUG_REFUSED_DAMAGED      /* the heap's records disagree */
} snug_refusal;

/* Opens the heap that snug_heap_init made in this buffer, in any process and at
 * any address. That heap has the default strategy and no source. Any number of
 * processes may use it at once, if the lock hooks of all take the same lock.
 *
 * The result is this process's own handle, which takes every call above but
 * snug_heap_add_region. It comes from malloc and holds a copy of `config`, which
 * may be NULL. An alignment or settings in it must be 0 or the heap's own.
 * Returns NULL, with the buffer unchanged, if snug_heap_refusal gives a reason
 * or malloc fails. It checks the whole heap under the lock: linear in the blocks.
 *
 * Once a heap has been attached, each call notices if the one before never ended.
 * If that was not changing the heap's tags and tables, the call goes on. If it
 * was, the heap is broken until snug_heap_reset: each call that would read or
 * change its blocks reports SNUG_CORRUPT_HEAP with a NULL pointer, and attach
 * refuses it.
 *
 * This call and the next eight are in the full build for Unix, macOS and Windows. */
snug_heap *snug_heap_attach(void *buffer, size_t size, const snug_heap_config *config);

/* Frees a handle from snug_heap_attach; NULL is ignored. It does not touch the
 * buffer, so a process that ends need not call it. Constant time. */
void snug_heap_detach(snug_heap *heap);

/* Why snug_heap_attach would refuse these arguments. It changes nothing. */
snug_refusal snug_heap_refusal(const void *buffer, size_t size, const snug_heap_config *config);

/* A refusal in words, such as "the heap is larger than the buffer". */
const char *snug_refusal_text(snug_refusal refusal);

/* The root is one pointer that a heap stores for the caller, by which the next
 * process finds its data. It is NULL in a new heap and after a reset; freeing its
 * block does not change it. Setting it returns false if `pointer` is outside the
 * buffer, or if the heap is not of the kind that can be attached. Constant time. */
void *snug_heap_root(const snug_heap *heap);
bool snug_heap_set_root(snug_heap *heap, const void *pointer);

/* An offset names the same byte in every process, so it is what to store in the
 * heap in place of a pointer. NULL and 0 stand for each other. Neither call takes
 * the lock or checks its argument. Constant time. */
size_t snug_heap_offset(const snug_heap *heap, const void *pointer);
void *snug_heap_pointer(const snug_heap *heap, size_t offset);

/* How many calls have never ended, since the heap was first attached. Each may
 * have left a block allocated that no process knows of. Constant time. */
size_t snug_heap_interruptions(const snug_heap *heap);

/* A trace, for `snug size` and the other commands, is the header and then a line
 * for each event of on_alloc and on_free. A failure's line is a comment. These
 * two write their text to `line`, end it with a NUL, and return its length. */
enum { SNUG_TRACE_LINE = 64 };
size_t snug_trace_header(char line[SNUG_TRACE_LINE]);
size_t snug_trace_event(char line[SNUG_TRACE_LINE], const snug_event *event);

/* The heap behind malloc, and the one behind pvPortMalloc. The files in ports/ define these. */
snug_heap *snug_libc_heap(void);
snug_heap *snug_freertos_heap(void);

#ifdef __cplusplus
}
#endif

#endif
