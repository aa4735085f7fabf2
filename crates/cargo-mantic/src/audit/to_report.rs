//! Turns what an audit has learned into a report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mantic_runtime::table::InfectionLevel;

use crate::build::Catalog;
use crate::model::{Baseline, Slot, TestIdx};
use crate::mutate::Mutant;
use crate::report::{CaughtBy, Entry, Report, RunOutput, TestName, Tests};
use crate::schedule::Health;
use crate::verdict::{Classification, MutantFacts, Verdict};

/// How many of a survivor's tests are named, without `--matrix`.
const SAMPLE_SIZE: usize = 5;

pub(super) fn report(
    catalog: &Catalog,
    facts: Vec<MutantFacts>,
    baseline: &Baseline,
    unsound: &BTreeMap<TestIdx, Health>,
    matrix: bool,
) -> Report {
    let name_of = |&test: &TestIdx| baseline.tests[test].id.to_string();
    let mut report = Report::default();
    report.not_judged = catalog.gaps.iter().cloned().collect();
    report.logic_lines = catalog.logic_lines.clone();
    report.tests = Tests {
        count: baseline.tests.len(),
        names: sorted_names(baseline, |_| true),
        idle: idle_tests(catalog, &facts, baseline),
        unstable: unsound
            .keys()
            .filter(|test| unsound[test] == Health::Flaky)
            .map(name_of)
            .collect(),
        ..Tests::default()
    };
    report.mutants.reserve_exact(facts.len());
    for ((slot, mutant), facts) in catalog.mutants.iter().zip(facts) {
        let entry = entry(*slot, mutant.clone(), &facts, baseline, matrix);
        let (verdict, run) = (entry.verdict.name(), facts.result.deciding_run());
        let test = run.map(|run| name_of(&run.test));
        tracing::debug!(test, "{verdict} {} {}", entry.id, entry.name);
        if let Some((test, run)) = test.zip(run) {
            let text = run.output.clone();
            report
                .outputs
                .insert(entry.id.clone(), RunOutput { test, text });
        }
        if !report.sources.contains_key(&entry.file) {
            let text = catalog.code.files[&entry.file].text.clone();
            report.sources.insert(entry.file.clone(), text);
        }
        report.mutants.push(entry);
    }
    report
}

fn idle_tests(catalog: &Catalog, facts: &[MutantFacts], baseline: &Baseline) -> Vec<TestName> {
    let mut is_involved = vec![false; baseline.tests.len()];
    for ((slot, _), facts) in catalog.mutants.iter().zip(facts) {
        let reaching = baseline.reach.of(*slot).map(|(test, _)| test);
        // A mutant that is built by itself has no probe, so a test may catch it without reaching it.
        let catching = facts.result.catches.iter().map(|catch| catch.run.test);
        for test in reaching.chain(catching) {
            is_involved[test.0 as usize] = true;
        }
    }
    sorted_names(baseline, |test| !is_involved[test.0 as usize])
}

fn sorted_names(baseline: &Baseline, is_wanted: impl Fn(TestIdx) -> bool) -> Vec<TestName> {
    let tests = (0..).map(TestIdx).take(baseline.tests.len());
    let mut names: Vec<TestName> = tests
        .filter(|&test| is_wanted(test))
        .map(|test| TestName::from_ref(baseline.tests[test].id.name()))
        .collect();
    names.sort_unstable();
    names
}

fn entry(
    slot: Slot,
    mutant: Mutant,
    facts: &MutantFacts,
    baseline: &Baseline,
    matrix: bool,
) -> Entry {
    let Classification {
        verdict,
        reason,
        cause,
    } = facts.classify();
    let result = &facts.result;
    let name_of = |test: TestIdx| TestName::from_ref(baseline.tests[test].id.name());
    let reach: Vec<(TestIdx, InfectionLevel)> = match facts.exclusion {
        None => baseline.reach.of(slot).collect(),
        Some(_) => Vec::new(),
    };
    let caught_by = result
        .catches
        .iter()
        .filter(|_| !result.is_open)
        .map(|catch| CaughtBy {
            test: name_of(catch.run.test),
            oracle: catch.oracle,
            message: catch.message.clone(),
        });
    let sample: Vec<TestIdx> = match verdict {
        Verdict::Timeout => result.timeout.iter().map(|run| run.test).collect(),
        _ if verdict.is_survivor() => most_infected(reach.clone(), baseline),
        _ => Vec::new(),
    };
    let has_caught = |test: TestIdx| result.catches.iter().any(|catch| catch.run.test == test);
    // A doubt is settled by a catch, or by what the mutant's own runs have shown.
    let is_infected = |&&(test, level): &&(TestIdx, InfectionLevel)| {
        level > InfectionLevel::Doubtful
            || has_caught(test)
            || level == InfectionLevel::Doubtful && facts.result.own_level.is_some()
    };
    let name = |(test, _): &(TestIdx, InfectionLevel)| name_of(*test);
    Entry {
        name: mutant.name(),
        id: mutant.id,
        former_id: mutant.former_id,
        package: mutant.package,
        file: mutant.file,
        line: mutant.start.line,
        column: mutant.start.column,
        function: mutant.function,
        end_line: mutant.end.line,
        end_column: mutant.end.column,
        replacement: mutant.replacement,
        operator: mutant.operator,
        verdict,
        reason,
        cause,
        is_new: false,
        infection: facts.infection(verdict),
        caught_by: caught_by.collect(),
        needs: mutant.needs.filter(|_| verdict == Verdict::Uninfected),
        test_count: reach.len(),
        sample_tests: sample.into_iter().map(name_of).collect(),
        reached_by: matrix.then(|| reach.iter().map(name).collect()),
        infected_by: matrix.then(|| reach.iter().filter(is_infected).map(name).collect()),
    }
}

fn most_infected(mut tests: Vec<(TestIdx, InfectionLevel)>, baseline: &Baseline) -> Vec<TestIdx> {
    tests.sort_by_key(|&(test, level)| (Reverse(level), baseline.tests[test].id.is_doctest()));
    tests
        .iter()
        .take(SAMPLE_SIZE)
        .map(|(test, _)| *test)
        .collect()
}
