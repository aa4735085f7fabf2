//! From what the children of a cross-check have found to its verdict.

use std::io;

use mantic_core::check::violation::Site;
use mantic_core::compare::difference::{CROSS_CHECK, Difference};
use mantic_core::compare::fallible::ANY_ERROR;
use mantic_core::compare::twin::{count_cross_check, unchecked};
use mantic_isolation::{Ending, TIME_LIMIT};

use super::message::Message;
use super::text::{Likeness, Outcome};

const ADVICE: &str = "\n  check it under `drive`, whose twins have fixtures of their own; or say \
                      what it may run on, with `twin = self.clone()`, or `twin = ()` in a function";

#[derive(Debug, Default)]
pub(super) struct Evidence {
    /// What `==` has found, or the report of why it could not decide.
    comparison: Option<Result<Option<Difference>, String>>,
    is_shared: bool,
    /// Each run of the alternative by itself: its outcome, or the message of its panic.
    alternatives: Vec<Result<Outcome, String>>,
    call: Option<Outcome>,
    /// Why the alternative could not run.
    obstacle: Option<String>,
    is_blocked: bool,
}

impl Evidence {
    pub(super) fn none(error: &io::Error) -> Evidence {
        Evidence {
            obstacle: Some(no_isolation(&error.to_string())),
            ..Evidence::default()
        }
    }

    pub(super) fn read(mut output: &[u8], ending: Ending) -> Evidence {
        let mut evidence = Evidence {
            is_blocked: ending == Ending::Blocked,
            ..Evidence::default()
        };
        while let Some(message) = Message::read(&mut output) {
            match message {
                Message::Alternative(outcome) => evidence.alternatives.push(Ok(outcome)),
                Message::AlternativePanicked(text) => evidence.alternatives.push(Err(text)),
                Message::AlternativeStopped(ending) => {
                    evidence.is_blocked |= ending == Ending::Blocked;
                    evidence.obstacle = Some(stopped(ending));
                }
                Message::Call(outcome) => evidence.call = Some(outcome),
                Message::Shared => evidence.is_shared = true,
                Message::Equal => evidence.comparison = Some(Ok(None)),
                Message::Unequal(difference) => evidence.comparison = Some(Ok(Some(difference))),
                Message::Undecided(report) => evidence.comparison = Some(Err(report)),
                Message::NoIsolation(error) => evidence.obstacle = Some(no_isolation(&error)),
            }
        }
        evidence
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.is_blocked
    }

    pub(super) fn is_agreement(&self) -> bool {
        matches!(self.comparison, Some(Ok(None))) && !self.is_shared
    }

    /// Panics unless the check has passed. `own_call` describes the call in the caller's process.
    #[track_caller]
    pub(super) fn report(&self, site: &Site<'_>, own_call: &dyn Fn() -> Outcome) {
        count_cross_check();
        if self.is_agreement() {
            return;
        }
        let by_text = self.compare_texts(own_call);
        let difference = match (by_text, &self.comparison) {
            (Ok(Likeness::Different(text)), Some(Ok(Some(seen))))
                if text.real == ANY_ERROR || text.other == ANY_ERROR =>
            {
                seen.clone()
            }
            (Ok(Likeness::Different(difference)), _) => difference,
            // If the texts agree, and yet `==` saw other ones, the call had changed what the
            // alternative read.
            (Ok(Likeness::Same), Some(Ok(Some(seen)))) if seen.real != seen.other => return,
            (_, Some(Ok(Some(difference)))) if !self.is_shared => difference.clone(),
            (Ok(Likeness::Same | Likeness::Reordered), _) => return,
            (Ok(Likeness::Doubtful(difference)), _) => {
                let cause = "the states differ as text, and the type is not known to be `PartialEq` \
                             here; say what must agree with `state = EXPR`, or in a wrapper a `#[view]`";
                panic!("{}", unchecked(site, cause, &difference.lines(CROSS_CHECK)));
            }
            (Ok(Likeness::Unknown(_)), Some(Err(report))) => panic!("{report}"),
            (Ok(Likeness::Unknown(what)), _) => {
                let reason = match self.is_shared {
                    true => "the call and the alternative may share state",
                    false => "the call has effects",
                };
                let cause = format!(
                    "{reason}, so they are compared as text, and the {what} is not known to be \
                     `Debug` here"
                );
                panic!("{}", unchecked(site, &cause, ADVICE));
            }
            (Err(cause), _) => panic!("{}", unchecked(site, &cause, ADVICE)),
        };
        difference.fail_cross_check(site);
    }

    fn compare_texts(&self, own_call: &dyn Fn() -> Outcome) -> Result<Likeness, String> {
        match &self.alternatives[..] {
            [Err(message), Err(_)] => Ok(Likeness::Different(Difference::panicked(message))),
            [Ok(first), Ok(second)]
                if !matches!(
                    first.compare(second),
                    Likeness::Different(_) | Likeness::Doubtful(_)
                ) =>
            {
                Ok(first.compare(&self.call.clone().unwrap_or_else(own_call)))
            }
            [_, _] => Err("the alternative does not give the same outcome twice".to_owned()),
            _ => Err(self
                .obstacle
                .clone()
                .unwrap_or_else(|| stopped(Ending::Exited))),
        }
    }
}

fn no_isolation(error: &str) -> String {
    format!("the alternative cannot be given a process of its own: {error}")
}

fn stopped(ending: Ending) -> String {
    let reason = match ending {
        Ending::Exited => "ends its process".to_owned(),
        Ending::Refused => {
            "would have an effect, such as a write to a file or a new thread".to_owned()
        }
        Ending::Blocked => "waits for another thread".to_owned(),
        Ending::TimedOut => format!("runs for more than {} s", TIME_LIMIT.as_secs()),
        Ending::Crashed => "crashes, or would write to shared memory".to_owned(),
    };
    format!("the alternative {reason}")
}
