//! Tests in builds without probes: the slow way to try a mutant, for those that have no other.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::baseline::Baseline;
use super::bout::{Bout, Contender, fight};
use super::pool::Pool;
use super::suite::{Suite, TestFilter};
use super::terms::{Conditions, Limits};
use super::test::Test;
use crate::build::{BuildFailure, BuildKind, Builder, Built, Catalog, Confined};
use crate::exec::{Company, Launcher, Policy, ResourceLimits};
use crate::mutate::Mutant;
use crate::project::Scratch;
use crate::verdict::{Catch, Rebuilt, Trial};

/// No file that a compiler writes comes near this.
const LARGEST_BUILT_FILE: u64 = 8 << 30;

#[derive(Debug)]
pub(crate) struct Rebuilder<'a> {
    pub builder: &'a Builder<'a>,
    pub scratch: &'a Scratch,
    pub filter: &'a TestFilter,
    pub jobs: usize,
    pub matrix: bool,
}

/// What a build without probes does before any mutant goes in.
#[derive(Debug)]
pub(crate) struct Control<'a> {
    baseline: &'a Baseline,
    /// The tests that pass there and in the baseline, with their indexes in the baseline.
    trusted: HashMap<String, u32>,
    /// What a mutant's build may do, and how long it may take.
    build_policy: Policy,
    patience: Duration,
}

