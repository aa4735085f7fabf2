//! Turns what an audit has learned into a report.

use std::cmp::Reverse;

use mantic_runtime::table::InfectionLevel;

use crate::build::Catalog;
use crate::mutate::Mutant;
use crate::report::{CaughtBy, Entry, Report, TestName, Tests};
use crate::run::Baseline;
use crate::verdict::{Evidence, Judgement, Verdict};

/// How many of a survivor's tests are named, without `--matrix`.
const SAMPLE_SIZE: usize = 5;

pub(super) fn report(
    catalog: &Catalog,
    evidence: &[Evidence],
    baseline: &Baseline,
    matrix: bool,
) -> Report {
    let mutants = catalog.mutants.iter().cloned().zip(evidence);
    let entries: Vec<Entry> = mutants
        .map(|((slot, mutant), found)| entry(slot, mutant, found, baseline, matrix))
        .collect();
    let unstable = baseline
        .profiles
        .iter()
        .filter(|profile| profile.is_unstable());
    let tests = Tests {
        count: baseline.profiles.len(),
        unstable: unstable.map(|profile| profile.test.name.clone()).collect(),
    };
    // The entries are in the order of their files.
    let has_mutants = |name: &String| {
        entries
            .binary_search_by_key(&name, |entry| &entry.file)
            .is_ok()
    };
    let files = catalog.files.iter().filter(|(name, _)| has_mutants(name));
    let sources = files
        .map(|(name, file)| (name.clone(), file.text.clone()))
        .collect();
    Report::new(entries, tests, sources)
}

fn entry(
    slot: u32,
    mutant: Mutant,
    evidence: &Evidence,
    baseline: &Baseline,
    matrix: bool,
) -> Entry {
    let Judgement {
        verdict,
        infection,
        reason,
    } = evidence.judge();
    let trial = evidence.last_trial();
    let name_of = |test: u32| TestName::from_ref(&*baseline.profiles[test as usize].test.name);
    let reach: Vec<(u32, InfectionLevel)> = match evidence.exclusion {
        None => baseline.reach.of(slot).collect(),
        Some(_) => Vec::new(),
    };
    let caught_by = trial.catches.iter().map(|catch| CaughtBy {
        test: name_of(catch.test),
        oracle: catch.oracle,
        message: catch.message.clone(),
    });
    let sample: Vec<u32> = if verdict.is_survivor() {
        let mut infected_first = reach.clone();
        infected_first.sort_by_key(|&(test, mark)| {
            (
                Reverse(mark),
                baseline.profiles[test as usize].test.is_doctest,
            )
        });
        infected_first
            .iter()
            .take(SAMPLE_SIZE)
            .map(|(test, _)| *test)
            .collect()
    } else {
        trial
            .timed_out
            .filter(|_| verdict == Verdict::Timeout)
            .into_iter()
            .collect()
    };
    let has_caught = |test: u32| trial.catches.iter().any(|catch| catch.test == test);
    // A doubt is settled by a catch, or by what the mutant's own runs have shown.
    let infects = |&&(test, mark): &&(u32, InfectionLevel)| {
        mark > InfectionLevel::Doubtful
            || has_caught(test)
            || mark == InfectionLevel::Doubtful && evidence.trial.own_mark.is_some()
    };
    Entry {
        name: mutant.name(),
        id: mutant.id,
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
        infection,
        caught_by: caught_by.collect(),
        needs: mutant.needs.filter(|_| verdict == Verdict::Uninfected),
        test_count: reach.len(),
        sample_tests: sample.into_iter().map(name_of).collect(),
        reached_by: matrix.then(|| reach.iter().map(|(test, _)| name_of(*test)).collect()),
        infected_by: matrix.then(|| {
            reach
                .iter()
                .filter(infects)
                .map(|(test, _)| name_of(*test))
                .collect()
        }),
    }
}
