//! The unmutated runs, which show what each test reaches and how far it can be trusted.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use mantic_runtime::table::Mark;

use super::pool::Pool;
use super::suite::Test;
use super::worker::{Conditions, Limits, Outcome, Station};
use crate::cache::{Examinee, Footprint, Memory, TestKey};
use crate::terminal::Progress;
use crate::verdict::Ending;

/// How often a test that has failed beside others must pass alone to be trusted.
const PASSES_AFTER_A_COLLISION: usize = 5;

/// A test that takes more steps than this is recorded only once.
const BUSY_STEPS: u64 = 300_000;

#[derive(Debug, Default)]
pub(crate) struct Baseline {
    /// The tests that passed at least once.
    pub profiles: Vec<Profile>,
    /// The tests that never passed, as (name, output).
    pub failing: Vec<(String, String)>,
    /// For each slot, the profiles that reach it, by index.
    pub reach: Vec<Vec<(u32, Mark)>>,
    pub const_probes_fail: bool,
    /// Whether the profiles' footprints have the paths that the tests ask about.
    pub is_traced: bool,
}

/// A test, and what its unmutated runs have shown.
#[derive(Debug)]
pub(crate) struct Profile {
    pub test: Test,
    pub duration: Duration,
    pub steps: u64,
    pub(super) limits: Limits,
    /// Whether it may meet other tests outside the tree: on a port, say, or in a file.
    pub(super) is_exposed: bool,
    /// Whether it has failed beside other tests, and then passed alone.
    pub has_collided: bool,
    /// Whether it took exactly as many steps in both runs.
    pub is_steady: bool,
    pub(super) footprint: Footprint,
    /// What the cache knows it by.
    pub(super) key: Option<TestKey>,
    /// Set once it has been run again without a mutant, after its first catch.
    pub(super) is_vetted: AtomicBool,
    unstable: AtomicBool,
}

/// How a test does without a mutant.
enum Showing {
    Passes {
        outcome: Outcome,
        has_collided: bool,
    },
    /// It has both passed, with this outcome, and failed.
    Varies(Outcome),
    Fails(Outcome),
}

/// What the runs of one test that can pass have shown.
struct Measured {
    first: Outcome,
    marks: Vec<(u32, Mark)>,
    limits: Limits,
    has_collided: bool,
    is_steady: bool,
    is_unstable: bool,
}

impl Profile {
    /// Whether it has failed without a mutant. It then catches nothing.
    pub(crate) fn is_unstable(&self) -> bool {
        self.unstable.load(Ordering::Relaxed)
    }

    /// Whether it spends its time in the audited code, and enough of it for optimising to help.
    pub(crate) fn is_busy(&self) -> bool {
        self.steps > BUSY_STEPS / 3 && !self.test.is_doctest
    }

    pub(super) fn distrust(&self) {
        self.unstable.store(true, Ordering::Relaxed);
    }
}

impl Baseline {
    /// With `only_reaching`, a test that reaches no mutant is not run a second time.
    pub(crate) fn measure(
        pool: &Pool<'_>,
        tests: Vec<Test>,
        slot_count: u32,
        timeout: Option<Duration>,
        only_reaching: bool,
        progress: &Progress,
    ) -> Result<Baseline> {
        let results = pool.map(&tests, |station, test| {
            progress.describe(&test.name);
            let measured = measure(pool, station, test, timeout, only_reaching);
            progress.advance();
            Ok((measured?, station.take_footprint(test)?))
        })?;
        let mut baseline = Baseline {
            reach: vec![Vec::new(); slot_count as usize],
            ..Baseline::default()
        };
        for (test, (result, footprint)) in tests.into_iter().zip(results) {
            match result {
                Ok(measured) => baseline.add(test, measured, footprint),
                Err(failure) => baseline
                    .failing
                    .push((test.name, describe_failure(failure))),
            }
        }
        Ok(baseline)
    }

    /// Whether `tests` pass in the programs that have taken the place of the measured ones.
    pub(crate) fn still_holds_for(&self, pool: &Pool<'_>, tests: &[u32]) -> Result<bool> {
        let passes = pool.map(tests, |station, &index| {
            let Profile {
                test,
                limits,
                is_exposed,
                ..
            } = &self.profiles[index as usize];
            let outcome = pool.run(
                station,
                test,
                Conditions {
                    alone: *is_exposed,
                    ..Conditions::within(*limits)
                },
            )?;
            station.take_footprint(test)?;
            Ok(outcome.passed)
        })?;
        Ok(passes.into_iter().all(|passed| passed))
    }

    /// Lets `memory` know the tests, so that it can recall their runs.
    pub(crate) fn introduce(&mut self, memory: &mut Memory<'_>) {
        let tests: Vec<Examinee<'_>> = self
            .profiles
            .iter()
            .map(|profile| Examinee {
                name: &profile.test.name,
                program: &profile.test.program.path,
                environment: &profile.test.program.environment,
                is_doctest: profile.test.is_doctest,
                footprint: &profile.footprint,
            })
            .collect();
        let keys = memory.keys(&tests);
        for (profile, key) in self.profiles.iter_mut().zip(keys) {
            profile.key = key;
        }
    }

