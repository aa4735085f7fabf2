//! Catches a panic quietly, and tells which oracle raised it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::check::driven::{is_driven, set_driven};
use crate::check::violation::panic_text;

/// Why a run of the driver failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// A `#[requires]` that the driver does not know of, such as one inside the real code.
    Precondition,
    /// An `#[ensures]`, or a `#[panics_if]` whose call returned.
    Postcondition,
    /// An `#[invariant]`.
    Invariant,
    /// The model gave another result.
    Model,
    /// A `#[same_as]`.
    CrossCheck,
    /// An assertion on what a probe saw.
    Inner,
    /// A panic that no `#[panics_if]` declares, a failed `assert!` in a body included.
    Panic,
    /// The run could not do its job: a bad setting, an operation that never ran, or a check that
    /// could not be made.
    Setup,
    /// Calls from several threads gave results that they give in no order on one thread.
    Linearizability,
}

/// The failure of a sequence. Functions return it in a box, so that each `Result` stays small.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FailureKind,
    pub message: String,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// A panic, with its own message and its `FILE:LINE:COLUMN`.
    Panic {
        text: String,
        location: Option<String>,
    },
    /// A twin differed after running an alternative: the position of the call, and the
    /// alternative's text.
    Alternative(usize, &'static str),
    /// The operation's body called [`skip_call`].
    Skipped,
    /// The engine could not do its job.
    Setup,
}

impl Fault {
    pub fn setup(message: String) -> Box<Fault> {
        let (kind, cause) = (FailureKind::Setup, Cause::Setup);
        Box::new(Fault {
            kind,
            message,
            cause,
        })
    }

    pub fn first_line(&self) -> &str {
        self.message.lines().next().unwrap_or("")
    }
}

thread_local! {
    static PANICKED_AT: Cell<Option<String>> = const { Cell::new(None) };
}

/// Keeps this thread's panics from printing until it is dropped. A run may catch thousands.
#[derive(Debug)]
pub struct SilencePanics {
    was_driven: bool,
}

impl SilencePanics {
    pub fn begin() -> SilencePanics {
        static HOOK: Once = Once::new();
        if !std::thread::panicking() {
            HOOK.call_once(install_hook);
        }
        SilencePanics {
            was_driven: set_driven(true),
        }
    }
}

impl Drop for SilencePanics {
    fn drop(&mut self) {
        set_driven(self.was_driven);
    }
}

fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        // With `panic = "abort"` nothing is caught, so the message must be printed here.
        if is_driven() && cfg!(panic = "unwind") {
            let place = info.location().map(ToString::to_string);
            let _ = PANICKED_AT.try_with(|at| at.set(place));
        } else {
            previous(info);
        }
    }));
}

/// Runs user code. `function` names it in the report of a plain panic.
#[inline]
pub fn catch<R>(function: &str, action: impl FnOnce() -> R) -> Result<R, Box<Fault>> {
    panic::catch_unwind(AssertUnwindSafe(action)).map_err(|payload| fault(function, &*payload))
}

/// The payload of [`skip_call`].
struct SkipCall;

/// Leaves an operation's body from inside an expression, because an argument cannot be made.
pub fn skip_call() -> ! {
    panic::resume_unwind(Box::new(SkipCall))
}

#[cold]
fn fault(function: &str, payload: &dyn std::any::Any) -> Box<Fault> {
    let (text, location) = (panic_text(payload).to_owned(), PANICKED_AT.take());
    let kind = kind_of(&text);
    let message = match (kind, &location) {
        (FailureKind::Panic, Some(place)) => format!("{function} panicked: {text}\n  at {place}"),
        (FailureKind::Panic, None) => format!("{function} panicked: {text}"),
        _ => text.clone(),
    };
    let cause = match payload.is::<SkipCall>() {
        true => Cause::Skipped,
        false => Cause::Panic { text, location },
    };
    Box::new(Fault {
        kind,
        message,
        cause,
    })
}

/// Reads the documented first line of a violation. A violation must panic with a plain string, as
/// `#[should_panic(expected = ..)]` and `const fn` demand, so the payload cannot carry the kind.
fn kind_of(message: &str) -> FailureKind {
    const STARTS: [(&str, FailureKind); 6] = [
        ("Pre-condition of ", FailureKind::Precondition),
        ("Post-condition of ", FailureKind::Postcondition),
        ("Invariant (as ", FailureKind::Invariant),
        ("Model of ", FailureKind::Model),
        ("Cross-check of ", FailureKind::CrossCheck),
        ("Inner oracle ", FailureKind::Inner),
    ];
    let head = message.split([':', '\n']).next().unwrap_or("");
    match STARTS.iter().find(|(start, _)| head.starts_with(start)) {
        Some((_, kind)) if head.ends_with(" violated") => *kind,
        Some(_) if head.ends_with(" could not be checked") => FailureKind::Setup,
        _ => FailureKind::Panic,
    }
}
