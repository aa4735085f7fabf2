//! Runs the calls of a concurrent test, on threads of the system or under the user's scheduler.
//!
//! A type that is built on loom or shuttle works only inside that crate's runner, so even the
//! replays on one thread go through here.

use std::mem;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use mantic_core::check::switch::Pause;
use mantic_core::engine::{
    Call, CallOutcome, Entropy, Fault, Frame, OperationTable, Runner, SilencePanics, SyncObject,
    block_on, catch, discard,
};

use super::gate::Gate;
use super::history::{Event, History};
use super::scenario::Scenario;
use crate::drive::failure::Failure;
use crate::drive::observation::{Observation, observe};
use crate::drive::search::{self, FailingSequence};
use crate::drive::watchdog::Watchdog;

/// Threads of the system make a test's calls on this many objects, to be worth starting.
const RUNS_IN_BATCH: usize = 8;

type Job = Box<dyn FnOnce() + Send>;
type Test = Box<dyn Fn() + Send + Sync>;
/// Starts a thread, and returns the way to wait for it.
type Spawn = Arc<dyn Fn(Job) -> Box<dyn FnOnce()> + Send + Sync>;

pub(in crate::drive) struct Scheduler<'a> {
    explore: Box<dyn Fn(Test) + 'a>,
    spawn: Spawn,
}

impl<'a> Scheduler<'a> {
    pub(in crate::drive) fn new<Handle: 'static>(
        explore: impl Fn(Test) + 'a,
        spawn: fn(Job) -> Handle,
        join: fn(Handle) -> thread::Result<()>,
    ) -> Scheduler<'a> {
        Scheduler {
            explore: Box::new(explore),
            spawn: spawner(spawn, join),
        }
    }
}

fn spawner<Handle: 'static>(
    spawn: fn(Job) -> Handle,
    join: fn(Handle) -> thread::Result<()>,
) -> Spawn {
    Arc::new(move |job| {
        let handle = spawn(job);
        Box::new(move || join(handle).unwrap_or_else(|payload| resume_unwind(payload)))
    })
}

pub(in crate::drive) struct Executor<'a> {
    pub(in crate::drive) table: Arc<OperationTable>,
    pub(in crate::drive) runner: Runner<'a>,
    pub(in crate::drive) scheduler: Option<&'a Scheduler<'a>>,
    pub(in crate::drive) watchdog: &'a Watchdog<'a>,
}

impl Executor<'_> {
    /// Runs code that makes calls on one thread.
    pub(super) fn alone<R: Send + 'static>(
        &self,
        work: impl FnOnce(Runner<'_>, &Watchdog<'_>) -> R + Send + 'static,
    ) -> Result<R, Failure> {
        let Some(scheduler) = self.scheduler else {
            return Ok(work(self.runner, self.watchdog));
        };
        let (work, results) = (Slot::holding(vec![work]), Slot::holding(Vec::new()));
        let (table, spawn, sink) = (
            Arc::clone(&self.table),
            Arc::clone(&scheduler.spawn),
            results.share(),
        );
        let explored = self.explore(scheduler, move || {
            // Some schedulers reject a test that leaves them no choice.
            for join in [(); 2].map(|()| spawn(Box::new(|| ()))) {
                join();
            }
            for work in work.take() {
                sink.add(work(runner_for(&table), &Watchdog::start(&table, 0, false)));
            }
        });
        explored.map_err(|fault| Failure {
            kind: fault.kind,
            report: fault.message,
        })?;
        let unused = "the function given to `scheduler` did not run its test";
        results
            .take()
            .pop()
            .ok_or_else(|| Failure::setup(unused.to_owned()))
    }

    /// Makes calls on one thread, with all their checks.
    pub(super) fn replay(
        &self,
        calls: Vec<Call>,
    ) -> Result<Result<Vec<Call>, FailingSequence>, Failure> {
        self.alone(move |runner, watchdog| search::replay(runner, &calls, watchdog))
    }

    /// Makes the calls on one thread. `order` names the lane of each.
    pub(super) fn in_order(
        &self,
        scenario: &Arc<Scenario>,
        order: Vec<usize>,
    ) -> Result<Vec<Observation>, Failure> {
        let scenario = Arc::clone(scenario);
        self.alone(move |runner, _| {
            let object = build(runner, &scenario);
            let lanes = scenario
                .lanes
                .iter()
                .map(|calls| (frame_for(object.as_ref()), calls.iter()));
            let mut lanes = Vec::from_iter(lanes);
            let make_call = |lane: usize| {
                let (frame, calls) = &mut lanes[lane];
                Some(observe(runner, frame, calls.next()?))
            };
            let seen = order.into_iter().filter_map(make_call).collect();
            let _ = discard((lanes, object));
            seen
        })
    }

    /// Runs the test several times with its threads, or under each of the scheduler's schedules.
    pub(super) fn batch(
        &self,
        scenario: &Arc<Scenario>,
        seed: u64,
    ) -> Result<Vec<History>, Box<Fault>> {
        self.watchdog.running_threads(&scenario.calls());
        let batch = Batch {
            table: Arc::clone(&self.table),
            scenario: Arc::clone(scenario),
            seed,
            is_scheduled: self.scheduler.is_some(),
        };
        let Some(scheduler) = self.scheduler else {
            let spawn = spawner(thread::spawn, thread::JoinHandle::join);
            return catch("a thread", || batch.run(self.runner, &spawn))?;
        };
        let outcomes = Slot::holding(Vec::new());
        let (spawn, sink) = (Arc::clone(&scheduler.spawn), outcomes.share());
        self.explore(scheduler, move || {
            sink.add(batch.run(runner_for(&batch.table), &spawn))
        })?;
        let histories = outcomes.take().into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(histories.concat())
    }

    fn explore(
        &self,
        scheduler: &Scheduler<'_>,
        test: impl Fn() + Send + Sync + 'static,
    ) -> Result<(), Box<Fault>> {
        self.watchdog.suspend();
        let test = move || {
            let _silence = SilencePanics::begin();
            test();
        };
        catch("a schedule", || (scheduler.explore)(Box::new(test)))
    }
}

