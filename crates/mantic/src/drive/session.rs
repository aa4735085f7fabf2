//! One sequence of calls on one object, with the twins that cross-check it.
//!
//! A twin is made by replay. If no view can compare it with the original after the alternative,
//! it stays as a *follower*: it gets the original's next calls, and must give the same results.
//! That is observational equivalence, and a failure is still just a sequence that can be shrunk.

use std::fmt::{self, Debug, Formatter};

use mantic_core::check::kind::Kind;
use mantic_core::check::switch::{Pause, is_on};
use mantic_core::check::violation::Site;
use mantic_core::compare::difference::{CROSS_CHECK, Difference};
use mantic_core::compare::twin::{BEHAVES_DIFFERENTLY, ORIGINAL_AND_TWIN, unchecked};
use mantic_core::engine::fault::{FailureKind, Fault};
use mantic_core::engine::frame::Frame;
use mantic_core::engine::runner::{Outcome, Runner, discard};
use mantic_core::engine::value::{Call, Value};

const MOST_FOLLOWERS: usize = 10;
const CALLS_FOLLOWED: usize = 20;
/// Two hash maps of two entries agree in order half the time, so one replay would prove little.
const CONTROL_REPLAYS: usize = 32;

pub(crate) struct Session<'a> {
    runner: Runner<'a>,
    pub(crate) frame: Frame,
    /// The calls that were made, including one that failed.
    pub(crate) history: Vec<Call>,
    followers: Vec<Follower>,
    /// The operations whose results have been seen to come in no fixed order.
    unordered: Vec<usize>,
}

struct Follower {
    frame: Frame,
    /// The position of the call that it replaced by an alternative.
    fork: usize,
    site: &'static Site<'static>,
}

/// All that could be seen of one call.
#[derive(PartialEq)]
struct Sight(Result<Outcome, String>, Value);

impl<'a> Session<'a> {
    pub(crate) fn new(runner: Runner<'a>) -> Self {
        Session {
            runner,
            frame: Frame::default(),
            history: Vec::new(),
            followers: Vec::new(),
            unordered: Vec::new(),
        }
    }

    /// Makes a call that fits the object, with all its checks.
    pub(crate) fn step(&mut self, call: &Call) -> Result<Outcome, Box<Fault>> {
        let outcome = self.check(call);
        if !matches!(outcome, Ok(Outcome::Skipped)) {
            call.copy_onto(&mut self.history);
        }
        outcome
    }

    /// Drops the object and its twins. The history stays until the caller clears it.
    pub(crate) fn finish(&mut self) -> Result<(), Box<Fault>> {
        let original = discard(std::mem::take(&mut self.frame));
        for follower in self.followers.drain(..) {
            let _ = discard(follower);
        }
        original
    }

    fn check(&mut self, call: &Call) -> Result<Outcome, Box<Fault>> {
        if !self.runner.load(&mut self.frame, call)? {
            return Ok(Outcome::Skipped);
        }
        let operation = &self.runner.table.operations[call.operation];
        if operation.alternatives.is_empty() && self.followers.is_empty() {
            return self.runner.invoke(&mut self.frame, &mut Vec::new(), call);
        }
        self.cross_check(call)
    }

    #[inline(never)]
    fn cross_check(&mut self, call: &Call) -> Result<Outcome, Box<Fault>> {
        let mut twins = self.twins(call)?;
        let is_followed = !self.followers.is_empty();
        self.frame.outputs.observes = is_followed;
        let outcome = self.runner.invoke(&mut self.frame, &mut twins, call);
        let checked = outcome.and_then(|outcome| {
            if is_followed && outcome != Outcome::Skipped {
                self.compare_followers(call, outcome)?;
            }
            if !twins.is_empty() {
                self.judge_twins(call, &mut twins)?;
            }
            Ok(outcome)
        });
        for twin in twins {
            let _ = discard(twin);
        }
        checked
    }

    fn twins(&self, call: &Call) -> Result<Vec<Frame>, Box<Fault>> {
        let alternatives = &self.runner.table.operations[call.operation].alternatives;
        if alternatives.is_empty() || self.runner.is_plain || !is_on(Kind::CrossCheck) {
            return Ok(Vec::new());
        }
        let twins = alternatives.iter().map(|each| self.twin(call, each.site));
        twins.collect()
    }

    /// An object with the original's history, loaded with the call.
    fn twin(&self, call: &Call, site: &Site<'_>) -> Result<Frame, Box<Fault>> {
        let _pause = Pause::begin();
        let twin = self.runner.build(&self.history).and_then(|mut twin| {
            let is_ready = twin.subject.0.is_some() && self.runner.load(&mut twin, call)?;
            Ok(is_ready.then_some(twin))
        });
        let cause = "the same calls did not build a twin";
        match twin {
            Ok(Some(twin)) => Ok(twin),
            Ok(None) => Err(unrepeatable(site, cause, "")),
            Err(fault) => Err(unrepeatable(site, cause, &format!("\n  {}", fault.message))),
        }
    }

    fn judge_twins(&mut self, call: &Call, twins: &mut [Frame]) -> Result<(), Box<Fault>> {
        let alternatives = &self.runner.table.operations[call.operation].alternatives;
        let fork = self.history.len();
        for (twin, alternative) in twins.iter_mut().zip(alternatives) {
            let site = alternative.site;
            if let Some(difference) = twin.outputs.difference.take() {
                self.guard(call, site)?;
                return Err(violation(site, &difference, fork));
            }
            let must_follow = twin.outputs.was_compared && !alternative.compares_states;
            if must_follow && twin.subject.0.is_some() && !call.adopts {
                let frame = self.follower(std::mem::take(twin), call)?;
                self.followers.push(Follower { frame, fork, site });
            }
        }
        let surplus = self.followers.len().saturating_sub(MOST_FOLLOWERS);
        discard(self.followers.drain(..surplus))
    }

