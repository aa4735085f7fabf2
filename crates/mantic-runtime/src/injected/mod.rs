//! What injected code calls: inner oracles, and the observations that suggest them.
//!
//! A test that uses either has its process to itself, so their state is global, and holds on
//! every thread that the test starts.

pub mod observe;
pub mod oracle;
mod pause;
mod shown;

pub use shown::Shown;
/// For conditions in a crate that has no `format!` of its own.
pub use std::format;

std::thread_local! {
    static DEPTH: core::cell::Cell<u32> = const { core::cell::Cell::new(0) };
}

/// Runs a function's body, so that every `return` and `?` in it comes back here. Taking it as
/// `FnOnce` lets it return what it has borrowed.
pub fn body<R>(body: impl FnOnce() -> R) -> R {
    struct Leave;

    impl Drop for Leave {
        fn drop(&mut self) {
            DEPTH.set(DEPTH.get() - 1);
        }
    }

    DEPTH.set(DEPTH.get() + 1);
    let _leave = Leave;
    body()
}
