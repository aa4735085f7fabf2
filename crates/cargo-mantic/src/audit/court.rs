//! The order of the trials, and the choice of the build to hold them in.
//!
//! A survivor runs every test that it infects, so a few busy tests can take most of an audit's
//! time. If they would, they are built again, optimised and with only the mutants that wait for them.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::session::Session;
use super::warnings;
use crate::build::{BuildKind, BuildSubset, Builder, Built, Unit};
use crate::cache::Memory;
use crate::events::{self, Stage};
use crate::mutate::Mutant;
use crate::run::{Backlog, Baseline, Pace, Pool, Queue, Trials};
use crate::text::count;
use crate::verdict::Trial;

/// Of the time that the backlog could spend in the audited code, about this share is saved: some of
/// its mutants are caught early, and the rest run about five times as fast.
const SAVED_SHARE: f64 = 0.7;

/// An optimised build takes about this many times as long as one that is not.
const OPTIMISING_COST: u32 = 4;

/// How many sleepy tests run at once, unless the user has said.
const SLEEPERS_FOR_A_JOB: usize = 8;
const MOST_SLEEPERS: usize = 32;

#[derive(Debug)]
pub(super) struct Court<'a> {
    pub session: &'a Session<'a>,
    pub builder: &'a Builder<'a>,
    pub built: &'a Built,
    pub baseline: &'a Baseline,
    pub memory: Option<&'a Memory<'a>>,
}

/// The optimised build that Cargo's folder is left with.
#[derive(Debug)]
pub(super) struct Optimised {
    pub focus: BuildSubset,
    pub built: Built,
}

impl<'a> Court<'a> {
    /// The trials of `mutants`, in order.
    pub(super) fn try_all(
        &self,
        mutants: &[&'a (u32, Mutant)],
    ) -> Result<(Vec<Trial>, Option<Optimised>)> {
        let trials = Trials::new(
            mutants,
            self.baseline,
            &self.built.catalog,
            self.session.options().matrix,
            self.memory,
        );
        let progress = Stage::counted("Testing", &count(mutants.len(), "mutant"), mutants.len());
        trials.begin(&self.pool(self.width(Pace::Quick))?, &progress)?;
        self.resume(&trials, Pace::Sleepy, &progress)?;
        let optimised = self.finish(&trials, progress)?;
        if self.memory.is_some()
            && let recalled @ 1.. = trials.recalled()
        {
            events::status(
                "Reused",
                &format!("the earlier runs of {}", count(recalled, "mutant")),
            );
        }
        Ok((trials.into_results(), optimised))
    }

    /// Runs the slow tests, and then holds again the trials that a flaky test has spoilt.
    fn finish(&self, trials: &Trials<'_>, mut progress: Stage) -> Result<Option<Optimised>> {
        let mut backlog = trials.backlog();
        let mut optimised = None;
        if self.repays_optimising(&backlog) {
            drop(progress);
            optimised = self.optimise(&mut backlog)?;
            let left = backlog.mutants.len();
            let text = format!("{} with the slow tests", count(left, "mutant"));
            progress = Stage::counted("Testing", &text, left);
        }
        for warning in warnings::about_backlog(&backlog, self.width(Pace::Slow)) {
            events::warning(&warning);
        }
        self.resume(trials, Pace::Slow, &progress)?;
        while trials.reopen_void() {
            if optimised.take().is_some() {
                self.restore()?;
            }
            self.resume(trials, Pace::Slow, &progress)?;
        }
        Ok(optimised)
    }

    fn resume(&self, trials: &Trials<'_>, pace: Pace, progress: &Stage) -> Result<()> {
        if !trials.awaits(pace) {
            return Ok(());
        }
        trials.resume(pace, &self.pool(self.width(pace))?, progress)
    }

    /// How many tests of this pace run at once.
    fn width(&self, pace: Pace) -> usize {
        let options = self.session.options();
        let jobs = options.job_count();
        if pace == Pace::Sleepy && options.jobs.is_none() {
            (jobs * SLEEPERS_FOR_A_JOB).min(MOST_SLEEPERS).max(jobs)
        } else {
            jobs
        }
    }

    fn pool(&self, width: usize) -> Result<Pool<'a>> {
        let policy = self.baseline.policy.clone();
        Pool::new(&self.session.scratch, policy, width, self.built.slot_count)
    }

