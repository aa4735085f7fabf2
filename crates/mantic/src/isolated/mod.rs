//! Runs a cross-check in forked processes, where it cannot touch anything that the caller sees.
//!
//! On entry the function forks, and the caller waits. The child makes the twins, goes on through
//! the function's body, runs the alternative and compares by `==`, just as a check with `twin = ..`
//! does in the caller's own process. If all agrees, that is the answer.
//!
//! It is not if the body has an effect, or if the call changes what the alternative then reads, as
//! through an `Arc` or an atomic. So a second round also runs the alternative alone, from the state
//! on entry. Only text can leave a process, and there the two sides are compared by `Debug`.

mod evidence;
mod message;
pub(crate) mod sharing;
pub(crate) mod text;
pub(crate) mod twin;

use std::{mem, thread};

use mantic_core::check::driven::set_driven;
use mantic_core::check::violation::Site;
use mantic_core::compare::attempt::pause;
use mantic_core::compare::difference::Difference;
use mantic_isolation::{self as isolation, Ending, Fork};

use evidence::Evidence;
use message::Message;
use text::{Outcome, Part};

/// How often to fork again after a child has found a lock that another thread held.
const MAX_BLOCKED_FORKS: usize = 40;

/// One cross-check of one call, as one of its processes sees it.
#[derive(Debug)]
pub struct Isolated(Role);

#[derive(Debug)]
enum Role {
    /// The call is not checked.
    Off,
    /// The caller's process, with what its children have found.
    Caller(Box<Evidence>),
    /// The child that makes the call and compares by `==`.
    Both { sends_outcome: bool },
    /// The child that runs only the alternative.
    Alternative,
}

impl Isolated {
    /// Returns in each child and, once they have ended, in the caller.
    pub fn begin(is_wanted: bool) -> Isolated {
        if !is_wanted || isolation::is_child() {
            return Isolated(Role::Off);
        }
        let (mut is_second_round, mut blocked) = (false, 0);
        loop {
            let evidence = match isolation::fork() {
                Ok(Fork::Child) => return Isolated(become_child(is_second_round)),
                Ok(Fork::Parent { output, ending }) => Evidence::read(&output, ending),
                Err(error) => Evidence::none(&error),
            };
            if evidence.is_blocked() && blocked < MAX_BLOCKED_FORKS {
                blocked += 1;
                thread::yield_now();
            } else if evidence.is_agreement() || mem::replace(&mut is_second_round, true) {
                return Isolated(Role::Caller(Box::new(evidence)));
            }
        }
    }

    /// Whether this process must run the alternative now, and [`send_alternative`] its outcome.
    pub fn runs_alternative(&self) -> bool {
        matches!(self.0, Role::Alternative)
    }

    /// Whether this process must make the twins, and after the call [`send_comparison`].
    pub fn compares(&self) -> bool {
        matches!(self.0, Role::Both { .. })
    }

    /// In the caller's process, reports what the check has found. `outcome` describes the call.
    #[track_caller]
    pub fn after_call(&self, site: &Site<'_>, outcome: &dyn Fn() -> Outcome) {
        let outcome = || {
            let _pause = pause();
            outcome()
        };
        match &self.0 {
            Role::Caller(evidence) => evidence.report(site, &outcome),
            Role::Both {
                sends_outcome: true,
            } => Message::Call(outcome()).send(),
            _ => {}
        }
    }
}

/// A child must not leave the function, as it would if the body panicked.
impl Drop for Isolated {
    fn drop(&mut self) {
        if matches!(self.0, Role::Both { .. } | Role::Alternative) {
            isolation::exit();
        }
    }
}

/// The alternative's children are forked from this one, so that other threads cannot change the
/// state in between. There are two, to tell whether the alternative's text repeats.
fn become_child(is_second_round: bool) -> Role {
    mem::forget(pause());
    set_driven(true);
    for _ in 0..if is_second_round { 2 } else { 0 } {
        match isolation::fork() {
            Ok(Fork::Child) => return confined(Role::Alternative),
            Ok(Fork::Parent {
                output,
                ending: Ending::Exited,
            }) => isolation::send(&output),
            Ok(Fork::Parent { ending, .. }) => {
                Message::AlternativeStopped(ending).send();
                break;
            }
            Err(error) => Message::NoIsolation(error.to_string()).send_last(),
        }
    }
    confined(Role::Both {
        sends_outcome: is_second_round,
    })
}

fn confined(role: Role) -> Role {
    match isolation::confine() {
        Ok(()) => role,
        Err(error) => Message::NoIsolation(error.to_string()).send_last(),
    }
}

/// Ends the child that has run the alternative. `on_entry` are the parts that it only borrowed.
pub fn send_alternative(on_entry: &[Part], outcome: Result<Outcome, String>) -> ! {
    match outcome {
        Ok(mut outcome) => {
            outcome.mark_changes_since(on_entry);
            Message::Alternative(outcome).send_last()
        }
        Err(message) => Message::AlternativePanicked(message).send_last(),
    }
}

/// Ends the child that has compared by `==`. `is_shared` says that the two sides were not apart.
pub fn send_comparison(difference: Option<Difference>, is_shared: bool) -> ! {
    if is_shared {
        Message::Shared.send();
    }
    difference
        .map_or(Message::Equal, Message::Unequal)
        .send_last()
}
