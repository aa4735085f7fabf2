//! Tries laws on inputs, and tells those that hold from those that nearly do.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use mantic_calls::{Ending, Value};

use super::laws::{Expectation, Law};

use super::test_body;
use crate::discover::findings::Candidate;
use crate::search::{self, Explorer, Expr, Graph, Kind, Panics, Root, Runner, are_close};

const CASES_OF_FIRST_TRY: usize = 40;
const CASES_PER_ROUND: usize = 3000;
const MAX_CASES_OF_A_LAW: usize = 6000;
/// A law needs this many cases in its favour to be listed, or to make a failure a suspect.
const MIN_SUPPORT: usize = 20;
/// A law that is a suspect even when more than this share of its cases fail is one that names promise.
const FIRM_SHARE: f64 = 0.3;
const MAX_SHRUNK: usize = 30;
const MAX_SIZE_OF_INPUT: usize = 14;

#[derive(Debug)]
pub(super) struct Checks<'a> {
    graph: &'a Graph<'a>,
    laws: Vec<(Law, Tally)>,
}

#[derive(Debug, Default)]
struct Tally {
    tries: usize,
    inputs: HashSet<Vec<Expr>>,
    /// How often the two sides have agreed on each result.
    agreements: HashMap<Option<Value>, usize>,
    failures: usize,
    /// Of the cases with everyday inputs: how many have held, and how many have failed.
    everyday: (usize, usize),
    simplest_failure: Option<(usize, Vec<Expr>)>,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    /// With the result, if that is plain.
    Holds(Option<Value>),
    Fails,
    /// A side has panicked, or has rejected its input.
    Undefined,
}

impl Tally {
    /// The cases that speak for the law. Two sides that nearly always give one result prove little.
    fn support(&self, law: &Law) -> usize {
        let all: usize = self.agreements.values().sum();
        let usual = self
            .agreements
            .iter()
            .filter(|it| it.0.is_some() && !law.is_constant)
            .map(|it| *it.1)
            .max();
        all - usual.unwrap_or(0)
    }

    fn failure_rate(&self, law: &Law) -> f64 {
        self.failures as f64 / (self.failures + self.support(law)).max(1) as f64
    }

    fn is_open(&self, law: &Law) -> bool {
        let is_refuted = self.failures >= 5
            && self.failure_rate(law) > 1.5 * law.expectation.most_failures() + 0.05
            || self.failures > 0 && law.expectation == Expectation::None;
        let is_barren =
            self.tries >= 10 * CASES_OF_FIRST_TRY && self.failures + self.support(law) == 0;
        let is_settled = self.failures >= 10 * MIN_SUPPORT
            || law.expectation == Expectation::None && self.support(law) > 10 * MIN_SUPPORT;
        !is_refuted && !is_barren && !is_settled && self.tries < MAX_CASES_OF_A_LAW
    }
}