    fn add(&mut self, test: Test, measured: Measured, footprint: Footprint) {
        for (slot, mark) in measured.marks {
            self.reach[slot as usize].push((self.profiles.len() as u32, mark));
        }
        self.const_probes_fail |= measured.first.const_probes_fail;
        self.profiles.push(Profile {
            duration: measured.first.duration,
            steps: measured.first.steps,
            limits: measured.limits,
            is_exposed: test.program.takes_shared_things || measured.first.wrote_elsewhere,
            has_collided: measured.has_collided,
            is_steady: measured.is_steady,
            footprint,
            key: None,
            is_vetted: AtomicBool::new(false),
            unstable: AtomicBool::new(measured.is_unstable),
            test,
        });
    }
}

/// Runs a test twice: freely, and then within the limits that mutants will have. The inner error
/// is the outcome of a test that never passes.
fn measure(
    pool: &Pool<'_>,
    station: &Station,
    test: &Test,
    timeout: Option<Duration>,
    only_reaching: bool,
) -> Result<Result<Measured, Outcome>> {
    let attempt = |limits: Limits, recording: bool| {
        let conditions = Conditions {
            recording,
            ..Conditions::within(limits)
        };
        settle(pool, station, test, conditions)
    };
    let free = Limits {
        time: timeout,
        ..Limits::NONE
    };
    let (first, has_collided, is_unstable) = match attempt(free, true)? {
        Showing::Passes {
            outcome,
            has_collided,
        } => (outcome, has_collided, false),
        Showing::Varies(outcome) => (outcome, false, true),
        Showing::Fails(outcome) => return Ok(Err(outcome)),
    };
    let mut measured = Measured {
        marks: first.marks.clone(),
        limits: limits_from(&first, timeout),
        first,
        has_collided,
        is_steady: false,
        is_unstable,
    };
    if is_unstable || only_reaching && measured.marks.is_empty() {
        return Ok(Ok(measured));
    }
    // Recording slows a busy test several times over, so its steps alone show whether it varies.
    let is_busy = measured.first.steps > BUSY_STEPS;
    let mut second = attempt(measured.limits, !is_busy)?;
    if !matches!(second, Showing::Passes { .. })
        && is_stopped_by_limits(pool, station, test, measured.limits)?
    {
        measured.limits = measured.limits.only_time();
        second = attempt(measured.limits, !is_busy)?;
    }
    let Showing::Passes {
        outcome,
        has_collided,
    } = second
    else {
        measured.is_unstable = true;
        return Ok(Ok(measured));
    };
    measured.has_collided |= has_collided;
    measured.is_steady = measured.first.steps == outcome.steps;
    measured.first.duration = measured.first.duration.min(outcome.duration);
    if !measured.is_steady || !is_busy && measured.marks != outcome.marks {
        measured.marks = in_doubt(&measured.marks, &outcome.marks);
    }
    Ok(Ok(measured))
}

/// Whether a test fails for its limits alone: it may reserve far more memory than it touches, or
/// spin for as long as another thread takes.
fn is_stopped_by_limits(
    pool: &Pool<'_>,
    station: &Station,
    test: &Test,
    limits: Limits,
) -> Result<bool> {
    let free = limits.only_time();
    for _ in 0..PASSES_AFTER_A_COLLISION {
        if !pool
            .run(station, test, Conditions::within(free).alone())?
            .passed
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Runs a test, and if it fails, runs it alone until it is clear why.
fn settle(
    pool: &Pool<'_>,
    station: &Station,
    test: &Test,
    conditions: Conditions,
) -> Result<Showing> {
    let first = pool.run(station, test, conditions)?;
    if first.passed {
        return Ok(Showing::Passes {
            outcome: first,
            has_collided: false,
        });
    }
    let had_company = pool.is_parallel() && !test.runs_alone.load(Ordering::Relaxed);
    let rerun = || pool.run(station, test, conditions.alone());
    let second = rerun()?;
    if !second.passed {
        let third = if second.ending == Ending::TimedOut {
            second
        } else {
            rerun()?
        };
        return Ok(if third.passed {
            Showing::Varies(third)
        } else {
            Showing::Fails(third)
        });
    }
    for _ in 1..PASSES_AFTER_A_COLLISION {
        if !had_company || !rerun()?.passed {
            return Ok(Showing::Varies(second));
        }
    }
    test.runs_alone.store(true, Ordering::Relaxed);
    Ok(Showing::Passes {
        outcome: second,
        has_collided: true,
    })
}

fn limits_from(unmutated: &Outcome, timeout: Option<Duration>) -> Limits {
    // A long test is given less slack, since each of its hangs costs so much more.
    let steps = unmutated.steps;
    let slack = steps
        .saturating_mul(100)
        .min(steps.saturating_mul(10).saturating_add(18_000_000));
    Limits {
        steps: Some(slack.saturating_add(400_000)),
        time: timeout.or(Some(Duration::from_secs(5) + 20 * unmutated.duration)),
        memory: unmutated.peak_memory.map(|peak| (256 << 20) + 4 * peak),
    }
}

/// The marks of two runs that differ. A third might differ again, so no mutant that the test
/// reaches is taken to be safe from it.
fn in_doubt(first: &[(u32, Mark)], second: &[(u32, Mark)]) -> Vec<(u32, Mark)> {
    let mut merged: BTreeMap<u32, Mark> = BTreeMap::new();
    for &(slot, mark) in first.iter().chain(second) {
        let highest = merged.entry(slot).or_insert(Mark::Doubtful);
        *highest = mark.max(*highest);
    }
    merged.into_iter().collect()
}

fn describe_failure(outcome: Outcome) -> String {
    match outcome.ending {
        Ending::TimedOut => format!("{}\nIt was stopped by --timeout.", outcome.output),
        _ => outcome.output,
    }
}
