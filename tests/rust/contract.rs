//! What every global allocator must do.

use std::alloc::{GlobalAlloc, Layout};
use std::collections::BTreeMap;
use std::{slice, thread};

unsafe fn assert_holds(block: *mut u8, alignment: usize, size: usize, byte: u8) {
    assert!(!block.is_null() && block as usize % alignment == 0);
    assert!(slice::from_raw_parts(block, size)
        .iter()
        .all(|&each| each == byte));
}

pub fn every_layout_is_served(allocator: &impl GlobalAlloc) {
    for alignment in (0..14).map(|power| 1 << power) {
        for (size, resized) in [(1, 3000), (24, 25), (5000, 7), (700, 70_000)] {
            let layout = |size| Layout::from_size_align(size, alignment).unwrap();
            unsafe {
                let dirty = allocator.alloc(layout(size));
                dirty.write_bytes(0xff, size);
                allocator.dealloc(dirty, layout(size));
                let block = allocator.alloc_zeroed(layout(size));
                assert_holds(block, alignment, size, 0);
                block.write_bytes(7, size);
                let fence = allocator.alloc(layout(size));
                let block = allocator.realloc(block, layout(size), resized);
                assert_holds(block, alignment, size.min(resized), 7);

                assert!(allocator.realloc(block, layout(resized), 1 << 62).is_null());
                assert_holds(block, alignment, size.min(resized), 7);
                allocator.dealloc(block, layout(resized));
                allocator.dealloc(fence, layout(size));
            }
        }
    }
}

/// Uses the global allocator. Each map is built by one thread and dropped by another.
pub fn threads_share_it() {
    let build = || BTreeMap::from_iter((0..5000).map(|key: u32| (key, key.to_string())));
    for worker in [(); 4].map(|_| thread::spawn(build)) {
        let map = worker.join().unwrap();
        assert_eq!(map.len(), 5000);
        assert!(map.iter().all(|(key, text)| text.parse() == Ok(*key)));
    }
}
