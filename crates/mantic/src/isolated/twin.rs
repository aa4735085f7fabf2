//! Makes and guards the twins of a cross-check, in a child or in the caller's own process.

use mantic_core::check::violation::Site;
use mantic_core::compare::attempt::attempt;
use mantic_core::compare::difference::Difference;
use mantic_core::compare::twin::{BEHAVES_DIFFERENTLY, ORIGINAL_AND_TWIN, unchecked};

use super::message::Message;

/// A twin from `make`, which gives `None` if the type cannot be cloned.
#[track_caller]
pub fn make_twin<T>(site: &Site<'_>, make: impl FnOnce() -> Option<T>) -> T {
    let cause = match attempt(make) {
        Ok(Some(twin)) => return twin,
        Ok(None) => "it needs a twin, and the type is not known to be `Clone` here; \
                     add that bound, or say how to make one with `twin = EXPR`"
            .to_owned(),
        Err(message) => format!("making a twin panicked: {message}"),
    };
    give_up(unchecked(site, &cause, ""))
}

/// The outcome of `MaybeTraits::equals`, which must have been able to compare.
#[track_caller]
pub fn expect_comparable(site: &Site<'_>, is_equal: Option<bool>) -> bool {
    let cause = "it must compare states, and the type is not known to be `PartialEq` here; \
                 add that bound, `state = EXPR`, or in a wrapper a `#[view]`";
    match is_equal {
        Some(is_equal) => is_equal,
        None => give_up(unchecked(site, cause, "")),
    }
}

/// Blames the twin for a failed cross-check, if one of the two guards found a difference.
#[track_caller]
pub fn guard_twin(site: &Site<'_>, before: Option<Difference>, after: Option<Difference>) {
    let (cause, difference) = match (before, after) {
        (Some(difference), _) => ("the twin does not equal the original", difference),
        (None, Some(difference)) => (BEHAVES_DIFFERENTLY, difference),
        (None, None) => return,
    };
    let lines = difference.lines(ORIGINAL_AND_TWIN);
    let advice = "\n  the fault is in `Clone` or `twin = ..`, or the call is not deterministic";
    give_up(unchecked(site, cause, &lines) + advice)
}

#[track_caller]
fn give_up(report: String) -> ! {
    if mantic_isolation::is_child() {
        Message::Undecided(report).send_last();
    }
    panic!("{report}");
}
