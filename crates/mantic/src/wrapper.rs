//! What the code of an `#[oracle]` wrapper needs beyond its checks.

use std::io::Write;
use std::sync::Once;

use mantic_core::check::driven::is_driven;

/// Says, once and past the test harness's capture, that only the driver can check a clause.
pub fn note_needs_driver(once: &Once, function: &str, clause: &str) {
    if is_driven() {
        return;
    }
    once.call_once(|| {
        // Nothing can be done about a closed standard error.
        let _ = writeln!(
            std::io::stderr(),
            "mantic: the result of `{function}` borrows the object, so only `drive` checks `{clause}`"
        );
    });
}

/// Names a type through a bound. A public wrapper can then deref to a private type, which Rust
/// forbids where `Target` spells it.
pub trait Same {
    /// `Self`.
    type This;

    /// The value.
    fn this(self) -> Self::This;
    /// `self` as a shared reference.
    fn this_ref(&self) -> &Self::This;
    /// `self` as a mutable reference.
    fn this_mut(&mut self) -> &mut Self::This;
}

impl<T> Same for T {
    type This = T;

    #[inline(always)]
    fn this(self) -> T {
        self
    }

    #[inline(always)]
    fn this_ref(&self) -> &T {
        self
    }

    #[inline(always)]
    fn this_mut(&mut self) -> &mut T {
        self
    }
}

/// Expands to its input, a wrapper's table of operations, if the driver is on.
#[cfg(feature = "drive")]
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_if_drive {
    ($($item:tt)*) => { $($item)* };
}

/// Without the driver, nothing could read the table.
#[cfg(not(feature = "drive"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_if_drive {
    ($($item:tt)*) => {};
}
