use crate::Lock;
use core::alloc::{GlobalAlloc, Layout};
use core::cell::{Cell, UnsafeCell};
use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr::null_mut;

/// Of every block, as `rust/heap.c` sets it.
const ALIGNMENT: usize = 8;

type Raw = *mut c_void;

extern "C" {
    fn snug_rust_heap_init(buffer: Raw, size: usize) -> bool;
    fn snug_heap_add_region(heap: Raw, buffer: Raw, size: usize) -> bool;
    fn snug_heap_malloc(heap: Raw, size: usize) -> *mut u8;
    fn snug_heap_aligned_alloc(heap: Raw, alignment: usize, size: usize) -> *mut u8;
    fn snug_heap_realloc(heap: Raw, block: *mut u8, size: usize) -> *mut u8;
    fn snug_heap_aligned_realloc(heap: Raw, block: *mut u8, align: usize, size: usize) -> *mut u8;
    fn snug_heap_free(heap: Raw, block: *mut u8);
    fn snug_heap_get_stats(heap: Raw) -> HeapStats;
    fn snug_heap_largest_request(heap: Raw) -> usize;
}

/// What a [`Heap`] holds, in bytes. `size` is the sum of `used`, `free` and `overhead`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapStats {
    /// All the memory that the heap manages.
    pub size: usize,
    /// Live blocks, with their tags and padding.
    pub used: usize,
    /// Free blocks.
    pub free: usize,
    /// The heap's own tables.
    pub overhead: usize,
    /// The most that `used` has been.
    pub peak: usize,
    /// How many requests have failed.
    pub failures: usize,
    /// How many blocks have been given out.
    pub allocations: usize,
    /// How many have been taken back.
    pub frees: usize,
    /// The least that `free` has been.
    pub least_free: usize,
}

#[repr(align(8))]
struct Memory<const SIZE: usize>(UnsafeCell<MaybeUninit<[u8; SIZE]>>);

/// The region heap, in `SIZE` bytes of its own. Every call has a time bound.
///
/// ```
/// use snug::{Heap, SpinLock};
///
/// #[global_allocator]
/// static HEAP: Heap<{ 256 * 1024 }, SpinLock> = Heap::new(SpinLock::new());
///
/// fn main() {
///     let numbers = vec![0u32; 1000];
///     assert!(HEAP.stats().used >= 4 * numbers.len());
/// }
/// ```
///
/// The blocks lie inside the value, so they are valid only until it moves. A `static` never does.
/// If `SIZE` cannot hold the heap's tables, which take a few hundred bytes, every request fails.
pub struct Heap<const SIZE: usize, L> {
    memory: Memory<SIZE>,
    is_made: Cell<bool>,
    lock: L,
}

// SAFETY: `memory` and `is_made` are used only with the lock held.
unsafe impl<const SIZE: usize, L: Lock + Sync> Sync for Heap<SIZE, L> {}

impl<const SIZE: usize, L> Heap<SIZE, L> {
    /// An empty heap. It needs no call to set it up, and takes no room in the program's file.
    pub const fn new(lock: L) -> Self {
        Self {
            memory: Memory(UnsafeCell::new(MaybeUninit::uninit())),
            is_made: Cell::new(false),
            lock,
        }
    }
}

impl<const SIZE: usize, L: Lock> Heap<SIZE, L> {
    /// Runs `call` under the lock, or gives `None` if the memory is too small for a heap. The heap
    /// holds no pointer to itself, so it stays valid if the value moves between calls.
    fn enter<R>(&self, call: impl FnOnce(Raw) -> R) -> Option<R> {
        let heap = self.memory.0.get().cast();
        self.lock.with(|| {
            if !self.is_made.get() {
                // SAFETY: the memory is this heap's own, and holds no block yet.
                self.is_made.set(unsafe { snug_rust_heap_init(heap, SIZE) });
            }
            self.is_made.get().then(|| call(heap))
        })
    }

    /// Gives the heap more memory, such as another bank of RAM. False if it cannot hold a block.
    pub fn add_region(&self, region: &'static mut [MaybeUninit<u8>]) -> bool {
        let (start, size) = (region.as_mut_ptr().cast(), region.len());
        // SAFETY: the caller has given up the region for good.
        self.enter(|heap| unsafe { snug_heap_add_region(heap, start, size) }) == Some(true)
    }

    /// What the heap holds now.
    pub fn stats(&self) -> HeapStats {
        // SAFETY: `enter` gives a valid heap.
        let stats = self.enter(|heap| unsafe { snug_heap_get_stats(heap) });
        stats.unwrap_or_default()
    }

    /// The largest request with an alignment of 8 or less that would succeed now.
    pub fn largest_request(&self) -> usize {
        // SAFETY: `enter` gives a valid heap.
        let size = self.enter(|heap| unsafe { snug_heap_largest_request(heap) });
        size.unwrap_or(0)
    }
}

// SAFETY: <snug/heap.h> promises what this trait asks for, and nothing here unwinds.
unsafe impl<const SIZE: usize, L: Lock> GlobalAlloc for Heap<SIZE, L> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.enter(|heap| match layout.align() {
            0..=ALIGNMENT => snug_heap_malloc(heap, layout.size()),
            wider => snug_heap_aligned_alloc(heap, wider, layout.size()),
        })
        .unwrap_or(null_mut())
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        self.enter(|heap| snug_heap_free(heap, block));
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.enter(|heap| match layout.align() {
            0..=ALIGNMENT => snug_heap_realloc(heap, block, size),
            wider => snug_heap_aligned_realloc(heap, block, wider, size),
        })
        .unwrap_or(null_mut())
    }
}
