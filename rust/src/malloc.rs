use core::alloc::{GlobalAlloc, Layout};
use core::mem::MaybeUninit;

/// Of every block, however small.
const ALIGNMENT: usize = 16;

// The C library is needed even by a program that has no std.
#[link(name = "c")]
extern "C" {
    fn snug_rust_malloc(size: usize) -> *mut u8;
    fn snug_rust_calloc(count: usize, size: usize) -> *mut u8;
    fn snug_rust_aligned_alloc(alignment: usize, size: usize) -> *mut u8;
    fn snug_rust_realloc(block: *mut u8, size: usize) -> *mut u8;
    fn snug_rust_free(block: *mut u8);
    fn snug_rust_malloc_trim(keep: usize) -> i32;
    fn snug_rust_snug_malloc_get_stats(stats: *mut MallocStats);
    fn snug_rust_snug_malloc_set_limit(bytes: usize);
}

/// The blocks of one size, up to 1 KiB.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassStats {
    /// Of each block, in bytes.
    pub size: usize,
    /// How many the program holds.
    pub live: usize,
    /// How many are in threads' caches.
    pub cached: usize,
    /// How many other free slots there are in slabs that hold only this size.
    pub free: usize,
}

/// What [`Malloc`] holds, in bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MallocStats {
    /// Blocks that the program holds.
    pub live: usize,
    /// Free blocks in threads' caches, or not yet merged.
    pub cached: usize,
    /// Whole free pages that are kept for reuse.
    pub idle: usize,
    /// Address space taken from the kernel.
    pub mapped: usize,
    /// The part of `mapped` that is in memory.
    pub resident: usize,
    /// The most that has counted against the limit, to within 1% or 1 MiB.
    pub peak: usize,
    /// The limit, or 0 if there is none.
    pub limit: usize,
    /// The part of `live` in blocks with a mapping of their own.
    pub direct: usize,
    /// How many such blocks there are.
    pub direct_blocks: usize,
    /// How often a thread has found an arena locked.
    pub lock_waits: usize,
    /// One for each multiple of 16 bytes.
    pub classes: [ClassStats; 64],
}

/// The drop-in `malloc`. It serves Rust's allocations; C code in the program keeps its own.
///
/// ```
/// #[global_allocator]
/// static MALLOC: snug::Malloc = snug::Malloc;
///
/// fn main() {
///     let numbers = vec![0u32; 1000];
///     assert!(MALLOC.stats().live >= 4 * numbers.len());
/// }
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Malloc;

impl Malloc {
    /// Exact while no other thread allocates. It takes time in proportion to the threads and the
    /// mapped pages.
    pub fn stats(&self) -> MallocStats {
        let mut stats = MaybeUninit::uninit();
        // SAFETY: the call writes every field.
        unsafe {
            snug_rust_snug_malloc_get_stats(stats.as_mut_ptr());
            stats.assume_init()
        }
    }

    /// Makes requests fail that would take the live and cached blocks past this many bytes. 0
    /// removes the limit.
    pub fn set_limit(&self, bytes: usize) {
        // SAFETY: any thread may call it with any value.
        unsafe { snug_rust_snug_malloc_set_limit(bytes) }
    }

    /// Gives free pages back to the kernel now, and says if there were any.
    pub fn trim(&self) -> bool {
        // SAFETY: any thread may call it.
        unsafe { snug_rust_malloc_trim(0) != 0 }
    }
}

// SAFETY: these are the C library's calls, with its promises, and nothing here unwinds.
unsafe impl GlobalAlloc for Malloc {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.align() {
            0..=ALIGNMENT => snug_rust_malloc(layout.size()),
            wider => snug_rust_aligned_alloc(wider, layout.size()),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= ALIGNMENT {
            return snug_rust_calloc(1, layout.size());
        }
        let block = self.alloc(layout);
        if !block.is_null() {
            block.write_bytes(0, layout.size());
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        snug_rust_free(block)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.align() <= ALIGNMENT {
            return snug_rust_realloc(block, size);
        }
        // The C call would keep only the usual alignment.
        let moved = snug_rust_aligned_alloc(layout.align(), size);
        if !moved.is_null() {
            moved.copy_from_nonoverlapping(block, size.min(layout.size()));
            snug_rust_free(block);
        }
        moved
    }
}
