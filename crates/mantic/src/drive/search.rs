//! The loop that draws sequences and makes their calls, until one fails.

use mantic_core::compare::twin::take_cross_check_count;
use mantic_core::engine::{
    Call, CallOutcome, CurrentObject, Entropy, Fault, Generator, Operation, OperationTable, Phase,
    Progress, Runner, SequencePlan, Strategy, catch,
};

use super::failure::Failure;
use super::session::Session;
use super::summary::{Counts, Summary};
use super::swarm::SwarmConfig;
use super::watchdog::Watchdog;
use super::weights::Weights;

/// After this many skips in a row, the object is taken to be stuck.
const SKIPS_TO_END_SEQUENCE: usize = 50;
/// An operation that is skipped this often, and never made, is taken to be impossible.
const SKIPS_TO_GIVE_UP: u64 = 20_000;
const MAX_SKIPS_FOR_EACH_CALL: u64 = 100;
/// The first calls follow the plain weights, so that a short run reaches every operation.
const CALLS_BEFORE_SWARM: u64 = 200;
/// In the growth phase one operation is about this many times as likely as all others together.
const GROWTH_FACTOR: u64 = 10;
/// A repeated key adds nothing to a set or a map, so the growth phase mostly draws fresh values.
const GROWTH_REUSE_PCT: u64 = 10;

/// A fault, and the calls up to it.
pub(super) struct FailingSequence {
    pub(super) fault: Box<Fault>,
    pub(super) calls: Vec<Call>,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) calls: u64,
    pub(super) max_len: usize,
}

pub(super) struct Search<'a> {
    runner: Runner<'a>,
    profile: &'a Weights<'a>,
    generator: Generator<'a>,
    session: Session<'a>,
    watchdog: &'a Watchdog<'a>,
    limits: Limits,
    swarm: SwarmConfig,
    /// One call for each operation, whose arguments are overwritten to save an allocation.
    call_buffers: Vec<Call>,
    weights_vary: bool,
    counts: Vec<Counts>,
    calls: u64,
    skips: u64,
    sequences: u64,
    has_given_up: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        runner: Runner<'a>,
        profile: &'a Weights<'a>,
        entropy: Entropy<'a>,
        limits: Limits,
        watchdog: &'a Watchdog<'a>,
    ) -> Result<Self, Failure> {
        let table = runner.table;
        validate(table, profile, limits)?;
        Ok(Search {
            runner,
            profile,
            generator: Generator::new(table, entropy, &profile.enabled),
            session: Session::new(runner),
            watchdog,
            limits,
            swarm: SwarmConfig::default(),
            call_buffers: (0..table.operations.len()).map(Call::of).collect(),
            weights_vary: profile.varies(),
            counts: table.operations.iter().map(Counts::new).collect(),
            calls: 0,
            skips: 0,
            sequences: 0,
            has_given_up: false,
        })
    }

    pub(super) fn run(&mut self) -> Result<(), FailingSequence> {
        take_cross_check_count();
        while self.has_work() {
            self.session.history.clear();
            let made = self.sequence();
            self.watchdog.dropping();
            let dropped = self.session.finish();
            if let Err(fault) = made.and(dropped) {
                let calls = std::mem::take(&mut self.session.history);
                return Err(FailingSequence { fault, calls });
            }
            self.sequences += u64::from(!self.session.history.is_empty());
        }
        Ok(())
    }

    fn has_work(&self) -> bool {
        let has_entropy = !self.generator.entropy.is_exhausted();
        self.calls < self.limits.calls && !self.has_given_up && has_entropy
    }

    fn sequence(&mut self) -> Result<(), Box<Fault>> {
        self.generator.start_sequence();
        let may_vary = !self.profile.is_user_profile && self.calls >= CALLS_BEFORE_SWARM;
        let (entropy, operations) = (&mut self.generator.entropy, &self.runner.table.operations);
        self.swarm = SwarmConfig::draw(entropy, operations, self.limits.max_len, may_vary);
        let plan = SequencePlan {
            len: if self.has_work() { self.swarm.len } else { 0 },
            growth_end: self.swarm.growth.map_or(0, |(_, end)| end),
            max_skips: SKIPS_TO_END_SEQUENCE,
            weights_vary: self.weights_vary,
        };
        plan.run(self)
    }

    fn call(&mut self, operation: usize) -> Result<CallOutcome, Box<Fault>> {
        let current = CurrentObject {
            frame: &self.session.frame,
            history: &self.session.history,
        };
        let call = &mut self.call_buffers[operation];
        let outcome = match catch("#[draw]", || self.generator.fill(call, Some(current)))? {
            Some(()) => step(&mut self.session, call, self.watchdog)?,
            None => CallOutcome::Skipped,
        };

        let counts = &mut self.counts[operation];
        if outcome == CallOutcome::Skipped {
            counts.skips += 1;
            self.skips += 1;
            let is_impossible = counts.calls == 0 && counts.skips >= SKIPS_TO_GIVE_UP;
            let most_skips = SKIPS_TO_GIVE_UP + self.calls * MAX_SKIPS_FOR_EACH_CALL;
            self.has_given_up = is_impossible || self.skips > most_skips;
        } else {
            counts.add_call(outcome);
            self.calls += 1;
        }
        Ok(outcome)
    }

    pub(super) fn into_summary(self, seed: u64) -> Result<Summary, Failure> {
        let table = self.runner.table;
        let summary = Summary::new(table, seed, self.sequences, self.counts);
        summary.if_complete(table, &self.profile.enabled, self.has_given_up)
    }
}

