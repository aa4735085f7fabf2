//! The unmutated runs, which show what each test reaches and how far it can be trusted.

use std::collections::BTreeSet;
use std::mem;
use std::time::Duration;

use anyhow::Result;

use super::measure::measure;
use super::pool::Pool;
use super::profile::Profile;
use super::reach::{Marks, Reach};
use super::suite::Suite;
use super::terms::Outcome;
use crate::cache::{Examinee, Memory};
use crate::events::Stage;
use crate::exec::Policy;
use crate::secrets;
use crate::text::count;
use crate::verdict::Ending;

#[derive(Debug)]
pub(crate) struct Baseline {
    /// The tests that passed at least once.
    pub profiles: Vec<Profile>,
    /// The tests that never passed, as (name, output).
    pub failing: Vec<(String, String)>,
    pub reach: Reach,
    pub const_probes_fail: bool,
    /// What mutants may do, given what the tests have done without them.
    pub policy: Policy,
}

/// A baseline in the making.
#[derive(Debug, Default)]
pub(crate) struct Measurements {
    timeout: Option<Duration>,
    /// Whether to spare a test that reaches no mutant its second run.
    only_reaching: bool,
    passing: Vec<(Profile, Marks)>,
    failing: Vec<(String, String)>,
    const_probes_fail: bool,
    pub used_skips: BTreeSet<String>,
}

impl Measurements {
    pub(crate) fn new(timeout: Option<Duration>, only_reaching: bool) -> Measurements {
        Measurements {
            timeout,
            only_reaching,
            ..Measurements::default()
        }
    }

    /// `noun` is what to call the suite's tests meanwhile.
    pub(crate) fn take(&mut self, pool: &Pool<'_>, suite: Suite, noun: &str) -> Result<()> {
        self.failing.extend(suite.broken);
        self.used_skips.extend(suite.used_skips);
        let tests = suite.tests;
        if tests.is_empty() {
            return Ok(());
        }
        let text = format!("{} without mutants", count(tests.len(), noun));
        let progress = Stage::counted("Running", &text, tests.len());
        let results = pool.map(&tests, |station, test| {
            progress.describe(&test.name);
            let mut result = measure(pool, station, test, self.timeout, self.only_reaching)?;
            let marks = result
                .as_mut()
                .map(|measured| mem::take(&mut measured.first.marks));
            let marks = Marks::new(&marks.unwrap_or_default());
            progress.advance();
            Ok((result, marks, station.take_footprint(test)?))
        })?;
        for (test, (result, marks, footprint)) in tests.into_iter().zip(results) {
            match result {
                Ok(measured) => {
                    self.const_probes_fail |= measured.first.const_probes_fail;
                    self.passing
                        .push((Profile::new(test, measured, footprint), marks));
                }
                Err(failure) => self.failing.push((test.name, describe_failure(failure))),
            }
        }
        Ok(())
    }

    pub(crate) fn into_baseline(mut self, policy: Policy, slot_count: u32) -> Baseline {
        self.passing
            .sort_by(|(a, _), (b, _)| a.test.name.cmp(&b.test.name));
        let (profiles, marks): (Vec<Profile>, Vec<Marks>) = self.passing.into_iter().unzip();
        Baseline {
            profiles,
            failing: self.failing,
            reach: Reach::new(marks, slot_count),
            const_probes_fail: self.const_probes_fail,
            policy,
        }
    }
}

impl Baseline {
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
                startup: profile.test.program.startup.get(),
                footprint: &profile.footprint,
            })
            .collect();
        let keys = memory.keys(&tests);
        for (profile, key) in self.profiles.iter_mut().zip(keys) {
            profile.key = key;
        }
    }
}

fn describe_failure(outcome: Outcome) -> String {
    let output = secrets::mask(&outcome.output);
    match outcome.ending {
        Ending::TimedOut => format!("{output}\nIt was stopped by --timeout."),
        _ => output,
    }
}
