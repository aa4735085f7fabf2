//! Values that a postcondition needs from the time of entry.

use super::violation::Site;

/// Evaluates an `old(..)`, and says so if that is what panics.
#[cfg(feature = "std")]
#[inline(always)]
#[track_caller]
pub fn evaluate_old<T>(site: &Site<'_>, expression: impl FnOnce() -> T) -> T {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    match catch_unwind(AssertUnwindSafe(expression)) {
        Ok(value) => value,
        Err(payload) => old_panicked(site, &*payload),
    }
}

/// Evaluates an `old(..)`. Without `std` its panic cannot be caught and explained.
#[cfg(not(feature = "std"))]
#[inline(always)]
pub fn evaluate_old<T>(_site: &Site<'_>, expression: impl FnOnce() -> T) -> T {
    expression()
}

#[cfg(feature = "std")]
#[cold]
#[track_caller]
fn old_panicked(site: &Site<'_>, payload: &dyn core::any::Any) -> ! {
    panic!(
        "{} could not be checked: {} panicked: {}\n  at {}:{}\n  \
         `old(..)` is evaluated on entry to every call, even behind `->` or `&&`; \
         use a form that cannot panic, such as `get(i)` for `[i]`",
        site.oracle,
        site.claim,
        super::violation::panic_text(payload),
        site.file,
        site.line,
    );
}

/// An argument that a postcondition can read although the body has passed it on.
#[diagnostic::on_unimplemented(
    message = "the body moves this argument, so it is gone when the postcondition runs",
    label = "`{Self}` is not `Copy`",
    note = "save what the condition needs on entry: `old(argument.clone())` or `old(argument.len())`"
)]
pub trait StillThere {}

#[diagnostic::do_not_recommend]
impl<T: Copy> StillThere for T {}

/// Turns the borrow checker's error about a moved argument into one that says what to write.
#[inline(always)]
pub const fn still_there<T: StillThere>(_argument: &T) {}
