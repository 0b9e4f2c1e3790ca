#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod contract;

use std::sync::Mutex;

#[global_allocator]
static MALLOC: snug::Malloc = snug::Malloc;

/// The statistics and the limit are those of the whole process.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

const MIB: usize = 1 << 20;

#[test]
fn it_keeps_the_contract() {
    let _turn = ONE_AT_A_TIME.lock();
    contract::every_layout_is_served(&MALLOC);
    contract::threads_share_it();
}

#[test]
fn the_statistics_follow_the_blocks() {
    let _turn = ONE_AT_A_TIME.lock();
    let blocks = vec![Box::new([1u8; 1000]); 10_000];
    let large = vec![0u8; 100 * MIB];
    let stats = MALLOC.stats();
    assert_eq!(stats.classes[62].size, 1008);
    assert!((10_000..10_100).contains(&stats.classes[62].live));
    assert!((109 * MIB..112 * MIB).contains(&stats.live));
    assert!(stats.direct >= large.len() && stats.direct_blocks >= 1);
    assert!(stats.resident < stats.mapped - 90 * MIB);

    drop((blocks, large));
    assert!(MALLOC.trim());
    let stats = MALLOC.stats();
    assert!(stats.live < MIB && stats.resident < 5 * MIB && stats.peak > 100 * MIB);
}

#[test]
fn the_limit_makes_requests_fail() {
    let _turn = ONE_AT_A_TIME.lock();
    MALLOC.set_limit(50 * MIB);
    assert_eq!(MALLOC.stats().limit, 50 * MIB);
    let mut bytes = Vec::<u8>::new();
    assert!(bytes.try_reserve(60 * MIB).is_err());
    MALLOC.set_limit(0);
    assert!(bytes.try_reserve(60 * MIB).is_ok());
}

#[test]
fn the_c_library_keeps_its_own_malloc() {
    use std::alloc::{GlobalAlloc, Layout, System};
    let _turn = ONE_AT_A_TIME.lock();
    let layout = Layout::new::<[u8; 64 * MIB]>();
    let block = unsafe { System.alloc(layout) };
    assert!(!block.is_null() && MALLOC.stats().live < 32 * MIB);
    unsafe { System.dealloc(block, layout) };
}
