//! Which tests run which lines, as far as the probes show it.

use std::collections::BTreeSet;

use crate::audit::Diagnosis;
use crate::model::{ProductionCode, Slot, TestIdx};
use crate::mutate::{Lines, Mutant};
use crate::verdict::SourceLine;

/// A piece of a line, with the tests that reach it.
#[derive(Clone, Debug)]
pub(super) struct Site<'a> {
    pub line: SourceLine,
    pub function: Option<&'a str>,
    pub mutant: Option<&'a (Slot, Mutant)>,
    /// The tests that are not known to pass.
    pub failing: BTreeSet<TestIdx>,
    pub passing_count: usize,
}

/// The sites that a failing test reaches.
pub(super) fn find<'a>(diagnosis: &'a Diagnosis, changed: &Lines) -> Vec<Site<'a>> {
    let code = &diagnosis.catalog.code;
    let mut sites = of_mutants(diagnosis);
    sites.extend(of_other_functions(diagnosis, &sites));
    let failures = diagnosis.findings.failures.iter();
    let callers = failures.filter_map(|failure| failure.symptom.caller.clone());
    let frames = diagnosis.findings.stacks.values().flatten().cloned();
    let named: BTreeSet<SourceLine> = changed_code(code, changed)
        .chain(callers)
        .chain(frames)
        .collect();
    let borrowed = named
        .into_iter()
        .filter_map(|line| borrowed(line, &sites, code));
    sites.extend(Vec::from_iter(borrowed));
    sites.retain(|site| !site.failing.is_empty());
    sites
}

impl<'a> Site<'a> {
    fn new(
        line: SourceLine,
        tests: impl Iterator<Item = TestIdx>,
        diagnosis: &Diagnosis,
    ) -> Site<'a> {
        let (passing, failing): (BTreeSet<TestIdx>, BTreeSet<TestIdx>) =
            tests.partition(|test| diagnosis.findings.passing.contains(test));
        Site {
            line,
            function: None,
            mutant: None,
            failing,
            passing_count: passing.len(),
        }
    }
}

fn of_mutants(diagnosis: &Diagnosis) -> Vec<Site<'_>> {
    let mutants = diagnosis.catalog.mutants.iter();
    let probed = mutants.filter(|(_, mutant)| mutant.exclusion.is_none());
    let sites = probed.map(|entry @ (slot, mutant)| {
        let tests = diagnosis.baseline.reach.of(*slot).map(|(test, _)| test);
        let line = SourceLine::new(&mutant.file, mutant.start.line);
        Site {
            function: mutant.function.as_deref(),
            mutant: Some(entry),
            ..Site::new(line, tests, diagnosis)
        }
    });
    sites.collect()
}

/// The first line of each function that has none of `sites`.
fn of_other_functions<'a>(diagnosis: &'a Diagnosis, sites: &[Site<'a>]) -> Vec<Site<'a>> {
    let code = &diagnosis.catalog.code;
    let known: BTreeSet<(&str, usize)> = sites
        .iter()
        .map(|it| (&*it.line.file, it.line.line))
        .collect();
    let has_no_site = |SourceLine { file, line }: &SourceLine| {
        code.function_around(file, *line).is_some_and(|lines| {
            let inside = (&**file, *lines.start())..=(&**file, *lines.end());
            known.range(inside).next().is_none()
        })
    };
    let entries = diagnosis
        .entries
        .iter()
        .filter(|(_, first)| has_no_site(first));
    let sites = entries.map(|(bucket, first)| {
        let tests = diagnosis.baseline.tests.iter();
        let entering = tests.filter(|(_, test)| test.deps.functions.contains(bucket));
        Site::new(first.clone(), entering.map(|(test, _)| test), diagnosis)
    });
    sites.collect()
}

/// The changed lines of production files, without comments and lone brackets.
fn changed_code<'a>(
    code: &'a ProductionCode,
    changed: &'a Lines,
) -> impl Iterator<Item = SourceLine> {
    let files = changed
        .iter()
        .filter_map(|(name, ranges)| Some((name, ranges, code.files.get(name)?)));
    files.flat_map(|(name, ranges, file)| {
        let lines = (1..).zip(file.text.lines().map(str::trim));
        lines
            .filter(|(number, _)| ranges.iter().any(|range| range.contains(number)))
            .filter(|(_, text)| !text.starts_with("//") && text.contains(char::is_alphanumeric))
            .map(|(number, _)| SourceLine::new(name, number))
    })
}

/// A site for `line`, if it has none. It is taken to run whenever the nearest site of its function
/// does.
fn borrowed<'a>(line: SourceLine, sites: &[Site<'a>], code: &ProductionCode) -> Option<Site<'a>> {
    let function = code.function_around(&line.file, line.line)?;
    let is_beside =
        |site: &&Site<'a>| site.line.file == line.file && function.contains(&site.line.line);
    let distance = |site: &&Site<'a>| site.line.line.abs_diff(line.line);
    let nearest = sites.iter().filter(is_beside).min_by_key(distance)?;
    (nearest.line != line).then(|| Site {
        line,
        mutant: None,
        ..nearest.clone()
    })
}
