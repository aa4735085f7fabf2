//! Scores each line by what reaches it, what its mutants do, and what the failure and the diff say.

use std::collections::{BTreeMap, BTreeSet};

use super::blame::{self, Blame};
use super::format::Parts;
use crate::audit::Diagnosis;
use crate::model::{Slot, TestIdx};
use crate::mutate::{Lines, Mutant, Operator};
use crate::schedule::{Failure, Harm};
use crate::verdict::{Effect, SourceLine};

/// What a changed line adds to its score.
const CHANGE_WEIGHT: f64 = 1.0;

/// A replaced body of several lines is credited to the first, and says less about that line.
const WHOLE_BODY_SHARE: f64 = 0.6;

/// A failed assertion prints its values, so `Debug` code is run by failing tests alone, and its
/// mutants change their messages.
const DEBUG_CODE_SHARE: f64 = 0.1;

#[derive(Debug)]
pub(super) struct Evidence<'a> {
    diagnosis: &'a Diagnosis,
    changed: &'a Lines,
    sites: Vec<Site<'a>>,
    blames: BTreeMap<TestIdx, BTreeMap<SourceLine, Blame>>,
}

/// A piece of a line, with the tests that reach it.
#[derive(Clone, Debug)]
struct Site<'a> {
    line: SourceLine,
    function: Option<&'a str>,
    mutant: Option<&'a (Slot, Mutant)>,
    failing: BTreeSet<TestIdx>,
    passing_count: usize,
}

/// A line, and the strongest evidence of each kind against it.
#[derive(Debug)]
pub(super) struct Suspect<'a> {
    pub line: SourceLine,
    pub function: Option<&'a str>,
    /// How many failures are ranked together.
    pub failure_count: usize,
    pub reach: Option<Reached>,
    pub mutant: Option<Mutated<'a>>,
    pub blame: Option<Blame>,
    /// The weights of all the failures' blame.
    blame_sum: f64,
    pub is_changed: bool,
}

/// How many tests of each kind run a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reached {
    pub failing: usize,
    pub passing: usize,
    score: f64,
}

/// What one mutant does.
#[derive(Debug)]
pub(super) struct Mutated<'a> {
    pub mutant: &'a Mutant,
    /// The strongest effect, and on how many of the failures it has that.
    pub effect: Effect,
    pub count: usize,
    pub harm: Harm,
    score: f64,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(diagnosis: &'a Diagnosis, changed: &'a Lines) -> Evidence<'a> {
        let mut sites = mutant_sites(diagnosis);
        sites.extend(entry_sites(diagnosis, &sites));
        sites.extend(changed_sites(diagnosis, changed, &sites));
        sites.retain(|site| !site.failing.is_empty());
        let blame = |failure: &Failure| {
            let run = sites.iter().filter(|it| it.failing.contains(&failure.test));
            let run = run.filter_map(|site| Some((&site.line, site.function?)));
            (failure.test, blame::of(failure, diagnosis, run))
        };
        Evidence {
            blames: diagnosis.findings.failures.iter().map(blame).collect(),
            diagnosis,
            changed,
            sites,
        }
    }

    /// The lines that may be the one cause of `failures`, the likeliest first.
    pub(super) fn rank(&self, failures: &[&Failure]) -> Vec<Suspect<'a>> {
        let mut suspects: BTreeMap<&SourceLine, Suspect<'a>> = BTreeMap::new();
        let new = |line: &&SourceLine| self.suspect(line, failures.len());
        for site in &self.sites {
            let Some(reach) = site.reached_by(failures) else {
                continue;
            };
            let suspect = suspects.entry(&site.line).or_insert_with_key(new);
            suspect.function = suspect.function.or(site.function);
            if suspect.reach.is_none_or(|best| reach.score > best.score) {
                suspect.reach = Some(reach);
            }
            let mutated = site.mutant.and_then(|it| self.mutated(it, failures));
            let best = suspect.mutant.as_ref().map_or(0.0, |it| it.score);
            if let Some(mutated) = mutated.filter(|it| it.score > best) {
                suspect.mutant = Some(mutated);
            }
        }
        for (line, &blame) in failures.iter().flat_map(|it| &self.blames[&it.test]) {
            let suspect = suspects.entry(line).or_insert_with_key(new);
            suspect.blame_sum += blame.weight();
            if suspect.blame.is_none_or(|it| it.weight() < blame.weight()) {
                suspect.blame = Some(blame);
            }
        }
        let mut ranked: Vec<Suspect<'a>> = suspects.into_values().collect();
        ranked.sort_by(|a, b| b.parts().sum().total_cmp(&a.parts().sum()));
        ranked
    }

    fn suspect(&self, line: &SourceLine, failure_count: usize) -> Suspect<'a> {
        let mut changed = self.changed.get(&line.file).into_iter().flatten();
        Suspect {
            line: line.clone(),
            function: None,
            failure_count,
            reach: None,
            mutant: None,
            blame: None,
            blame_sum: 0.0,
            is_changed: changed.any(|lines| lines.contains(&line.line)),
        }
    }

    /// Scores a mutant as Metallaxis does, with each changed failure weighed by its effect.
    fn mutated(
        &self,
        (slot, mutant): &'a (Slot, Mutant),
        failures: &[&Failure],
    ) -> Option<Mutated<'a>> {
        let effects = failures
            .iter()
            .filter_map(|it| it.effects.get(slot).copied());
        let effects: Vec<Effect> = effects.collect();
        let effect = *effects.iter().max()?;
        let harm = *self.diagnosis.findings.harms.get(slot)?;
        let weight: f64 = effects.iter().map(|it| it.weight()).sum();
        let is_whole_body =
            mutant.operator == Operator::Body && mutant.start.line < mutant.end.line;
        let share = if is_whole_body { WHOLE_BODY_SHARE } else { 1.0 };
        Some(Mutated {
            mutant,
            effect,
            count: effects.iter().filter(|&&it| it == effect).count(),
            harm,
            score: share
                * ochiai(
                    weight,
                    failures.len(),
                    effects.len() as f64 + harm.estimate(),
                ),
        })
    }
}

