//! Builds without probes: the slow way to test a mutant, for those that have no other.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::Target;
use regex::Regex;

use super::mutant_runs::MutantRuns;
use super::session::Session;
use crate::build::{BuildFailure, BuildInfo, Builder, Confined};
use crate::events::Stage;
use crate::exec::{Suite, TestFilter, test_target};
use crate::model::{Catch, Exclusion, FailingTest, MutantResult, TestIdx};
use crate::mutate::Mutant;
use crate::process::{Concurrency, Launcher, Policy, ResourceLimits};
use crate::schedule::{self, Health};
use crate::text::count;
use crate::verdict::{MutantFacts, OwnBuild, catch_by_compiling};

/// The most mutants that get a build of their own without `--compile-time`. A count, and not a time,
/// so that every machine gives the same verdicts.
const MOST_UNASKED_BUILDS: usize = 40;

const FAILS_UNMUTATED: OwnBuild =
    OwnBuild::Failed("a test that might catch it fails in a build without probes, even without it");

/// No file that a compiler writes comes near this.
const LARGEST_BUILT_FILE: u64 = 8 << 30;

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(deny|forbid)\s*\([^)]*\b(warnings|unused|dead_code|unreachable)")
        .expect("the pattern is valid")
});

/// What a mutant's own build is compared with: a build without probes, and without a mutant.
#[derive(Debug)]
struct PlainBaseline<'a> {
    runs: &'a MutantRuns<'a>,
    filter: &'a TestFilter,
    /// The tests that pass there.
    trusted: BTreeSet<TestIdx>,
    /// What a mutant's build may do.
    build_policy: Policy,
}

/// Adds to `facts` what a build of its own shows of each mutant that needs one: all under
/// `--compile-time`, and otherwise those that probes have failed on, if they are few.
pub(super) fn run(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    facts: &mut [MutantFacts],
) -> Result<()> {
    let compile_time = runs.session.options().compile_time;
    let needs_all_tests = |facts: &MutantFacts| {
        facts.exclusion == Some(Exclusion::ProbesFailed) || compile_time && facts.needs_own_build()
    };
    let mutants = runs
        .build
        .catalog
        .mutants
        .iter()
        .map(|(_, mutant)| mutant)
        .zip(facts);
    let mut mutants: Vec<(&Mutant, &mut MutantFacts)> = mutants.collect();
    let foreign = &runs.session.options().foreign;
    let checks_lints = foreign.keeps_lints && denies_warnings(runs.build);
    mutants.retain(|(_, facts)| {
        let may_be_unviable = checks_lints && facts.classify().verdict.is_survivor();
        needs_all_tests(facts) || facts.has_unsure_tests() || may_be_unviable
    });
    if mutants.is_empty() || !compile_time && mutants.len() > MOST_UNASKED_BUILDS {
        return Ok(());
    }
    let sound = runs.runner.baseline.tests.iter().map(|(test, _)| test);
    let sound: Vec<TestIdx> = sound
        .filter(|&test| runs.runner.health(test) == Health::Sound)
        .collect();
    let tests_for = |facts: &MutantFacts| match needs_all_tests(facts) {
        true => sound.clone(),
        false => facts.result.unsure_tests.clone(),
    };
    let text = format!("for {}", count(mutants.len(), "mutant"));
    let stage = Stage::counted("Rebuilding", &text, mutants.len());
    let wanted = mutants
        .iter()
        .flat_map(|(_, facts)| tests_for(facts))
        .collect();
    let plain = PlainBaseline::measure(runs, builder, filter, &wanted)?;
    for (mutant, facts) in &mut mutants {
        stage.describe(&mutant.name());
        let mut tests = tests_for(facts);
        let package_of = |&test: &TestIdx| &runs.runner.baseline.tests[test].id.package;
        tests.retain(|test| !foreign.only_own_tests || *package_of(test) == mutant.package);
        let is_trusted = |test: &TestIdx| plain.trusted.contains(test);
        let own_build = if !runs.session.scratch.holds(&mutant.file) {
            OwnBuild::Failed("its file is a link out of the workspace, and so cannot be changed")
        } else {
            let trusted = tests.iter().copied().filter(is_trusted).collect();
            plain.test_mutant(builder, mutant, &trusted, &mut facts.result)?
        };
        let lacks_a_test = own_build == OwnBuild::Tested && !tests.iter().all(is_trusted);
        facts.own_build = Some(if lacks_a_test {
            FAILS_UNMUTATED
        } else {
            own_build
        });
        stage.advance();
    }

    // A test may have begun to fail by itself meanwhile.
    let catchers = mutants
        .iter()
        .flat_map(|(_, facts)| facts.result.failed_runs());
    let catchers: BTreeSet<TestIdx> = catchers
        .map(|run| run.test)
        .filter(|it| wanted.contains(it))
        .collect();
    if !catchers.is_empty() {
        let trusted = PlainBaseline::measure(runs, builder, filter, &catchers)?.trusted;
        for (_, facts) in &mut mutants {
            let was_caught = facts.result.is_caught();
            facts
                .result
                .catches
                .retain(|catch| trusted.contains(&catch.run.test));
            if was_caught && !facts.result.is_caught() {
                facts.own_build = Some(FAILS_UNMUTATED);
            }
        }
    }
    Ok(())
}

