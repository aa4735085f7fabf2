//! One sequence of calls on one object, with the twins that cross-check it.
//!
//! A twin is made by replay. If no view can compare it with the original after the alternative, it
//! stays as a *shadow*: it gets the original's next calls, and must give the same results. That is
//! observational equivalence, and a failure is still just a sequence that can be shrunk.

use std::any::Any;
use std::rc::Rc;

use mantic_core::check::kind::Kind;
use mantic_core::check::switch::{Pause, is_on};
use mantic_core::check::violation::Site;
use mantic_core::compare::difference::{CROSS_CHECK, Difference};
use mantic_core::compare::twin::{BEHAVES_DIFFERENTLY, ORIGINAL_AND_TWIN, unchecked};
use mantic_core::engine::{
    Call, CallOutcome, Cause, FailureKind, Fault, Frame, Receiver, Runner, discard,
};

use super::observation::{Observation, observe};

const MAX_SHADOWS: usize = 10;
const SHADOWED_CALLS: usize = 20;
/// Two hash maps of two entries agree in order half the time, so one replay would prove little.
const CONTROL_REPLAYS: usize = 32;

pub(crate) struct Session<'a> {
    runner: Runner<'a>,
    pub(crate) frame: Frame,
    /// The calls that were made, including one that failed.
    pub(crate) history: Vec<Call>,
    shadows: Vec<Shadow>,
    /// The operations whose results have been seen to come in no fixed order.
    unordered: Vec<usize>,
}

struct Shadow {
    frame: Frame,
    donor: Option<Donor>,
    /// The position of the call that it replaced by an alternative.
    fork: usize,
    site: &'static Site<'static>,
}

/// An object that has had the real call, and has exchanged models with a shadow.
struct Donor {
    frame: Frame,
    swap_models: fn(&mut dyn Any, &mut dyn Any),
}

impl Donor {
    fn swap_with(&mut self, shadow: &mut Frame) {
        if let (Some(donor), Some(shadow)) = (&mut self.frame.subject.0, &mut shadow.subject.0) {
            (self.swap_models)(&mut **donor, &mut **shadow);
        }
    }
}

/// A real object may depend on the model that it was made with, so each is dropped with its own.
impl Drop for Shadow {
    fn drop(&mut self) {
        if let Some(donor) = &mut self.donor {
            donor.swap_with(&mut self.frame);
        }
    }
}

impl<'a> Session<'a> {
    pub(crate) fn new(runner: Runner<'a>) -> Self {
        Session {
            runner,
            frame: Frame::default(),
            history: Vec::new(),
            shadows: Vec::new(),
            unordered: Vec::new(),
        }
    }

    /// Makes a call that fits the object, with all its checks.
    #[inline]
    pub(crate) fn step(&mut self, call: &Call) -> Result<CallOutcome, Box<Fault>> {
        let outcome = self.check(call);
        if !matches!(outcome, Ok(CallOutcome::Skipped)) {
            call.copy_onto(&mut self.history);
        }
        outcome
    }

    /// Drops the object and its twins. The history stays until the caller clears it.
    pub(crate) fn finish(&mut self) -> Result<(), Box<Fault>> {
        let original = discard(std::mem::take(&mut self.frame));
        for shadow in self.shadows.drain(..) {
            let _ = discard(shadow);
        }
        original
    }

    fn check(&mut self, call: &Call) -> Result<CallOutcome, Box<Fault>> {
        if !self.runner.load(&mut self.frame, call)? {
            return Ok(CallOutcome::Skipped);
        }
        let operation = &self.runner.table.operations[call.operation];
        if operation.alternatives.is_empty() && self.shadows.is_empty() {
            return self.runner.invoke(&mut self.frame, &mut Vec::new(), call);
        }
        self.cross_check(call)
    }

