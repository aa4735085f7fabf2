//! Runs the tests of a program in one process, as `cargo test` does, for the survivors that could
//! leave something behind for the next test.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::mutant_runs::MutantRuns;
use crate::events::Stage;
use crate::exec::Suite;
use crate::model::{Baseline, Cost, DecidingRun, Slot, TestBaseline, TestCase, TestId, TestIdx};
use crate::schedule::{Health, TestRunner};
use crate::text::count;
use crate::verdict::{self, MutantFacts};

/// The tests of one program that run together, and the survivors that they are run for.
#[derive(Debug, Default)]
struct Group {
    members: Vec<TestIdx>,
    mutants: BTreeSet<Slot>,
}

/// Adds to `facts` the catches that tests make only when they share a process.
pub(super) fn run(
    runs: &MutantRuns<'_>,
    suite: &mut Suite<'_>,
    facts: &mut [MutantFacts],
) -> Result<()> {
    let (baseline, catalog) = (runs.runner.baseline, &runs.build.catalog);
    let groups = groups(runs, facts);
    if groups.is_empty() {
        return Ok(());
    }
    for ((slot, _), facts) in catalog.mutants.iter().zip(&mut *facts) {
        facts.result.is_open |= groups.values().any(|it| it.mutants.contains(slot));
    }
    super::optimise::undo(runs.build, suite)?;
    for (id, group) in &groups {
        suite.add_group(
            id,
            group.members.iter().map(|&test| &baseline.tests[test].id),
        );
    }
    let ids: Vec<TestId> = groups.keys().cloned().collect();
    let mut measurements = runs.session.measurements();
    let text = format!(
        "the tests of {} together, without mutants",
        count(ids.len(), "program")
    );
    let pool = suite.start(runs.policy, runs.session.jobs())?;
    measurements.take(&pool, &ids, &Stage::counted("Running", &text, ids.len()))?;
    drop(pool);
    for failing in &measurements.failing {
        tracing::debug!(
            "`{}` fail without a mutant, and so are not used",
            failing.id
        );
    }

    let together = Baseline::new(measurements.passing, suite.programs.slot_count);
    let runner = TestRunner::new(&together, &catalog.code, false);
    let mutants = groups
        .values()
        .flat_map(|group| &group.mutants)
        .copied()
        .collect();
    let mut results = MutantRuns {
        runner: &runner,
        ..*runs
    }
    .run(suite, None, &mutants)?;
    let attribute = |run: &mut DecidingRun| {
        let members = &groups[&together.tests[run.test].id].members;
        run.test = failed_member(&run.output, members, baseline);
    };
    for ((slot, _), facts) in catalog.mutants.iter().zip(facts) {
        let Some(mut result) = results.remove(slot) else {
            continue;
        };
        result
            .catches
            .iter_mut()
            .for_each(|catch| attribute(&mut catch.run));
        result.timeout.iter_mut().for_each(attribute);
        facts.result.is_open = result.is_open;
        facts.fails_only_together = result.failed_runs().next().is_some();
        (facts.result.catches, facts.result.timeout) = (result.catches, result.timeout);
    }
    Ok(())
}

fn groups(runs: &MutantRuns<'_>, facts: &[MutantFacts]) -> BTreeMap<TestId, Group> {
    let baseline = runs.runner.baseline;
    let has_effects = |test: &TestBaseline| !test.deps.functions.is_disjoint(runs.stateful);
    let mut groups: BTreeMap<TestId, Group> = BTreeMap::new();
    let mut group_of: BTreeMap<TestIdx, TestId> = BTreeMap::new();
    for (index, test) in baseline.tests.iter() {
        // Any test may be the one that meets a leftover, but a slow one is too dear to try on spec.
        let is_worth_running = has_effects(test) || test.cost() == Cost::Fast;
        let is_usable = runs.runner.health(index) == Health::Sound && !test.fails_with_probes;
        if matches!(test.id.case, TestCase::Function(_)) && is_worth_running && is_usable {
            let id = TestId::together(&test.id.package, test.id.target.clone());
            groups.entry(id.clone()).or_default().members.push(index);
            group_of.extend(has_effects(test).then_some((index, id)));
        }
    }
    for ((slot, _), facts) in runs.build.catalog.mutants.iter().zip(facts) {
        if facts.exclusion.is_none() && facts.result.deciding_run().is_none() {
            for (test, _) in baseline.reach.infected(*slot) {
                let group = group_of.get(&test).and_then(|id| groups.get_mut(id));
                group.map(|group| group.mutants.insert(*slot));
            }
        }
    }
    // The tests of a program with a group in the baseline have all met in one process already.
    let whole = baseline.tests.values().filter(|test| test.id.is_group());
    let has_met = |id: &TestId| whole.clone().any(|test| test.id.is_in_program_of(id));
    groups.retain(|id, group| group.members.len() > 1 && !group.mutants.is_empty() && !has_met(id));
    groups
}

/// The member that libtest's `output` names as failed, or else the one that it started last.
fn failed_member(output: &str, members: &[TestIdx], baseline: &Baseline) -> TestIdx {
    let listed = verdict::failed_tests(output).next();
    let started = output
        .lines()
        .rev()
        .find_map(|line| Some(line.strip_prefix("test ")?.split_once(" ...")?.0));
    let is_it = |&test: &TestIdx| matches!(&baseline.tests[test].id.case, TestCase::Function(path) if Some(&**path) == listed.or(started));
    members.iter().copied().find(is_it).unwrap_or(members[0])
}
