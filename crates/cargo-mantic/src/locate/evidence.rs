//! Scores each line by what reaches it, what its mutants do, and what the failure and the diff say.

use std::collections::BTreeMap;

use super::blame::{self, Blame};
use super::format::Parts;
use super::sites::{self, Site};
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
        let sites = sites::find(diagnosis, changed);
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
            let Some(reach) = Reached::of(site, failures) else {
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
        for suspect in ranked.iter_mut().filter(|it| it.function.is_none()) {
            suspect.function = self.function_at(&suspect.line);
        }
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

    /// Only mutants know the paths of functions, even those that do not compile.
    fn function_at(&self, line: &SourceLine) -> Option<&'a str> {
        let catalog = &self.diagnosis.catalog;
        let lines = catalog.code.function_around(&line.file, line.line)?;
        let mut mutants = catalog.mutants.iter().map(|(_, mutant)| mutant);
        let first = mutants.find(|it| it.file == line.file && lines.contains(&it.start.line))?;
        first.function.as_deref()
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

impl Reached {
    /// `None` if none of `failures` reaches `site`.
    fn of(site: &Site<'_>, failures: &[&Failure]) -> Option<Reached> {
        let reaching = failures.iter().filter(|it| site.failing.contains(&it.test));
        let (failing, passing) = (reaching.count(), site.passing_count);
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
