//! snug as a global allocator.
//!
//! - [`Heap`] is the region heap, in a fixed amount of memory. It needs no operating system.
//! - `Malloc` is the drop-in `malloc`, for 64-bit Linux.
#![no_std]
#![deny(missing_docs)]

mod heap;
mod lock;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod malloc;

pub use heap::{Heap, HeapStats};
pub use lock::Lock;
#[cfg(target_has_atomic = "8")]
pub use lock::SpinLock;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub use malloc::{ClassStats, Malloc, MallocStats};
