//! Looks at a run while it goes on, and stops it at its limits.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use crate::model::{RunSpec, Termination};
use crate::process::{Activity, Launcher, Output, activity_of};
use crate::table::Table;

/// How long an unmutated run that must be repeated alone is given to tidy up after itself.
const TIME_TO_TIDY_UP: Duration = Duration::from_secs(5);

/// A loop that fills memory takes a new page within this time.
const TIME_TO_GROW: Duration = Duration::from_millis(2);

pub(super) struct Watch<'a> {
    pub spec: RunSpec,
    /// At most how many times slower the program is than one without probes.
    pub slowdown: u32,
    pub table: &'a Table,
    pub output: &'a Output,
    pub launcher: &'a Launcher,
    pub waiting: WaitingRun<'a>,
    /// Why the run was stopped, if it was.
    pub termination: Option<Termination>,
}

/// Counts a run among those that need no CPU, for as long as that holds.
pub(super) struct WaitingRun<'a> {
    count: &'a AtomicUsize,
    is_counted: bool,
    /// The run's CPU time at the last look, if it was asleep then.
    asleep_at: Option<Duration>,
}

impl Watch<'_> {
    /// Whether to stop the run whose first process is `root`. Called every few milliseconds.
    pub(super) fn should_stop(&mut self, root: u32, elapsed: Duration) -> bool {
        // Under a limit, a run that prints without end must reach it.
        if self.spec.limits.file_size.is_none() {
            self.output.trim();
        }
        let activity = activity_of(root);
        let (is_void, uses_shared_state) = self
            .launcher
            .inspect(|log| (log.needs_to_run_alone, log.uses_shared_state()))
            .unwrap_or((false, true));
        // A run that waits for a server may be keeping that server busy.
        self.waiting.update(activity.filter(|_| !uses_shared_state));
        self.termination = self.passed_limit(root, elapsed, activity);
        self.termination.is_some()
            || is_void && (self.spec.mutant.is_some() || elapsed > TIME_TO_TIDY_UP)
    }

    fn passed_limit(
        &self,
        root: u32,
        elapsed: Duration,
        activity: Option<Activity>,
    ) -> Option<Termination> {
        let limits = self.spec.limits;
        let steps = self.table.counters().ok()?.steps;
        if activity
            .zip(limits.memory)
            .is_some_and(|(now, limit)| now.memory > limit)
        {
            return Some(Termination::OutOfMemory);
        }
        if activity
            .zip(limits.cpu_time)
            .is_some_and(|(now, limit)| now.cpu_time > limit)
        {
            return Some(Termination::OverBudget);
        }
        let is_runnable = activity.is_none_or(|now| now.is_runnable);
        match limits.plain_time {
            _ if !limits.are_steps_used_up(steps) => {}
            None => return Some(self.at_budget(root, activity)),
            Some(plain_time) if is_runnable => {
                // Neither a busy machine nor many threads may bring the end closer.
                let spent = activity.map_or(elapsed, |now| now.cpu_time.min(elapsed));
                return (spent > plain_time * self.slowdown).then_some(Termination::Hung);
            }
            Some(_) => {}
        }
        let may_be_deadlocked = limits.deadlock_after.is_some_and(|time| elapsed >= time);
        if may_be_deadlocked && !is_runnable && self.launcher.is_deadlocked(root) {
            return Some(Termination::Hung);
        }
        limits
            .time
            .filter(|&limit| elapsed > limit)
            .map(|_| Termination::TimedOut)
    }

    /// How a run ends that has used up its steps.
    fn at_budget(&self, root: u32, activity: Option<Activity>) -> Termination {
        // A proof is dear to try, and the state of a run that is still growing cannot repeat.
        thread::sleep(TIME_TO_GROW);
        let looks = activity.zip(activity_of(root));
        let may_repeat = looks.is_some_and(|(before, now)| now.memory == before.memory);
        match may_repeat && self.launcher.loops_for_ever(root) {
            true => Termination::Hung,
            false => Termination::OverBudget,
        }
    }
}

impl<'a> WaitingRun<'a> {
    pub(super) fn new(count: &'a AtomicUsize, is_expected_to_wait: bool) -> WaitingRun<'a> {
        let mut run = WaitingRun {
            count,
            is_counted: false,
            asleep_at: is_expected_to_wait.then_some(Duration::ZERO),
        };
        run.set(is_expected_to_wait);
        run
    }

    /// A run waits if it is asleep at two looks in a row, and has used no CPU in between.
    fn update(&mut self, activity: Option<Activity>) {
        let asleep_at = activity
            .filter(|now| !now.is_runnable)
            .map(|now| now.cpu_time);
        self.set(asleep_at.is_some() && asleep_at == self.asleep_at);
        self.asleep_at = asleep_at;
    }

    fn set(&mut self, is_waiting: bool) {
        match (
            std::mem::replace(&mut self.is_counted, is_waiting),
            is_waiting,
        ) {
            (false, true) => drop(self.count.fetch_add(1, Ordering::Relaxed)),
            (true, false) => drop(self.count.fetch_sub(1, Ordering::Relaxed)),
            _ => {}
        }
    }
}

impl Drop for WaitingRun<'_> {
    fn drop(&mut self) {
        self.set(false);
    }
}