impl Suspect<'_> {
    pub(super) fn parts(&self) -> Parts {
        let is_debug_code = self.function.is_some_and(|it| it.contains("Debug for "));
        let effect = self.mutant.as_ref().map(|it| it.effect);
        let only_prints = is_debug_code && effect < Some(Effect::GetsFurther);
        let share = if only_prints { DEBUG_CODE_SHARE } else { 1.0 };
        Parts {
            reach: self.reach.map_or(0.0, |it| share * it.score),
            mutants: self.mutant.as_ref().map_or(0.0, |it| share * it.score),
            failure: self.blame_sum / self.failure_count as f64,
            change: if self.is_changed { CHANGE_WEIGHT } else { 0.0 },
        }
    }
}

impl<'a> Site<'a> {
    fn new(
        line: SourceLine,
        tests: impl Iterator<Item = TestIdx>,
        diagnosis: &Diagnosis,
    ) -> Site<'a> {
        let (passing, others): (BTreeSet<TestIdx>, BTreeSet<TestIdx>) =
            tests.partition(|test| diagnosis.findings.passing.contains(test));
        Site {
            line,
            function: None,
            mutant: None,
            failing: others,
            passing_count: passing.len(),
        }
    }

    fn reached_by(&self, failures: &[&Failure]) -> Option<Reached> {
        let reaching = failures.iter().filter(|it| self.failing.contains(&it.test));
        let (failing, passing) = (reaching.count(), self.passing_count);
        (failing > 0).then(|| Reached {
            failing,
            passing,
            score: ochiai(failing as f64, failures.len(), (failing + passing) as f64),
        })
    }
}

/// How alike the failing tests are to the `touched` tests, of which `shared` are failing.
fn ochiai(shared: f64, failure_count: usize, touched: f64) -> f64 {
    shared / (failure_count as f64 * touched).sqrt()
}

fn mutant_sites(diagnosis: &Diagnosis) -> Vec<Site<'_>> {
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
fn entry_sites<'a>(diagnosis: &'a Diagnosis, sites: &[Site<'a>]) -> Vec<Site<'a>> {
    let known: BTreeSet<&SourceLine> = sites.iter().map(|site| &site.line).collect();
    let has_no_site = |first: &SourceLine| {
        let function = diagnosis
            .catalog
            .code
            .function_around(&first.file, first.line);
        function.is_some_and(|lines| {
            let [start, end] =
                [lines.start(), lines.end()].map(|&it| SourceLine::new(&first.file, it));
            known
                .range::<&SourceLine, _>(&start..=&end)
                .next()
                .is_none()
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

/// A changed line of code may have no probe. It is taken to run whenever the nearest line of its
/// function that has one does.
fn changed_sites<'a>(diagnosis: &Diagnosis, changed: &Lines, sites: &[Site<'a>]) -> Vec<Site<'a>> {
    let code = &diagnosis.catalog.code;
    let mut added = Vec::new();
    for (name, ranges) in changed {
        let Some(file) = code.files.get(name) else {
            continue;
        };
        let in_file: Vec<&Site<'a>> = sites.iter().filter(|it| it.line.file == *name).collect();
        for (number, text) in (1..).zip(file.text.lines().map(str::trim)) {
            let is_code = !text.starts_with("//") && text.contains(char::is_alphanumeric);
            if !is_code || !ranges.iter().any(|lines| lines.contains(&number)) {
                continue;
            }
            let Some(function) = code.function_around(name, number) else {
                continue;
            };
            let beside = in_file.iter().filter(|it| function.contains(&it.line.line));
            let nearest = beside.min_by_key(|it| it.line.line.abs_diff(number));
            added.extend(
                nearest
                    .filter(|it| it.line.line != number)
                    .map(|&site| Site {
                        line: SourceLine::new(name, number),
                        mutant: None,
                        ..site.clone()
                    }),
            );
        }
    }
    added
}