    /// The two guards: a twin must equal the original, and behave like it under the same call.
    fn guard(&self, call: &Call, site: &Site<'_>) -> Result<(), Box<Fault>> {
        let alternatives = &self.runner.table.operations[call.operation].alternatives;
        let _pause = Pause::begin();
        for _ in 0..CONTROL_REPLAYS {
            let mut original = self.twin(call, site)?;
            let mut controls = Vec::new();
            for _ in alternatives {
                let mut control = self.twin(call, site)?;
                control.outputs.is_control = true;
                controls.push(control);
            }
            self.runner.invoke(&mut original, &mut controls, call)?;
            let mut outputs = controls.iter_mut().map(|control| &mut control.outputs);
            let difference = outputs.find_map(|outputs| outputs.difference.take());
            let _ = discard((original, controls));
            if let Some(difference) = difference {
                let lines = difference.lines(ORIGINAL_AND_TWIN);
                return Err(unrepeatable(site, BEHAVES_DIFFERENTLY, &lines));
            }
        }
        Ok(())
    }

    /// Gives a twin what the alternative has not: the call's handles, and its effect on the model.
    fn follower(&self, mut twin: Frame, call: &Call) -> Result<Frame, Box<Fault>> {
        twin.handles.catch_up_with(&self.frame.handles);
        if let Some(swap_models) = self.runner.table.swap_models {
            let calls = [&self.history[..], std::slice::from_ref(call)].concat();
            let mut donor = self.runner.rebuild(&calls)?;
            if let (Some(twin), Some(donor)) = (&mut twin.subject.0, &mut donor.subject.0) {
                swap_models(&mut **twin, &mut **donor);
            }
            discard(donor)?;
        }
        Ok(twin)
    }

    fn compare_followers(&mut self, call: &Call, outcome: Outcome) -> Result<(), Box<Fault>> {
        let observed = std::mem::take(&mut self.frame.outputs.observed);
        let original = Sight(Ok(outcome), observed);
        for position in 0..self.followers.len() {
            let seen = look(self.runner, &mut self.followers[position].frame, call);
            if seen != original {
                let Follower { fork, site, .. } = self.followers[position];
                self.judge_sight(call, [&original, &seen], fork, site)?;
            }
        }
        let now = self.history.len();
        let is_done = |follower: &mut Follower| now - follower.fork >= CALLS_FOLLOWED;
        discard(Vec::from_iter(self.followers.extract_if(.., is_done)))
    }

    fn judge_sight(
        &mut self,
        call: &Call,
        [original, seen]: [&Sight; 2],
        fork: usize,
        site: &'static Site<'static>,
    ) -> Result<(), Box<Fault>> {
        let is_reordered = original.as_bag() == seen.as_bag();
        if is_reordered && self.unordered.contains(&call.operation) {
            return Ok(());
        }
        let name = self.runner.table.operations[call.operation].name;
        let what = format!("later `{name}`");
        for _ in 0..CONTROL_REPLAYS {
            let mut control = self.runner.rebuild(&self.history)?;
            let again = look(self.runner, &mut control, call);
            let _ = discard(control);
            if again.as_bag() != original.as_bag() {
                let difference = Difference::between(&what, original, &again);
                let lines = difference.map(|each| each.lines(ORIGINAL_AND_TWIN));
                let lines = lines.unwrap_or_default();
                return Err(unrepeatable(site, BEHAVES_DIFFERENTLY, &lines));
            }
            if again != *original && is_reordered {
                self.unordered.push(call.operation);
                return Ok(());
            }
        }
        let difference = Difference::between(&what, original, seen);
        difference.map_or(Ok(()), |each| Err(violation(site, &each, fork)))
    }
}

fn look(runner: Runner<'_>, frame: &mut Frame, call: &Call) -> Sight {
    let _pause = Pause::begin();
    let outcome = runner.apply(frame, call, true);
    let observed = std::mem::take(&mut frame.outputs.observed);
    Sight(outcome.map_err(|fault| fault.message), observed)
}

impl Sight {
    /// The same for results that differ only in order, at any depth.
    fn as_bag(&self) -> Vec<char> {
        let mut characters = Vec::from_iter(format!("{self:?}").chars());
        characters.sort_unstable();
        characters
    }
}

impl Debug for Sight {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Sight(Err(message), _) => f.write_str(message),
            Sight(Ok(Outcome::Skipped), _) => f.write_str("its precondition is false"),
            Sight(Ok(Outcome::Panicked), _) => f.write_str("it panicked, as declared"),
            Sight(_, Value::Text(text)) => f.write_str(text),
            Sight(_, Value::Int(count)) => write!(f, "{count} item(s)"),
            Sight(_, Value::List(items)) => {
                let sight = |item: &Value| Sight(Ok(Outcome::Returned), item.clone());
                f.debug_list().entries(items.iter().map(sight)).finish()
            }
            Sight(..) => f.write_str("it returned"),
        }
    }
}

fn violation(site: &'static Site<'static>, difference: &Difference, fork: usize) -> Box<Fault> {
    Box::new(Fault {
        kind: FailureKind::CrossCheck,
        message: format!("{site}{}", difference.lines(CROSS_CHECK)),
        fork: Some((fork, site.claim)),
    })
}

fn unrepeatable(site: &Site<'_>, cause: &str, lines: &str) -> Box<Fault> {
    let advice = "\n  a twin is made by the same calls, so they must give the same results each \
                  time; leave what varies out of the `#[view]` or `state = ..`";
    Box::new(Fault {
        kind: FailureKind::Setup,
        message: unchecked(site, cause, lines) + advice,
        fork: None,
    })
}