impl Rebuilder<'_> {
    /// Which of the tests called `names` pass when the source is built as it is.
    pub(crate) fn passing(
        &self,
        names: &BTreeSet<&str>,
        timeout: Option<Duration>,
    ) -> Result<BTreeSet<String>> {
        let built = self
            .builder
            .build(BuildKind::Plain { doctests: true }, None)?;
        self.passing_in(&built.map_err(BuildFailure::into_error)?, names, timeout)
    }

    fn passing_in(
        &self,
        built: &Built,
        names: &BTreeSet<&str>,
        timeout: Option<Duration>,
    ) -> Result<BTreeSet<String>> {
        let pool = Pool::new(
            self.scratch,
            self.scratch.policies.for_unmutated_code(),
            self.jobs,
            0,
        )?;
        let mut suite = Suite::list(built, self.filter, &pool)?;
        suite
            .tests
            .retain(|test| names.contains(test.name.as_str()));
        let conditions = Conditions::within(Limits {
            time: timeout,
            shrinking: true,
            ..Limits::NONE
        });
        let outcomes = pool.map(&suite.tests, |station, test| {
            Ok(pool.run(station, test, conditions)?.passed
                || pool.run(station, test, conditions.alone())?.passed)
        })?;
        let failing = suite
            .tests
            .iter()
            .zip(outcomes)
            .filter(|(_, passed)| !passed)
            .map(|(test, _)| &test.name);
        let failing: BTreeSet<&String> = failing
            .chain(suite.broken.iter().map(|(name, _)| name))
            .collect();
        Ok(names
            .iter()
            .map(|&name| name.to_owned())
            .filter(|name| !failing.contains(name))
            .collect())
    }

    pub(crate) fn control<'b>(
        &self,
        baseline: &'b Baseline,
        build_time: Duration,
    ) -> Result<Control<'b>> {
        let stable = || {
            baseline
                .profiles
                .iter()
                .zip(0..)
                .filter(|(profile, _)| !profile.is_unstable())
        };
        let longest = stable()
            .filter_map(|(profile, _)| profile.limits.time)
            .max();
        // The sandbox learns from this build what macros and build scripts change.
        let launcher = self.launcher(self.scratch.policies.for_unmutated_code())?;
        let confined = Confined {
            launcher: &launcher,
            patience: None,
            limits: ResourceLimits::default(),
        };
        let built = self.builder.build_confined(true, confined)?;
        let passing = self.passing_in(
            &built.map_err(BuildFailure::into_error)?,
            &stable()
                .map(|(profile, _)| profile.test.name.as_str())
                .collect(),
            longest,
        )?;
        let changed = launcher.end_run()?.unwrap_or_default().changed;
        let trusted = stable().map(|(profile, index)| (profile.test.name.clone(), index));
        Ok(Control {
            baseline,
            trusted: trusted.filter(|(name, _)| passing.contains(name)).collect(),
            build_policy: self.scratch.policies.for_mutated_build(&changed),
            patience: Duration::from_secs(30) + 5 * build_time,
        })
    }

    /// Puts `mutant` into the copy, builds it, and runs the tests. `None` if its file is a link
    /// to one of the user's own.
    pub(crate) fn try_mutant(
        &self,
        mutant: &Mutant,
        catalog: &Catalog,
        control: &Control<'_>,
    ) -> Result<Option<Rebuilt>> {
        if !self.scratch.holds(&mutant.file) {
            return Ok(None);
        }
        let text = &catalog.files[&mutant.file].text;
        // Doctests are named after their lines, so every line stays where it is.
        let line_breaks = "\n".repeat(mutant.end.line - mutant.start.line);
        let in_place = Mutant {
            replacement: format!("{}{line_breaks}", mutant.replacement),
            ..mutant.clone()
        };
        let mutated = in_place.apply(text);
        let rebuilt = self
            .scratch
            .with_texts(&[(&mutant.file, text, &mutated)], || {
                // What the build has changed is undone only after the tests, which may read it.
                let launcher = self.launcher(control.build_policy.clone())?;
                let rebuilt = self.build_and_test(&launcher, catalog, control)?;
                launcher.end_run()?;
                Ok(rebuilt)
            });
        rebuilt.map(Some)
    }

    fn build_and_test(
        &self,
        launcher: &Launcher,
        catalog: &Catalog,
        control: &Control<'_>,
    ) -> Result<Rebuilt> {
        let has_doctests = control
            .baseline
            .profiles
            .iter()
            .any(|profile| profile.test.is_doctest);
        let mut trial = Trial::default();
        // Doctests are slow to build, and so are built only for a mutant that is still alive.
        for doctests in [false, true] {
            if doctests && (!has_doctests || !self.matrix && trial.tests().next().is_some()) {
                break;
            }
            let confined = Confined {
                launcher,
                patience: Some(control.patience),
                limits: ResourceLimits {
                    memory: None,
                    file_size: Some(LARGEST_BUILT_FILE),
                },
            };
            let built = self.builder.build_confined(doctests, confined)?;
            if let Some(Some(refusal)) = launcher.inspect(|log| log.refusals.first().cloned()) {
                trial.note_refusal(&refusal);
                break;
            }
            let built = match built {
                Ok(built) => built,
                Err(BuildFailure::Rejected { .. }) => return Ok(Rebuilt::Unviable),
                Err(BuildFailure::TimedOut) => return Ok(Rebuilt::BuildTimedOut),
            };
            let pool = Pool::new(self.scratch, control.baseline.policy.clone(), self.jobs, 0)?;
            let suite = Suite::list(&built, self.filter, &pool)?;
            let broken = suite
                .broken
                .iter()
                .filter_map(|(name, _)| control.trusted.get(name));
            trial
                .catches
                .extend(broken.map(|&test| Catch::by_compiling(test)));
            let tests = suite
                .tests
                .iter()
                .filter(|test| test.is_doctest == doctests);
            let tests: Vec<(u32, &Test)> = tests
                .filter_map(|test| Some((*control.trusted.get(&test.name)?, test)))
                .collect();
            self.run_tests(&pool, tests, catalog, control.baseline, &mut trial)?;
        }
        Ok(Rebuilt::Tested(trial))
    }

    fn run_tests(
        &self,
        pool: &Pool<'_>,
        mut tests: Vec<(u32, &Test)>,
        catalog: &Catalog,
        baseline: &Baseline,
        trial: &mut Trial,
    ) -> Result<()> {
        let profile = |index: u32| &baseline.profiles[index as usize];
        tests.sort_by_key(|(index, _)| profile(*index).duration);
        let is_decided = AtomicBool::new(false);
        let bouts = pool.map(&tests, |station, &(index, test)| {
            if is_decided.load(Ordering::Relaxed) && !self.matrix {
                return Ok(Bout::Survived(None));
            }
            let profile = profile(index);
            let contender = Contender {
                index,
                profile,
                test,
            };
            let bout = fight(
                pool,
                station,
                contender,
                Conditions::within(profile.limits),
                catalog,
            )?;
            is_decided.fetch_or(
                matches!(bout, Bout::Caught(_) | Bout::TimedOut),
                Ordering::Relaxed,
            );
            Ok(bout)
        })?;
        for ((index, _), bout) in tests.into_iter().zip(bouts) {
            match bout {
                Bout::Survived(_) => {}
                Bout::Caught(catch) => trial.catches.push(catch),
                Bout::TimedOut => trial.timed_out = Some(index),
                Bout::Refused(refusal) => trial.note_refusal(&refusal),
            }
        }
        if !self.matrix {
            trial.catches.truncate(1);
        }
        Ok(())
    }

    /// A launcher for one build, with its run begun.
    fn launcher(&self, policy: Policy) -> Result<Launcher> {
        let launcher = Launcher::new(&self.scratch.sandbox, Arc::new(policy), &[])?;
        launcher.begin_run(Company::Alone);
        Ok(launcher)
    }
}