impl<'a> Strategy<'a> for Search<'a> {
    type Error = Box<Fault>;

    fn entropy(&mut self) -> &mut Entropy<'a> {
        &mut self.generator.entropy
    }

    fn weigh(
        &mut self,
        phase: Phase,
        previous: Option<usize>,
        weights: &mut Vec<u64>,
    ) -> Result<(), Box<Fault>> {
        let object = self.session.frame.subject.0.as_deref();
        let weight = |(next, factor)| self.profile.weight(previous, next, object) * factor;
        weights.clear();
        catch("#[weight]", || {
            weights.extend(self.swarm.factors.iter().enumerate().map(weight))
        })?;
        self.generator.reuse_pct = self.swarm.reuse_pct;
        if let (Phase::Grow, Some((operation, _))) = (phase, self.swarm.growth) {
            weights[operation] *= GROWTH_FACTOR * weights.len() as u64;
            self.generator.reuse_pct = GROWTH_REUSE_PCT;
        }
        Ok(())
    }

    fn attempt(&mut self, _: Phase, operation: usize) -> Result<Progress, Box<Fault>> {
        Ok(match self.call(operation)? {
            _ if !self.has_work() => Progress::Ended,
            CallOutcome::Skipped => Progress::Skipped,
            // The call consumed the object, or a constructor returned an error.
            _ if self.session.frame.subject.0.is_none()
                && !self.runner.table.has_only_functions() =>
            {
                Progress::Ended
            }
            _ => Progress::Made,
        })
    }
}

/// Rejects a run that could test nothing.
pub(super) fn validate(
    table: &OperationTable,
    profile: &Weights<'_>,
    limits: Limits,
) -> Result<(), Failure> {
    if limits.calls == 0 || limits.max_len == 0 {
        let message = "`calls` and `max_len` must be at least 1, or nothing is tested";
        return Err(Failure::setup(message.to_owned()));
    }
    if !profile.enabled.contains(&true) {
        return Err(Failure::setup(format!(
            "the driver cannot make a `{}`: it needs a `pub` function or an `#[action]` that \
                 returns `Self`, takes no `self`, and has a weight above 0",
            table.name
        )));
    }
    if !table.private.is_empty() && table.operations.iter().all(Operation::is_constructor) {
        return Err(Failure::setup(format!(
            "the driver has only constructors to call on `{}`; put `pub` before {}",
            table.name,
            table.private.join(", ")
        )));
    }
    Ok(())
}

#[inline]
pub(super) fn step(
    session: &mut Session<'_>,
    call: &Call,
    watchdog: &Watchdog<'_>,
) -> Result<CallOutcome, Box<Fault>> {
    watchdog.calling(session.history.len(), call);
    session.step(call)
}

/// Makes those of the calls that fit, with all their checks, and returns them.
pub(super) fn replay(
    runner: Runner<'_>,
    calls: &[Call],
    watchdog: &Watchdog<'_>,
) -> Result<Vec<Call>, FailingSequence> {
    let mut session = Session::new(runner);
    let made = calls.iter().try_for_each(|call| {
        if runner.fits(&session.frame, call)? {
            step(&mut session, call, watchdog)?;
        }
        Ok(())
    });
    watchdog.dropping();
    let dropped = session.finish();
    let calls = session.history;
    match made.and(dropped) {
        Ok(()) => Ok(calls),
        Err(fault) => Err(FailingSequence { fault, calls }),
    }
}
