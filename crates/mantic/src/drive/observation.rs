//! What can be seen of one call, to compare it with the same call on another object.

use std::fmt::{self, Debug, Formatter};

use mantic_core::check::switch::Pause;
use mantic_core::engine::{Call, CallOutcome, Fault, Frame, Runner, Value};

/// The outcome and the result of one call.
#[derive(Clone, PartialEq)]
pub(super) struct Observation(pub(super) Result<CallOutcome, String>, pub(super) Value);

/// Makes the call with checks paused.
pub(super) fn observe(runner: Runner<'_>, frame: &mut Frame, call: &Call) -> Observation {
    let _pause = Pause::begin();
    let outcome = runner.apply(frame, call, true);
    Observation::of(outcome, frame)
}

impl Observation {
    /// The call that has just been made on the frame.
    pub(super) fn of(outcome: Result<CallOutcome, Box<Fault>>, frame: &mut Frame) -> Observation {
        let observed = std::mem::take(&mut frame.outputs.observed);
        Observation(outcome.map_err(|fault| fault.message), observed)
    }

    /// A key that is equal for results that differ only in order, at any depth.
    pub(super) fn as_bag(&self) -> Vec<char> {
        let mut characters = Vec::from_iter(format!("{self:?}").chars());
        characters.sort_unstable();
        characters
    }
}

impl Debug for Observation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Observation(Err(message), _) => f.write_str(message),
            Observation(Ok(CallOutcome::Skipped), _) => f.write_str("its precondition is false"),
            Observation(Ok(CallOutcome::Panicked), _) => f.write_str("it panicked, as declared"),
            Observation(_, Value::Text(text)) => f.write_str(text),
            Observation(_, Value::Int(count)) => write!(f, "{count} item(s)"),
            Observation(_, Value::List(items)) => {
                let sight = |item: &Value| Observation(Ok(CallOutcome::Returned), item.clone());
                f.debug_list().entries(items.iter().map(sight)).finish()
            }
            Observation(..) => f.write_str("it returned"),
        }
    }
}
