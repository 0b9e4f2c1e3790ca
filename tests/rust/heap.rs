mod contract;

use snug::{Heap, SpinLock};
use std::alloc::{GlobalAlloc, Layout};
use std::mem::MaybeUninit;

#[global_allocator]
static GLOBAL: Heap<{ 64 << 20 }, SpinLock> = Heap::new(SpinLock::new());

#[test]
fn every_layout_is_served_and_given_back() {
    static HEAP: Heap<{ 256 << 10 }, SpinLock> = Heap::new(SpinLock::new());
    contract::every_layout_is_served(&HEAP);
    let stats = HEAP.stats();
    assert_eq!((stats.size, stats.used), (256 << 10, 0));
    assert_eq!(stats.size, stats.free + stats.overhead);
    assert_eq!((stats.failures, stats.frees), (14 * 4, stats.allocations));
    assert!(stats.peak > 70_000 && stats.least_free < stats.size - stats.peak);
}

#[test]
fn threads_share_it() {
    contract::threads_share_it();
    assert!(GLOBAL.stats().allocations > 20_000);
}

#[test]
fn a_full_heap_fails_until_it_gets_a_region() {
    let heap: Heap<4096, _> = Heap::new(SpinLock::new());
    let layout = Layout::array::<u8>(heap.largest_request() + 1).unwrap();
    assert!(unsafe { heap.alloc(layout) }.is_null());
    assert!(!heap.add_region(vec![MaybeUninit::uninit(); 8].leak()));
    assert!(heap.add_region(vec![MaybeUninit::uninit(); 8192].leak()));
    assert!(!unsafe { heap.alloc(layout) }.is_null());

    let moved = Box::new(heap);
    let block = unsafe { moved.alloc(Layout::new::<u64>()) };
    assert!(block as usize - (&*moved as *const _ as usize) < 4096);
    assert_eq!(moved.stats().allocations, 2);
}

#[test]
fn a_heap_too_small_for_its_tables_refuses_everything() {
    let heap: Heap<16, _> = Heap::new(SpinLock::new());
    assert!(unsafe { heap.alloc(Layout::new::<u8>()) }.is_null());
    assert_eq!((heap.stats().size, heap.largest_request()), (0, 0));
}
