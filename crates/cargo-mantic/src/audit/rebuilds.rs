//! Tests a mutant in a build that is made for it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::Target;

use super::mutant_runs::MutantRuns;
use super::session::Session;
use crate::build::{BuildFailure, Builder, Confined, ENDLESS_MACRO, Product};
use crate::exec::{Pool, Suite, TestFilter, test_target};
use crate::model::{Catch, FailingTest, MutantResult, Oracle, Slot, TestIdx};
use crate::mutate::Mutant;
use crate::process::{Concurrency, Launcher, Policy, ResourceLimits};
use crate::schedule;
use crate::verdict::{MutantFacts, OwnBuild, catch_by_compiling};

const FAILS_UNMUTATED: OwnBuild =
    OwnBuild::Failed("a test that might catch it fails in a build without probes, even without it");

/// No file that a compiler writes comes near this.
const LARGEST_BUILT_FILE: u64 = 8 << 30;

/// What a mutant's own build is compared with: a build without probes, and without a mutant.
#[derive(Debug)]
pub(super) struct PlainBaseline<'a> {
    runs: &'a MutantRuns<'a>,
    filter: &'a TestFilter,
    /// The tests that pass there.
    trusted: BTreeSet<TestIdx>,
    /// The mutants whose probes the build has kept.
    pub probed: HashSet<Slot>,
    /// What a mutant's build may do.
    build_policy: Policy,
}