    fn repays_optimising(&self, backlog: &Backlog<'_>) -> bool {
        let running: Duration = backlog.tests.iter().map(Queue::busy_time).sum();
        let programs: HashSet<&OsStr> = backlog
            .tests
            .iter()
            .filter_map(|queue| queue.profile.test.program.path.file_stem())
            .collect();
        let units = || self.built.units.iter().flatten();
        let waited_for = || units().filter(|unit| programs.contains(OsStr::new(&unit.name)));
        let linked: HashSet<&String> = waited_for().flat_map(|unit| &unit.links).collect();
        let needed = waited_for().chain(units().filter(|unit| linked.contains(&unit.name)));
        let building: Duration = needed.filter_map(optimising_time).sum();
        !building.is_zero() && running.mul_f64(SAVED_SHARE) > building
    }

    /// `None`, with the first build back in place, unless the new one can stand in for it.
    fn optimise(&self, backlog: &mut Backlog<'_>) -> Result<Option<Optimised>> {
        let tests = backlog.tests.iter().map(|queue| &queue.profile.test);
        let programs = tests
            .filter(|test| !test.is_doctest)
            .map(|test| &test.program);
        let focus = BuildSubset {
            ids: backlog
                .mutants
                .iter()
                .map(|mutant| mutant.id.clone())
                .collect(),
            packages: programs
                .clone()
                .map(|program| program.package.clone())
                .collect(),
            targets: programs
                .filter_map(|program| program.cargo_flag.clone())
                .collect(),
        };
        let progress = Stage::begin("Optimising", "the slow tests");
        let goal = BuildKind::Optimised(&focus);
        if let Ok(built) = self.builder.build(goal, Some(&progress))?
            && is_complete(&built, &focus, backlog)
            && let Some(durations) = self.time_again(backlog)?
        {
            for (queue, duration) in backlog.tests.iter_mut().zip(durations) {
                queue.duration = duration;
            }
            return Ok(Some(Optimised { focus, built }));
        }
        self.restore()?;
        Ok(None)
    }

    /// `None` if a test now fails without a mutant.
    fn time_again(&self, backlog: &Backlog<'_>) -> Result<Option<Vec<Duration>>> {
        let pool = self.pool(self.width(Pace::Slow))?;
        let durations = pool.map(&backlog.tests, |station, queue| {
            queue.profile.time_again(&pool, station)
        })?;
        Ok(durations.into_iter().collect())
    }

    fn restore(&self) -> Result<()> {
        self.session
            .build_quietly(self.builder, BuildKind::Compiled)
            .map(drop)
    }
}

/// A crate that is optimised already still gains from the probes of the second build.
fn optimising_time(unit: &Unit) -> Option<Duration> {
    let cost = if unit.is_optimised {
        1
    } else {
        OPTIMISING_COST
    };
    Some(unit.time? * cost)
}

/// Whether `built` has every mutant and every program of the backlog. A doctest keeps its program.
fn is_complete(built: &Built, focus: &BuildSubset, backlog: &Backlog<'_>) -> bool {
    let mutants = built.catalog.mutants.iter().map(|(_, mutant)| mutant);
    let held =
        mutants.filter(|mutant| mutant.exclusion.is_none() && focus.ids.contains(&mutant.id));
    let made = built
        .artifacts
        .iter()
        .filter_map(|artifact| artifact.executable.as_ref());
    let made: HashSet<&Path> = made.map(|path| path.as_std_path()).collect();
    let mut tests = backlog.tests.iter().map(|queue| &queue.profile.test);
    held.count() == focus.ids.len()
        && tests.all(|test| test.is_doctest || made.contains(&*test.program.path))
}
