//! A library with no std and no operating system, which `run` builds for WebAssembly.
#![no_std]

use core::alloc::{GlobalAlloc, Layout};

struct OneThread;

// SAFETY: this module has one thread and no interrupts.
unsafe impl snug::Lock for OneThread {
    fn with<R>(&self, action: impl FnOnce() -> R) -> R {
        action()
    }
}

// The calls are made directly: before Rust 1.68, the `alloc` crate needs std or a nightly feature.
#[global_allocator]
static HEAP: snug::Heap<{ 1 << 20 }, OneThread> = snug::Heap::new(OneThread);

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}

/// How many blocks of 1,000 bytes fit, after one has grown and been freed.
#[no_mangle]
extern "C" fn fill() -> usize {
    let layout = Layout::new::<[u8; 1000]>();
    unsafe {
        let grown = HEAP.realloc(HEAP.alloc_zeroed(layout), layout, 500_000);
        HEAP.dealloc(grown, Layout::new::<[u8; 500_000]>());
        while !HEAP.alloc(layout).is_null() {}
    }
    HEAP.stats().allocations - HEAP.stats().frees
}