impl<'a> Checks<'a> {
    /// Keeps the laws all of whose functions compile.
    pub(super) fn new(graph: &'a Graph<'a>, mut laws: Vec<Law>) -> Checks<'a> {
        let is_unusable =
            |expr: &Expr| expr.any(&|it| !graph.table.functions[it.function].is_usable);
        laws.retain(|law| {
            !law.cases.iter().chain(&law.guards).any(is_unusable)
                && law.inputs.iter().all(|&it| graph.simplest(it).is_some())
        });
        Checks {
            graph,
            laws: laws.into_iter().map(|it| (it, Tally::default())).collect(),
        }
    }

    /// Tries each open law on more inputs. Returns whether any was open.
    pub(super) fn try_more(
        &mut self,
        explorer: &mut Explorer<'_>,
        runner: &mut Runner<'_>,
        panics: &mut Panics<'_>,
    ) -> Result<bool> {
        let table = self.graph.table;
        let open = Vec::from_iter(
            (0..self.laws.len()).filter(|&it| self.laws[it].1.is_open(&self.laws[it].0)),
        );
        let share = (CASES_PER_ROUND / open.len().max(1)).max(CASES_OF_FIRST_TRY);
        let mut trials = Vec::new();
        for &index in &open {
            let (law, tally) = &mut self.laws[index];
            tally.tries += share;
            let drawn = (0..share).filter_map(|_| draw_inputs(explorer, law));
            trials.extend(
                drawn
                    .filter(|it| tally.inputs.insert(it.clone()))
                    .map(|it| (index, it)),
            );
        }
        let outcomes = self.outcomes(&trials, runner, |case, record| {
            explorer.count(case, record);
            panics.note(case, &record.ending);
        })?;
        for ((index, inputs), outcome) in trials.into_iter().zip(outcomes) {
            let tally = &mut self.laws[index].1;
            if inputs.iter().all(|it| it.is_everyday(table)) {
                tally.everyday.0 += usize::from(matches!(outcome, Outcome::Holds(_)));
                tally.everyday.1 += usize::from(outcome == Outcome::Fails);
            }
            match outcome {
                Outcome::Holds(result) => *tally.agreements.entry(result).or_default() += 1,
                Outcome::Undefined => {}
                Outcome::Fails => {
                    tally.failures += 1;
                    let failure = (inputs.iter().map(|it| it.cost(table)).sum(), inputs);
                    tally.simplest_failure = tally
                        .simplest_failure
                        .take()
                        .into_iter()
                        .chain([failure])
                        .min();
                }
            }
        }
        Ok(!open.is_empty())
    }

    /// Tries each law, by its position, on its inputs. `watch` sees each case with its record.
    fn outcomes(
        &self,
        trials: &[(usize, Vec<Expr>)],
        runner: &mut Runner<'_>,
        mut watch: impl FnMut(&Expr, &mantic_calls::Record),
    ) -> Result<Vec<Outcome>> {
        let table = self.graph.table;
        let filled = |patterns: &[Expr], inputs: &[Expr]| {
            Vec::from_iter(patterns.iter().map(|it| Law::fill(table, it, inputs)))
        };
        let cases = Vec::from_iter(
            trials
                .iter()
                .flat_map(|(law, inputs)| filled(&self.laws[*law].0.cases, inputs)),
        );
        let records = runner.run(&cases)?;
        cases
            .iter()
            .zip(&records)
            .for_each(|(case, record)| watch(case, record));
        let judge = |((law, _), pair): (&(usize, Vec<Expr>), &[mantic_calls::Record])| {
            let compares_objects = self.laws[*law].0.compares_objects;
            match (&pair[0].ending, &pair[1].ending) {
                (_, Ending::Value(Value::Int(0))) if compares_objects => Outcome::Undefined,
                (Ending::Rejected(function), Ending::Value(_))
                    if table.functions[*function].kind == Kind::Demand
                        && !runner.barred().contains_key(function) =>
                {
                    Outcome::Fails
                }
                (Ending::Value(left), Ending::Value(right)) if are_close(left, right) => {
                    Outcome::Holds((!compares_objects).then(|| left.clone()))
                }
                (Ending::Value(_), Ending::Value(_)) => Outcome::Fails,
                _ => Outcome::Undefined,
            }
        };
        let mut outcomes = Vec::from_iter(trials.iter().zip(records.chunks(2)).map(judge));

        let failed = Vec::from_iter((0..trials.len()).filter(|&it| outcomes[it] == Outcome::Fails));
        let guards = failed.iter().flat_map(|&it| {
            filled(&self.laws[trials[it].0].0.guards, &trials[it].1)
                .into_iter()
                .map(move |guard| (it, guard))
        });
        let (owners, guards): (Vec<usize>, Vec<Expr>) = guards.unzip();
        for (trial, record) in owners.into_iter().zip(runner.run(&guards)?) {
            if record.ending != Ending::Value(Value::Int(1)) {
                outcomes[trial] = Outcome::Undefined;
            }
        }
        Ok(outcomes)
    }

    /// The texts of the laws that have never failed.
    pub(super) fn holding(&self) -> impl Iterator<Item = String> {
        let mut listed = BTreeSet::new();
        let holding = self.laws.iter().filter(|(law, tally)| {
            tally.failures == 0 && tally.support(law) >= MIN_SUPPORT && law.is_listed
        });
        holding
            .map(|it| it.0.text.clone())
            .filter(move |it| listed.insert(it.clone()))
    }

    /// One suspect for each function whose law fails where it is expected to hold.
    pub(super) fn suspects(&self, runner: &mut Runner<'_>) -> Result<Vec<Candidate>> {
        let table = self.graph.table;
        let mut holding_siblings: BTreeMap<&str, usize> = BTreeMap::new();
        for (law, tally) in &self.laws {
            if let Expectation::OfSiblings(family) = &law.expectation {
                *holding_siblings.entry(family).or_default() +=
                    usize::from(tally.failures == 0 && tally.support(law) >= MIN_SUPPORT);
            }
        }
        let is_suspect = |law: &Law, tally: &Tally| match &law.expectation {
            Expectation::Always => true,
            Expectation::OfSiblings(family) => holding_siblings[family.as_str()] >= 3,
            // Most values of a wide type are extreme, so their share says little.
            Expectation::Mostly(share)
                if *share > FIRM_SHARE && matches!(tally.everyday, (MIN_SUPPORT.., 0)) =>
            {
                true
            }
            other => {
                tally.support(law) >= MIN_SUPPORT
                    && tally.failure_rate(law) <= other.most_failures()
            }
        };
        let broken = self
            .laws
            .iter()
            .enumerate()
            .filter(|(_, (law, tally))| is_suspect(law, tally));
        let mut broken = Vec::from_iter(
            broken.filter_map(|(index, it)| Some((it.1.simplest_failure.clone()?, index))),
        );
        broken.sort();
        broken.truncate(MAX_SHRUNK);
        let (mut finds, laws): (Vec<Vec<Expr>>, Vec<usize>) = broken
            .into_iter()
            .map(|((_, inputs), law)| (inputs, law))
            .unzip();
        search::shrink(self.graph, &mut finds, Root::SameType, |candidates| {
            let trials = Vec::from_iter(
                candidates
                    .iter()
                    .map(|(find, inputs)| (laws[*find], inputs.clone())),
            );
            let outcomes = self.outcomes(&trials, runner, |_, _| {})?;
            let holds = |((law, inputs), outcome): (&(usize, Vec<Expr>), Outcome)| {
                outcome == Outcome::Fails && self.laws[*law].0.takes(table, inputs)
            };
            Ok(trials.iter().zip(outcomes).map(holds).collect())
        })?;

        let mut shrunk = Vec::from_iter(laws.into_iter().map(|it| &self.laws[it]).zip(finds));
        shrunk.sort_by_key(|((law, _), inputs)| {
            (
                law.expectation.tier(),
                table.items[law.item].method.len(),
                inputs.iter().map(|it| it.cost(table)).sum::<usize>(),
            )
        });
        let (mut blamed, mut suspects) = (BTreeSet::new(), Vec::new());
        for ((law, tally), inputs) in shrunk {
            let name = |expr: &Expr| table.item_of(expr.function).map(|it| &it.method);
            let [left, right] = law.sides.each_ref().map(|it| Law::fill(table, it, &inputs));
            // A function that has broken one law explains every later failure that it or a namesake
            // takes part in.
            let is_blamed = |method: &String| {
                blamed.iter().any(|it: &String| {
                    it.split('_')
                        .all(|word| method.split('_').any(|it| it == word))
                })
            };
            if [&left, &right]
                .iter()
                .any(|side| side.any(&|it| name(it).is_some_and(is_blamed)))
            {
                continue;
            }
            blamed.insert(table.items[law.item].method.clone());
            let share = (100.0 * tally.failure_rate(law)).ceil();
            suspects.push(Candidate {
                cause: law.text.clone(),
                text: format!(
                    "`{}` fails in {share}% of cases{}",
                    law.text,
                    law.expectation.remark()
                ),
                tier: law.expectation.tier(),
                body: test_body(table, |it| it.assert_equal(&left, &right)),
            });
        }
        Ok(suspects)
    }
}

fn draw_inputs(explorer: &mut Explorer<'_>, law: &Law) -> Option<Vec<Expr>> {
    let table = explorer.graph.table;
    let mut inputs: Vec<Expr> = Vec::new();
    for &ty in &law.inputs {
        let alike = inputs
            .iter()
            .rfind(|it| it.ty(table) == ty)
            .filter(|_| explorer.literals.random.bool());
        let mut draw = || match alike {
            Some(alike) => Some(explorer.relative_of(alike)),
            None => explorer.value(ty),
        };
        let is_fit = |input: &Expr| {
            input.size() <= MAX_SIZE_OF_INPUT && law.takes(table, std::slice::from_ref(input))
        };
        let input = (0..4).find_map(|_| draw().filter(is_fit))?;
        inputs.push(input);
    }
    Some(inputs)
}