impl<'a> PlainBaseline<'a> {
    fn measure(
        runs: &'a MutantRuns<'a>,
        builder: &mut Builder<'_>,
        filter: &'a TestFilter,
        tests: &BTreeSet<TestIdx>,
    ) -> Result<PlainBaseline<'a>> {
        let (session, baseline) = (runs.session, runs.runner.baseline);
        let policy = session.scratch.policies.for_unmutated_code();
        // The sandbox learns from this build what macros and build scripts change.
        let launcher = launcher(session, policy.clone())?;
        let confined = Confined {
            launcher: &launcher,
            timeout: None,
            limits: ResourceLimits::default(),
        };
        let has_doctests = tests
            .iter()
            .any(|&test| baseline.tests[test].id.is_doctest());
        let built = builder.build_confined(has_doctests, confined)?;
        let (_, programs) = built.map_err(BuildFailure::into_error)?;
        let suite = Suite::list(programs, filter, &policy, session.jobs())?;
        let tests = tests
            .iter()
            .copied()
            .filter(|&test| suite.tests.contains_key(&baseline.tests[test].id));
        let pool = suite.start(&policy, session.jobs())?;
        let trusted = schedule::passing(&pool, baseline, tests.collect(), build_timeout(runs))?;
        drop(pool);
        let changed = launcher.end_run()?.unwrap_or_default().changed;
        let policies = &session.scratch.policies;
        Ok(PlainBaseline {
            runs,
            filter,
            trusted,
            build_policy: policies.for_mutated_build(&changed),
        })
    }

    /// Puts `mutant` into the copy, builds it, and adds what `tests` show to `result`.
    fn test_mutant(
        &self,
        builder: &mut Builder<'_>,
        mutant: &Mutant,
        tests: &BTreeSet<TestIdx>,
        result: &mut MutantResult,
    ) -> Result<OwnBuild> {
        let session = self.runs.session;
        let text = &self.runs.build.catalog.code.files[&mutant.file].text;
        // Doctests are named after their lines, so every line stays where it is.
        let line_breaks = "\n".repeat(mutant.end.line - mutant.start.line);
        let in_place = Mutant {
            replacement: format!("{}{line_breaks}", mutant.replacement),
            ..mutant.clone()
        };
        let mutated = in_place.apply(text);
        let own_build = session
            .scratch
            .with_texts(&[(&mutant.file, text, &mutated)], || {
                // What the build has changed is undone only after the tests, which may read it.
                let launcher = launcher(session, self.build_policy.clone())?;
                let own_build = self.build_and_test(builder, &launcher, mutant, tests, result)?;
                launcher.end_run()?;
                Ok(own_build)
            })?;
        if !session.options().matrix {
            result.catches.truncate(1);
        }
        Ok(own_build)
    }

    fn build_and_test(
        &self,
        builder: &mut Builder<'_>,
        launcher: &Launcher,
        mutant: &Mutant,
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
                    let catch = self.catch_by_compiling(mutant, &crates, &output);
                    let own_build = catch
                        .as_ref()
                        .map_or(OwnBuild::Unviable, |_| OwnBuild::Tested);
                    result.catches.extend(catch);
                    return Ok(own_build);
                }
            };
            for FailingTest { id: broken, output } in &suite.broken {
                let test = tests.iter().find(|&&test| id(test) == broken);
                result
                    .catches
                    .extend(test.map(|&test| catch_by_compiling(test, "the example", output)));
            }
            tests.retain(|&test| suite.tests.contains_key(id(test)));
            let pool = suite.start(policy, session.jobs())?;
            for verdict in schedule::run_against_own_build(&pool, runner, tests, timeout, matrix)? {
                result.add(verdict);
            }
        }
        Ok(OwnBuild::Tested)
    }

    /// The catch of a mutant that compiles, and makes a crate that uses it fail to: its macro
    /// expands wrongly, say. `crates` are those that have errors.
    fn catch_by_compiling(
        &self,
        mutant: &Mutant,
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
        let may_hold_mutant = |target: &Target| {
            package_of(target).is_none_or(|it| it.name == mutant.package)
                && !(target.is_test() || target.is_example() || target.is_bench())
        };
        if crates.iter().any(may_hold_mutant) {
            return None;
        }
        let target = crates.first()?;
        let (package, target) = (package_of(target)?.name.as_str(), test_target(target));
        // A target may have no test of its own, and only have to compile.
        let tests = self
            .runs
            .runner
            .baseline
            .tests
            .iter()
            .filter(|(test, _)| self.trusted.contains(test));
        let (test, _) =
            tests.min_by_key(|(_, test)| (test.id.package != package, test.id.target != target))?;
        Some(catch_by_compiling(
            test,
            &format!("{package}::{target}"),
            output,
        ))
    }
}

/// Whether the project makes an error of the warnings that a mutant can cause.
fn denies_warnings(build: &BuildInfo) -> bool {
    let mut texts = build.catalog.code.files.values().map(|file| &file.text);
    let mut units = build.units.iter().flatten();
    texts.any(|text| DENIAL.is_match(text)) || units.any(|unit| unit.denies_warnings)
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