#[derive(Clone)]
struct Batch {
    table: Arc<OperationTable>,
    scenario: Arc<Scenario>,
    seed: u64,
    is_scheduled: bool,
}

/// One object of a batch, with what its threads share.
struct Run {
    object: SyncObject,
    clock: AtomicU64,
    /// The gate before each thread's first call, its second, and so on, as far as there are any.
    gates: Vec<Gate>,
}

impl Batch {
    fn run(&self, runner: Runner<'_>, spawn: &Spawn) -> Result<Vec<History>, Box<Fault>> {
        let threads = self.scenario.threads();
        let gate = |round: usize| Gate::new(threads.iter().filter(|it| it.len() > round).count());
        let longest = threads.iter().map(Vec::len).max().unwrap_or(0);
        // Calls that start together race most, but one call must also be able to span several.
        let gates = |index: usize| {
            if self.is_scheduled {
                0
            } else if index % 4 == 3 {
                1
            } else {
                longest
            }
        };
        let prepare = |index: usize| {
            Some(Run {
                object: build(runner, &self.scenario)?,
                clock: AtomicU64::new(0),
                gates: (0..gates(index)).map(gate).collect(),
            })
        };
        let count = if self.is_scheduled { 1 } else { RUNS_IN_BATCH };
        let runs = Arc::new(Vec::from_iter((0..count).filter_map(prepare)));

        let start = |lane: usize| {
            let (batch, runs, events) =
                (self.clone(), Arc::clone(&runs), Slot::holding(Vec::new()));
            let sink = events.share();
            let job = move || {
                let _silence = SilencePanics::begin();
                batch
                    .run_lane(runner_for(&batch.table), lane, &runs)
                    .into_iter()
                    .for_each(|it| sink.add(it));
            };
            (spawn(Box::new(job)), events)
        };
        let others = Vec::from_iter((1..threads.len()).map(start));
        let mut lanes = vec![self.run_lane(runner, 0, &runs)];
        for (join, events) in others {
            join();
            lanes.push(events.take());
        }
        lanes.push(self.run_lane(runner, threads.len(), &runs));

        let history =
            |run: usize| History(lanes.iter_mut().map(|it| mem::take(&mut it[run])).collect());
        let histories = (0..runs.len()).map(history).collect();
        discard(runs).map(|()| histories)
    }

    /// The lane's events in each run.
    fn run_lane(&self, runner: Runner<'_>, lane: usize, runs: &[Run]) -> Vec<Vec<Event>> {
        let _pause = Pause::begin();
        let is_thread = lane < self.scenario.threads().len();
        let mut entropy = Entropy::Seeded(self.seed ^ lane as u64);
        let run_on = |run: &Run| {
            let mut frame = frame_for(Some(&run.object));
            let make_call = |(round, call): (usize, &Call)| {
                let is_loaded = runner.load(&mut frame, call);
                frame.outputs.observes = true;
                let longest_delay = entropy.pick(&[0, 8, 32, 256]);
                if is_thread && let Some(gate) = run.gates.get(round) {
                    gate.pass(entropy.up_to(longest_delay));
                }
                let start = run.clock.fetch_add(1, SeqCst);
                let outcome = is_loaded.and_then(|is_loaded| match is_loaded {
                    true => runner.invoke(&mut frame, &mut Vec::new(), call),
                    false => Ok(CallOutcome::Skipped),
                });
                let end = run.clock.fetch_add(1, SeqCst);
                // The panic may be the scheduler's report of a deadlock, after which it cannot go on.
                if self.is_scheduled
                    && let Err(fault) = &outcome
                {
                    resume_unwind(Box::new(fault.message.clone()));
                }
                Event {
                    start,
                    end,
                    seen: Observation::of(outcome, &mut frame),
                }
            };
            self.scenario.lanes[lane]
                .iter()
                .enumerate()
                .map(make_call)
                .collect()
        };
        runs.iter().map(run_on).collect()
    }
}

/// The object that the setup leaves.
fn build(runner: Runner<'_>, scenario: &Scenario) -> Option<SyncObject> {
    runner.table.share?(runner.rebuild(&scenario.setup).ok()?.subject.0?)
}

/// Each lane has a frame of its own, and so takes only the handles that its own calls returned.
fn frame_for(object: Option<&SyncObject>) -> Frame {
    let mut frame = Frame::default();
    frame.subject.0 = object.map(|object| Box::new(Arc::clone(object)) as _);
    frame
}

/// The user's `block_on` cannot leave the thread that it was given on.
fn runner_for(table: &OperationTable) -> Runner<'_> {
    Runner {
        table,
        block_on: &block_on,
        is_plain: false,
    }
}

/// Carries values out of `'static` code. No schedule can switch threads while its lock is held.
struct Slot<T>(Arc<Mutex<Vec<T>>>);

impl<T> Slot<T> {
    fn holding(values: Vec<T>) -> Slot<T> {
        Slot(Arc::new(Mutex::new(values)))
    }

    fn share(&self) -> Slot<T> {
        Slot(Arc::clone(&self.0))
    }

    fn add(&self, value: T) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(value);
    }

    fn take(&self) -> Vec<T> {
        mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
