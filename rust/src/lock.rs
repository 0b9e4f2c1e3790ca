#[cfg(target_has_atomic = "8")]
use core::sync::atomic::{AtomicBool, Ordering};

/// What keeps two calls from being inside a [`Heap`](crate::Heap) at once.
///
/// # Safety
///
/// No two calls of `with` on one lock may run their actions at the same time, and each action
/// must see what the earlier ones wrote. The heap never nests them.
pub unsafe trait Lock {
    /// Runs `action` with the lock held.
    fn with<R>(&self, action: impl FnOnce() -> R) -> R;
}

/// A lock that spins. Do not use it where an interrupt handler, or a task of higher priority on the
/// same core, allocates: that would wait for ever.
#[cfg(target_has_atomic = "8")]
#[derive(Debug, Default)]
pub struct SpinLock(AtomicBool);

#[cfg(target_has_atomic = "8")]
impl SpinLock {
    /// A lock that nobody holds.
    pub const fn new() -> Self {
        Self(AtomicBool::new(false))
    }
}

// SAFETY: the swap lets one caller in at a time, and acquires what the last one released.
#[cfg(target_has_atomic = "8")]
unsafe impl Lock for SpinLock {
    fn with<R>(&self, action: impl FnOnce() -> R) -> R {
        while self.0.swap(true, Ordering::Acquire) {
            while self.0.load(Ordering::Relaxed) {
                core::hint::spin_loop();
            }
        }
        let result = action();
        self.0.store(false, Ordering::Release);
        result
    }
}