    #[inline(never)]
    fn cross_check(&mut self, call: &Call) -> Result<CallOutcome, Box<Fault>> {
        let mut twins = self.twins(call)?;
        let has_shadows = !self.shadows.is_empty();
        self.frame.outputs.observes = has_shadows;
        let outcome = self.runner.invoke(&mut self.frame, &mut twins, call);
        let checked = outcome.and_then(|outcome| {
            if has_shadows && outcome != CallOutcome::Skipped {
                self.compare_shadows(call, outcome)?;
            }
            if !twins.is_empty() {
                self.check_twins(call, &mut twins)?;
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
            let is_built = twin.subject.0.is_some() == self.frame.subject.0.is_some();
            let is_ready = is_built && self.runner.load(&mut twin, call)?;
            Ok(is_ready.then_some(twin))
        });
        let cause = "the same calls did not build a twin";
        match twin {
            Ok(Some(twin)) => Ok(twin),
            Ok(None) => Err(unrepeatable(site, cause, "")),
            Err(fault) => Err(unrepeatable(site, cause, &format!("\n  {}", fault.message))),
        }
    }

    fn check_twins(&mut self, call: &Call, twins: &mut [Frame]) -> Result<(), Box<Fault>> {
        let operation = &self.runner.table.operations[call.operation];
        let (has_receiver, fork) = (operation.receiver != Receiver::Nothing, self.history.len());
        for (twin, alternative) in twins.iter_mut().zip(&operation.alternatives) {
            let site = alternative.site;
            if let Some(difference) = twin.outputs.difference.take() {
                if let Err(fault) = self.check_determinism(call, site) {
                    return match operation.receiver {
                        Receiver::Shared => self.check_on_one_twin(call, site),
                        _ => Err(fault),
                    };
                }
                return Err(violation(site, &difference, fork));
            }
            let needs_shadow =
                has_receiver && twin.outputs.was_compared && !alternative.compares_states;
            if needs_shadow && twin.subject.0.is_some() && !call.replaces_self {
                let shadow = self.shadow(std::mem::take(twin), call, site)?;
                self.shadows.push(shadow);
            }
        }
        let surplus = self.shadows.len().saturating_sub(MAX_SHADOWS);
        discard(self.shadows.drain(..surplus))
    }

    /// Rules out the twin as the cause of a difference: a twin must equal the original, and behave
    /// like it under the same call.
    fn check_determinism(&self, call: &Call, site: &Site<'_>) -> Result<(), Box<Fault>> {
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

    /// Runs a `&self` call and its alternatives on the same twin. That serves a type whose replays
    /// differ from each other, as a hash map's do in their order.
    fn check_on_one_twin(&self, call: &Call, site: &Site<'_>) -> Result<(), Box<Fault>> {
        let alternatives = &self.runner.table.operations[call.operation].alternatives;
        let _pause = Pause::begin();
        let mut original = self.twin(call, site)?;
        let object = original.subject.0.take().map(Rc::<dyn Any>::from);
        let lend = || {
            object
                .clone()
                .map(|object| Box::new(object) as Box<dyn Any>)
        };
        original.subject.0 = lend();
        let mut twins = Vec::new();
        for _ in alternatives {
            let twin = twins.push_mut(Frame {
                handles: original.handles.clone(),
                ..Frame::default()
            });
            twin.subject.0 = lend();
            self.runner.load(twin, call)?;
        }
        self.runner.invoke(&mut original, &mut twins, call)?;
        let mut pairs = twins.iter_mut().zip(alternatives);
        let found = pairs.find_map(|(twin, it)| Some((twin.outputs.difference.take()?, it.site)));
        // If the call does not even repeat on one object, the difference proves nothing.
        let mut repeat = || {
            self.runner.load(&mut original, call)?;
            for twin in &mut twins {
                self.runner.load(twin, call)?;
                twin.outputs.is_control = true;
            }
            self.runner.invoke(&mut original, &mut twins, call)?;
            Ok::<_, Box<Fault>>(
                twins
                    .iter_mut()
                    .find_map(|twin| twin.outputs.difference.take()),
            )
        };
        let checked = found.map_or(Ok(()), |(difference, site)| match repeat()? {
            Some(other) => Err(unrepeatable(
                site,
                BEHAVES_DIFFERENTLY,
                &other.lines(ORIGINAL_AND_TWIN),
            )),
            None => Err(violation(site, &difference, self.history.len())),
        });
        let _ = discard((original, twins, object));
        checked
    }

    /// Makes a shadow of a twin. The twin lacks the handles that the real call returned, and the
    /// call's effect on the model.
    fn shadow(
        &self,
        mut twin: Frame,
        call: &Call,
        site: &'static Site<'static>,
    ) -> Result<Shadow, Box<Fault>> {
        twin.handles.catch_up_with(&self.frame.handles);
        let mut donor = None;
        if let Some(swap_models) = self.runner.table.swap_models {
            let calls = [&self.history[..], std::slice::from_ref(call)].concat();
            let frame = self.runner.rebuild(&calls)?;
            donor
                .insert(Donor { frame, swap_models })
                .swap_with(&mut twin);
        }
        Ok(Shadow {
            frame: twin,
            donor,
            fork: self.history.len(),
            site,
        })
    }

    fn compare_shadows(&mut self, call: &Call, outcome: CallOutcome) -> Result<(), Box<Fault>> {
        let observed = std::mem::take(&mut self.frame.outputs.observed);
        let original = Observation(Ok(outcome), observed);
        for position in 0..self.shadows.len() {
            let seen = observe(self.runner, &mut self.shadows[position].frame, call);
            if seen != original {
                let Shadow { fork, site, .. } = self.shadows[position];
                let forked = self.history[fork].operation;
                let is_query = self.runner.table.operations[forked].receiver == Receiver::Shared;
                match self.check_observation(call, [&original, &seen], fork, site) {
                    // The check of a `&self` call stands on its result, whatever varies later.
                    Err(fault) if is_query && fault.kind == FailureKind::Setup => {}
                    checked => checked?,
                }
            }
        }
        let now = self.history.len();
        let is_done = |shadow: &mut Shadow| now - shadow.fork >= SHADOWED_CALLS;
        discard(Vec::from_iter(self.shadows.extract_if(.., is_done)))
    }

    fn check_observation(
        &mut self,
        call: &Call,
        [original, seen]: [&Observation; 2],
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
            let again = observe(self.runner, &mut control, call);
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

fn violation(site: &'static Site<'static>, difference: &Difference, fork: usize) -> Box<Fault> {
    Box::new(Fault {
        kind: FailureKind::CrossCheck,
        message: format!("{site}{}", difference.lines(CROSS_CHECK)),
        cause: Cause::Alternative(fork, site.claim),
    })
}

fn unrepeatable(site: &Site<'_>, cause: &str, lines: &str) -> Box<Fault> {
    let advice = "\n  a twin is made by the same calls, so they must give the same results each \
                  time; leave what varies out of the `#[view]` or `state = ..`";
    Fault::setup(unchecked(site, cause, lines) + advice)
}
