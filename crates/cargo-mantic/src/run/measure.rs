//! The unmutated runs of one test.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use mantic::ensures;
use mantic::spec::forall;
use mantic_runtime::table::InfectionLevel;

use super::pool::Pool;
use super::terms::{Conditions, Limits, Origin, Outcome};
use super::test::Test;
use super::worker::Station;
use crate::verdict::Ending;

/// How often a test that has failed beside others must pass alone to be trusted.
const PASSES_AFTER_A_COLLISION: usize = 5;

/// The same for one that has failed within its limits, as far as the runs fit in this time.
const TIME_FOR_PASSES: Duration = Duration::from_secs(5);

/// A test that takes more steps than this is recorded only once.
const STEPS_RECORDED_TWICE: u64 = 300_000;

/// A recorded run is also a run of each mutant that it leaves uninfected. A test that varies is
/// given no further chance at those if it keeps a processor busy for longer than this.
const LONG_RUN: Duration = Duration::from_secs(1);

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
pub(super) struct Measured {
    /// With the marks of both runs.
    pub first: Outcome,
    pub limits: Limits,
    pub has_collided: bool,
    pub is_steady: bool,
    pub is_unstable: bool,
}

/// Runs a test twice, at different addresses: freely, and then within the limits that mutants will
/// have. The inner error is the outcome of a test that never passes.
pub(super) fn measure(
    pool: &Pool<'_>,
    station: &Station,
    test: &Test,
    timeout: Option<Duration>,
    only_reaching: bool,
) -> Result<Result<Measured, Outcome>> {
    let attempt = |limits: Limits, recording: bool, origin: Origin| {
        let conditions = Conditions {
            recording,
            origin,
            ..Conditions::within(limits)
        };
        settle(pool, station, test, conditions)
    };
    let mut free = Limits {
        time: timeout,
        ..Limits::NONE
    };
    let mut showing = attempt(free, true, Origin::OtherServer)?;
    if matches!(&showing, Showing::Fails(outcome) if outcome.ending == Ending::Exited) {
        // It may check what the driver prints.
        free.shrinking = true;
        showing = attempt(free, true, Origin::OtherServer)?;
    }
    let (first, has_collided, is_unstable) = match showing {
        Showing::Passes {
            outcome,
            has_collided,
        } => (outcome, has_collided, false),
        Showing::Varies(outcome) => (outcome, false, true),
        Showing::Fails(outcome) => return Ok(Err(outcome)),
    };
    let mut measured = Measured {
        limits: limits_from(&first, free),
        first,
        has_collided,
        is_steady: false,
        is_unstable,
    };
    if is_unstable || only_reaching && measured.first.marks.is_empty() {
        return Ok(Ok(measured));
    }
    // Recording slows a busy test several times over, so its steps alone show whether it varies.
    let is_busy = measured.first.steps > STEPS_RECORDED_TWICE;
    let mut second = attempt(measured.limits, !is_busy, Origin::Server)?;
    for looser in [
        measured.limits.with_any_file_size(),
        measured.limits.only_time(),
    ] {
        if !matches!(second, Showing::Passes { .. }) && passes_within(pool, station, test, looser)?
        {
            measured.limits = looser;
            second = attempt(looser, !is_busy, Origin::Server)?;
        }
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
    measured.first.is_exposed |= outcome.is_exposed;
    measured.is_steady = measured.first.steps == outcome.steps;
    measured.first.duration = measured.first.duration.min(outcome.duration);
    measured.first.processor_time = outcome.processor_time;
    if measured.is_steady && (is_busy || measured.first.marks == outcome.marks) {
        return Ok(Ok(measured));
    }

    let is_long = outcome.processor_time.is_some_and(|used| used > LONG_RUN);
    let mut other_marks = outcome.marks;
    if is_long && is_busy {
        match attempt(free, true, Origin::Server)? {
            Showing::Passes { outcome, .. } => other_marks = outcome.marks,
            Showing::Varies(_) | Showing::Fails(_) => measured.is_unstable = true,
        }
    }
    let least = if is_long {
        InfectionLevel::Reached
    } else {
        InfectionLevel::Doubtful
    };
    measured.first.marks = merged(&measured.first.marks, &other_marks, least);
    Ok(Ok(measured))
}

/// Whether a test that has failed did so for its limits alone: it may make a huge empty file,
/// reserve far more memory than it touches, or spin for as long as another thread takes.
fn passes_within(pool: &Pool<'_>, station: &Station, test: &Test, limits: Limits) -> Result<bool> {
    let free = Conditions::within(limits).alone();
    let mut spent = Duration::ZERO;
    for _ in 0..PASSES_AFTER_A_COLLISION {
        let outcome = pool.run(station, test, free)?;
        spent += outcome.duration;
        if !outcome.passed || spent > TIME_FOR_PASSES {
            return Ok(outcome.passed);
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

#[ensures(ret.steps > Some(unmutated.steps.saturating_mul(10)), "the test itself must fit")]
#[ensures(ret.time.is_some(), "a mutant may block")]
fn limits_from(unmutated: &Outcome, free: Limits) -> Limits {
    // A long test is given less slack, since each of its hangs costs so much more.
    let steps = unmutated.steps;
    let slack = steps
        .saturating_mul(100)
        .min(steps.saturating_mul(10).saturating_add(18_000_000));
    Limits {
        steps: Some(slack.saturating_add(400_000)),
        time: free
            .time
            .or(Some(Duration::from_secs(5) + 20 * unmutated.duration)),
        memory: unmutated.peak_memory.map(|peak| (256 << 20) + 4 * peak),
        file_size: Some((64 << 20) + 10 * unmutated.written.unwrap_or(0)),
        ..free
    }
}

/// The marks of two runs that differ. A third might differ again, so each is raised to `least`.
#[ensures(forall(&ret, |(_, mark)| *mark >= least))]
fn merged(
    first: &[(u32, InfectionLevel)],
    second: &[(u32, InfectionLevel)],
    least: InfectionLevel,
) -> Vec<(u32, InfectionLevel)> {
    let mut merged: BTreeMap<u32, InfectionLevel> = BTreeMap::new();
    for &(slot, mark) in first.iter().chain(second) {
        let highest = merged.entry(slot).or_insert(least);
        *highest = mark.max(*highest);
    }
    merged.into_iter().collect()
}