/// How a mutant gets into a build.
#[derive(Clone, Copy, Debug)]
enum Route<'a> {
    Source(&'a Mutant),
    /// It is active in the compilers that make these products.
    Macro(Slot, &'a BTreeSet<Product>),
}

impl<'a> PlainBaseline<'a> {
    pub(super) fn measure(
        runs: &'a MutantRuns<'a>,
        builder: &mut Builder<'_>,
        filter: &'a TestFilter,
        tests: &BTreeSet<TestIdx>,
    ) -> Result<PlainBaseline<'a>> {
        let baseline = runs.runner.baseline;
        let has_doctests = tests
            .iter()
            .any(|&test| baseline.tests[test].id.is_doctest());
        PlainBaseline::build(runs, builder, filter, has_doctests, |suite, pool| {
            let tests = tests
                .iter()
                .copied()
                .filter(|&test| suite.tests.contains_key(&baseline.tests[test].id));
            schedule::passing(pool, baseline, tests.collect(), build_timeout(runs))
        })
    }

    /// The same, but takes it on trust that `tests` pass. Only a failure under a mutant then has to be checked.
    pub(super) fn assume(
        runs: &'a MutantRuns<'a>,
        builder: &mut Builder<'_>,
        filter: &'a TestFilter,
        tests: &BTreeSet<TestIdx>,
    ) -> Result<PlainBaseline<'a>> {
        PlainBaseline::build(runs, builder, filter, false, |suite, _| {
            let is_there = |test: &TestIdx| {
                let id = &runs.runner.baseline.tests[*test].id;
                id.is_doctest() || suite.tests.contains_key(id)
            };
            Ok(tests.iter().copied().filter(is_there).collect())
        })
    }

    /// Makes the build, and lets `choose` run its tests and say which are to judge the mutants.
    pub(super) fn build(
        runs: &'a MutantRuns<'a>,
        builder: &mut Builder<'_>,
        filter: &'a TestFilter,
        has_doctests: bool,
        choose: impl FnOnce(&Suite<'_>, &Pool<'_>) -> Result<BTreeSet<TestIdx>>,
    ) -> Result<PlainBaseline<'a>> {
        let session = runs.session;
        let policy = session.scratch.policies.for_unmutated_code();
        // The sandbox learns from this build what macros and build scripts change.
        let launcher = launcher(session, policy.clone())?;
        let confined = Confined {
            launcher: &launcher,
            timeout: None,
            limits: ResourceLimits::default(),
        };
        let built = builder.build_confined(has_doctests, confined)?;
        let (_, programs) = built.map_err(BuildFailure::into_error)?;
        let probed = programs.mutants.clone();
        let suite = Suite::list(programs, filter, &policy, session.jobs())?;
        let trusted = choose(&suite, &suite.start(&policy, session.jobs())?)?;
        let changed = launcher.end_run()?.unwrap_or_default().changed;
        let policies = &session.scratch.policies;
        Ok(PlainBaseline {
            runs,
            filter,
            trusted,
            probed,
            build_policy: policies.for_mutated_build(&changed),
        })
    }

    /// Puts `mutant` into the copy, builds it, and adds what `tests` show to `result`.
    pub(super) fn test_in_source(
        &self,
        builder: &mut Builder<'_>,
        mutant: &Mutant,
        tests: &[TestIdx],
        result: &mut MutantResult,
    ) -> Result<OwnBuild> {
        let scratch = &self.runs.session.scratch;
        if !scratch.holds(&mutant.file) {
            return Ok(OwnBuild::Failed(
                "its file is a link out of the workspace, and so cannot be changed",
            ));
        }
        let text = &self.runs.build.catalog.code.files[&mutant.file].text;
        // Doctests are named after their lines, so every line stays where it is.
        let line_breaks = "\n".repeat(mutant.end.line - mutant.start.line);
        let in_place = Mutant {
            replacement: format!("{}{line_breaks}", mutant.replacement),
            ..mutant.clone()
        };
        scratch.with_texts(&[(&mutant.file, text, &in_place.apply(text))], || {
            self.test(builder, Route::Source(mutant), tests, result)
        })
    }

    /// The same for a mutant that has been activated in the compilers that make `products`.
    pub(super) fn test_in_macro(
        &self,
        builder: &mut Builder<'_>,
        (slot, products): (Slot, &BTreeSet<Product>),
        tests: &[TestIdx],
        result: &mut MutantResult,
    ) -> Result<OwnBuild> {
        self.test(builder, Route::Macro(slot, products), tests, result)
    }

    /// Withdraws the catches of each test that has meanwhile begun to fail by itself.
    pub(super) fn confirm<'f>(
        &self,
        builder: &mut Builder<'_>,
        facts: impl Iterator<Item = &'f mut MutantFacts>,
    ) -> Result<()> {
        let facts: Vec<&mut MutantFacts> = facts.collect();
        let catchers = facts.iter().flat_map(|it| it.result.failed_runs());
        let catchers: BTreeSet<TestIdx> = catchers
            .map(|run| run.test)
            .filter(|it| self.trusted.contains(it))
            .collect();
        if catchers.is_empty() {
            return Ok(());
        }
        let trusted = PlainBaseline::measure(self.runs, builder, self.filter, &catchers)?.trusted;
        for facts in facts {
            let was_caught = facts.result.is_caught();
            facts
                .result
                .catches
                .retain(|catch| trusted.contains(&catch.run.test));
            if was_caught && !facts.result.is_caught() {
                facts.own_build = Some(FAILS_UNMUTATED);
            }
        }
        Ok(())
    }

    fn test(
        &self,
        builder: &mut Builder<'_>,
        route: Route<'_>,
        tests: &[TestIdx],
        result: &mut MutantResult,
    ) -> Result<OwnBuild> {
        let session = self.runs.session;
        let trusted: BTreeSet<TestIdx> = tests
            .iter()
            .copied()
            .filter(|it| self.trusted.contains(it))
            .collect();
        // What the build has changed is undone only after the tests, which may read it.
        let launcher = launcher(session, self.build_policy.clone())?;
        let own_build = self.build_and_test(builder, &launcher, route, &trusted, result)?;
        launcher.end_run()?;
        if !session.options().matrix {
            result.catches.truncate(1);
        }
        let lacks_a_test = own_build == OwnBuild::Tested && trusted.len() < tests.len();
        Ok(if lacks_a_test {
            FAILS_UNMUTATED
        } else {
            own_build
        })
    }

    fn build_and_test(
        &self,
        builder: &mut Builder<'_>,
        launcher: &Launcher,
        route: Route<'_>,
        tests: &BTreeSet<TestIdx>,
        result: &mut MutantResult,
    ) -> Result<OwnBuild> {
        let MutantRuns {
            session,
            runner,
            policy,
            ..
        } = *self.runs;
        let (matrix, timeout) = (session.options().matrix, build_timeout(self.runs));
        let confined = Confined {
            launcher,
            timeout: Some(timeout),
            limits: ResourceLimits {
                file_size: Some(LARGEST_BUILT_FILE),
                ..ResourceLimits::default()
            },
        };
        let id = |test: TestIdx| &runner.baseline.tests[test].id;
        // Doctests are slow to build, and so are built only for a mutant that is still alive.
        for doctests in [false, true] {
            let mut tests: Vec<TestIdx> = tests
                .iter()
                .copied()
                .filter(|&it| id(it).is_doctest() == doctests)
                .collect();
            if doctests && (tests.is_empty() || !matrix && result.is_caught()) {
                break;
            }
            let slot = match route {
                Route::Source(_) => None,
                Route::Macro(slot, products) => {
                    let own = if doctests {
                        Product::Doctests
                    } else {
                        Product::Program
                    };
                    if !products.contains(&own) && !products.contains(&Product::Library) {
                        continue;
                    }
                    Some(slot)
                }
            };
            let mut built = builder.build_confined(doctests, confined)?;
            // Without a compiler's error, the cause may have been the machine and not the mutant.
            if matches!(&built, Err(BuildFailure::Rejected { crates, .. }) if crates.is_empty()) {
                built = builder.build_confined(doctests, confined)?;
            }
            if let Some(Some(refusal)) = launcher.inspect(|log| log.refusals.first().cloned()) {
                result.refusal.get_or_insert((refusal, None));
                break;
            }
            let suite = match built {
                Ok((_, programs)) => Suite::list(programs, self.filter, policy, session.jobs())?,
                Err(BuildFailure::TimedOut) => return Ok(OwnBuild::TimedOut),
                Err(BuildFailure::Rejected { crates, output, .. }) => {
                    let catch = self.catch_by_compiling(route, &crates, &output);
                    let own_build = catch
                        .as_ref()
                        .map_or(OwnBuild::Unviable, |_| OwnBuild::Tested);
                    result.catches.extend(catch);
                    return Ok(own_build);
                }
            };
            for FailingTest {
                id: broken, output, ..
            } in &suite.broken
            {
                let test = tests.iter().find(|&&test| id(test) == broken);
                result
                    .catches
                    .extend(test.map(|&test| catch_by_compiling(test, "the example", output)));
            }
            tests.retain(|&test| suite.tests.contains_key(id(test)));
            let pool = suite.start(policy, session.jobs())?;
            for verdict in
                schedule::run_against_own_build(&pool, runner, tests, slot, timeout, matrix)?
            {
                result.add(verdict);
            }
        }
        Ok(OwnBuild::Tested)
    }

    /// The catch of a mutant that compiles, and makes a crate that uses it fail to: its macro
    /// expands wrongly, say. `crates` are those that have errors.
    fn catch_by_compiling(
        &self,
        route: Route<'_>,
        crates: &[Target],
        output: &str,
    ) -> Option<Catch> {
        let session = self.runs.session;
        // A package has another id in the copy, so it is found by its target's root file.
        let package_of = |target: &Target| {
            let is_it = |it: &Target| {
                session.scratch.copy_of(&it.src_path).as_ref() == Some(&target.src_path)
            };
            let mut packages = session.workspace.metadata.packages.iter();
            packages.find(|package| package.targets.iter().any(is_it))
        };
        if let Route::Source(mutant) = route {
            let may_hold_mutant = |target: &Target| {
                package_of(target).is_none_or(|it| it.name == mutant.package)
                    && !(target.is_test() || target.is_example() || target.is_bench())
            };
            if crates.is_empty() || crates.iter().any(may_hold_mutant) {
                return None;
            }
        }
        // A compiler that a macro has crashed names no crate, and neither does rustdoc.
        let failed = crates
            .first()
            .and_then(|it| Some((package_of(it)?.name.as_str(), test_target(it))));
        // A target may have no test of its own, and only have to compile.
        let tests = self
            .runs
            .runner
            .baseline
            .tests
            .iter()
            .filter(|(test, _)| self.trusted.contains(test));
        let (test, _) = tests.min_by_key(|(_, test)| {
            let distance = |(package, target): &(&str, _)| {
                (test.id.package != *package, test.id.target != *target)
            };
            failed.as_ref().map(distance)
        })?;
        let name = failed.map_or("a user of the macro".to_owned(), |(package, target)| {
            format!("{package}::{target}")
        });
        let mut catch = catch_by_compiling(test, &name, output);
        if output.contains(ENDLESS_MACRO) {
            (catch.oracle, catch.message) = (Oracle::Hang, Some(ENDLESS_MACRO.to_owned()));
        }
        Some(catch)
    }
}

/// How long a build may take. A test that builds the code itself gets this on top of its own limit.
fn build_timeout(runs: &MutantRuns<'_>) -> Duration {
    Duration::from_secs(30) + 5 * runs.build.duration
}

/// A launcher for one build, with its run begun.
fn launcher(session: &Session<'_>, policy: Policy) -> Result<Launcher> {
    let launcher = Launcher::new(&session.scratch.sandbox, Arc::new(policy), &[])?;
    launcher.begin_run(Concurrency::Alone);
    Ok(launcher)
}
