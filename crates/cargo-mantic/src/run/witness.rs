//! Runs an audit's tests again in a later build, for what they print.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::baseline::Baseline;
use super::pool::Pool;
use super::suite::{Suite, TestFilter};
use super::terms::{Conditions, Origin};
use super::test::Test;
use super::worker::Station;
use crate::build::Built;

#[derive(Debug)]
pub(crate) struct Witnesses<'a, 'p> {
    pool: &'a Pool<'p>,
    baseline: &'a Baseline,
    /// The tests of this build that stand in for some of the baseline's.
    stand_ins: BTreeMap<u32, &'a str>,
    tests: HashMap<String, Test>,
    slots: HashMap<&'a str, u32>,
}

#[derive(Debug)]
pub(crate) struct Testimony {
    pub passed: bool,
    pub output: String,
}

impl<'a, 'p> Witnesses<'a, 'p> {
    pub(crate) fn new(
        built: &'a Built,
        filter: &TestFilter,
        pool: &'a Pool<'p>,
        baseline: &'a Baseline,
        stand_ins: BTreeMap<u32, &'a str>,
    ) -> Result<Witnesses<'a, 'p>> {
        let tests = Suite::list(built, filter, pool)?.tests.into_iter();
        let runnable = built
            .catalog
            .mutants
            .iter()
            .filter(|(_, mutant)| mutant.exclusion.is_none());
        Ok(Witnesses {
            pool,
            baseline,
            stand_ins,
            tests: tests.map(|test| (test.name.clone(), test)).collect(),
            slots: runnable
                .map(|(slot, mutant)| (mutant.id.as_str(), *slot))
                .collect(),
        })
    }

    /// Runs the baseline's test number `test`, with the mutant that has this id, or with none.
    /// `None` if this build lacks either, or if the sandbox has made the test fail.
    pub(crate) fn call(
        &self,
        station: &Station,
        test: u32,
        mutant: Option<&str>,
    ) -> Result<Option<Testimony>> {
        let profile = &self.baseline.profiles[test as usize];
        let slot = mutant.and_then(|id| self.slots.get(id).copied());
        let name = self
            .stand_ins
            .get(&test)
            .copied()
            .unwrap_or(&profile.test.name);
        let Some(test) = self
            .tests
            .get(name)
            .filter(|_| slot.is_some() == mutant.is_some())
        else {
            return Ok(None);
        };
        let conditions = Conditions {
            mutant: slot,
            // A value that depends on addresses must be seen to vary.
            origin: if mutant.is_none() {
                Origin::Fresh
            } else {
                Origin::Server
            },
            alone: profile.is_exposed || profile.has_collided,
            wants_whole_output: true,
            ..Conditions::within(profile.limits)
        };
        let outcome = self.pool.run(station, test, conditions)?;
        let is_void = !outcome.passed && !outcome.refusals.is_empty();
        Ok((!is_void).then_some(Testimony {
            passed: outcome.passed,
            output: outcome.output,
        }))
    }
}
