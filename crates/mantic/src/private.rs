//! What generated code calls. None of it is public API: the macro crate is pinned to this version.

pub use mantic_core::check::exit::{Branch, Output, ReturnInsideMacroSkipsPostcondition};
pub use mantic_core::check::kind::{Kind, is_listed};
pub use mantic_core::check::object::{GuardedCall, ObjectRef, StatedOn};
pub use mantic_core::check::old::{StillThere, evaluate_old, still_there};
pub use mantic_core::check::switch::{begin, begin_report};
pub use mantic_core::check::value::{Inspect, Keep, Line};
pub use mantic_core::check::violation::{Site, fail};
pub use mantic_macros::{adopt_calls, contract};

pub use crate::returned::{Found, NotFound, Search};
pub use crate::spec::operands::Operands;
pub use crate::{
    __mantic_exit_guard as exit_guard, __mantic_probe as probe,
    __mantic_reborrow as the_result_borrows_self_so_write_this_with_ret_and_old,
};

#[cfg(feature = "std")]
pub use crate::{
    __mantic_if_drive as if_drive, __mantic_register_mark as register_mark,
    isolated::sharing::clones_share_memory,
    isolated::text::{Outcome, Part},
    isolated::twin::{expect_comparable, guard_twin, make_twin},
    isolated::{Isolated, send_alternative, send_comparison},
    probe::mark::{Link, Mark},
    probe::recording::Recorder,
    profile::record::record,
    wrapper::{Same, note_needs_driver},
};
#[cfg(feature = "std")]
pub use mantic_core::compare::{
    attempt::{attempt, attempt_async, pause},
    comparable::Comparable,
    difference::Difference,
    twin::{MaybeTraits, MutArgumentCopy, PassedTwice, count_cross_check, driver_has_twins},
};
#[cfg(feature = "std")]
pub use std::{boxed::Box, string::String, sync::Once, vec::Vec};

#[cfg(feature = "drive")]
pub use crate::drive::{
    draw::{Draw, Drawable, draw_closure},
    observe::{Traits, view_text},
};
#[cfg(feature = "drive")]
pub use mantic_core::engine::{
    Alternative, Body, ByState, Domain, Frame, Operation, OperationTable, Parameter, Receiver,
    typed, typed_mut, weight,
};

/// Registers a mark and records a hit of it.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_probe {
    ($mark:literal, [$($field:literal => $value:expr),*]) => {
        if ::core::cfg!(debug_assertions) {
            const __MANTIC_MARK: $crate::__private::Mark = $crate::__private::Mark {
                name: $mark,
                fields: &[$($field),*],
                file: ::core::file!(),
                line: ::core::line!(),
            };
            #[cfg(debug_assertions)]
            $crate::__private::register_mark!(__MANTIC_MARK);

            if let ::core::option::Option::Some(recorder) = $crate::__private::Recorder::current() {
                recorder.record(&__MANTIC_MARK, &[$(&&$value),*]);
            }
        }
    };
}

/// Nothing can watch without `std`, so the values are only type-checked.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_probe {
    ($mark:literal, [$($field:literal => $value:expr),*]) => {
        if false {
            let _: &[&dyn ::core::fmt::Debug] = &[$(&&$value),*];
        }
    };
}

/// Makes the guard that notices a macro's `return` from a `#[track_caller]` function.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_exit_guard {
    ($function:literal) => {
        $crate::__private::ReturnInsideMacroSkipsPostcondition($function)
    };
}

/// Without `std` the guard could not tell a `return` from a panic.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_exit_guard {
    ($function:literal) => {
        ::core::compile_error!(
            "this macro could return from a `#[track_caller]` function past its postcondition; \
             move it into a function, or turn on the `std` feature of `mantic`"
        )
    };
}

/// Borrows the receiver again after the body. If the result still borrows it, the compiler's error
/// names this macro, and so gives the advice that it is exported as.
#[doc(hidden)]
#[macro_export]
macro_rules! __mantic_reborrow {
    ($receiver:ident) => {
        &mut *$receiver
    };
}
