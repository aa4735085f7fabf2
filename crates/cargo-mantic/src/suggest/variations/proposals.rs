//! Proposes other literals for the checks, and simpler ones. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mantic_calls::Value;
use parking_lot::Mutex;

use super::command_line::{Options, flag_and_value, is_flag, without_an_option};
use super::holes::{Hole, text_of};
use super::{Source, Variation, nearest};
use crate::model::TestIdx;
use crate::search::{Hints, Literals, Plain, Seeds, simpler_values};
use crate::suggest::Context;

/// A literal that is harder to read than this is not tried, unless the test's own is nearly so.
const MAX_COST: usize = 400;
const MAX_ADDED_COST: usize = 200;

pub(super) struct Proposer<'a> {
    pub sources: &'a [Source],
    pub literals: Literals,
    options: Options,
    /// By survivor: the literals that stand near it, and the tests that come closest to it.
    surroundings: BTreeMap<usize, (Seeds, BTreeSet<TestIdx>)>,
    /// As (source, hole): the literals that are expected results, which there is no use in varying.
    pub results: Mutex<BTreeSet<(usize, usize)>>,
}

impl<'a> Proposer<'a> {
    /// `texts` are the project's files, as (path, text), and `options` are those that programs list.
    pub(super) fn new(
        context: &Context<'_>,
        sources: &'a [Source],
        texts: &[(String, String)],
        survivors: &BTreeSet<usize>,
        options: &[Value],
    ) -> Result<Proposer<'a>> {
        let seeds = Seeds::of_files(texts)?;
        let mutants = Vec::from_iter(survivors.iter().map(|&it| context.survivors[it].mutant));
        let places = Vec::from_iter(mutants.iter().map(|it| (it.file.as_str(), it.start.line)));
        let tests = mutants.iter().map(|it| nearest::tests_before(context, it));
        let surroundings = Seeds::near(texts, &places)?.into_iter().zip(tests);
        let lines = sources
            .iter()
            .flat_map(|it| &it.seeds)
            .flatten()
            .chain(options)
            .map(Value::items);
        Ok(Proposer {
            sources,
            literals: Literals::new(&seeds, 0),
            options: Options::new(lines, seeds.texts()),
            surroundings: survivors.iter().copied().zip(surroundings).collect(),
            results: Mutex::default(),
        })
    }

    /// The checks as the tests have them.
    pub(super) fn seeds(&self) -> Vec<Variation> {
        let sources = self.sources.iter().enumerate();
        Vec::from_iter(sources.flat_map(|(source, it)| {
            let seeds = it.seeds.iter().cloned().enumerate();
            seeds.map(move |(seed, values)| Variation {
                source,
                seed,
                values,
            })
        }))
    }

    /// Whether `variation` comes from one of the tests that come closest to the survivor.
    pub(super) fn is_near(&self, variation: &Variation, survivor: usize) -> bool {
        let origin = self.sources[variation.source].origins.get(variation.seed);
        let closest = &self.surroundings[&survivor].1;
        origin.map_or(closest.is_empty(), |it| closest.contains(it))
    }

    /// The holes that are not expected results.
    fn inputs(&self, variation: &Variation) -> Vec<usize> {
        let results = self.results.lock();
        Vec::from_iter(
            (0..variation.values.len()).filter(|&at| !results.contains(&(variation.source, at))),
        )
    }

    pub(super) fn vary(&mut self, parent: &Variation, survivor: usize) -> Option<Variation> {
        let (mut variation, source) = (parent.clone(), &self.sources[parent.source]);
        let (mut inputs, holes) = (self.inputs(parent), &source.template.holes);
        // A command line stands for several inputs.
        let lists = Vec::from_iter(
            inputs
                .iter()
                .copied()
                .filter(|&at| holes[at].is_list_of_texts()),
        );
        inputs.extend(lists.repeat(2));
        let others = Vec::from_iter(&parent.values);
        loop {
            let at = *self.literals.random.choice(&inputs)?;
            let (plain, value) = (&holes[at].plain, &variation.values[at]);
            let varied = match value {
                Value::List(items) if holes[at].is_list_of_texts() => {
                    Value::List(self.vary_texts(items, survivor, &others)?)
                }
                // The test's other options are there for a reason, so only a value changes.
                Value::Text(_) if is_flag(value) && holes.iter().any(Hole::is_list_of_texts) => {
                    let (flag, Some(own)) = flag_and_value(value) else {
                        return None;
                    };
                    let known = self.options.value_for(flag, &mut self.literals.random);
                    let varied = match known.filter(|_| self.literals.chance(60)) {
                        Some(known) => known,
                        None => self.vary_literal(
                            plain,
                            &Value::Text(own.to_owned()),
                            survivor,
                            &others,
                        )?,
                    };
                    Value::Text(format!("{flag}={}", text_of(&varied)))
                }
                _ => self.vary_literal(plain, value, survivor, &others)?,
            };
            // A sign is not part of its literal.
            let is_negative = matches!(varied, Value::Float(_))
                && plain.code(&varied, false).starts_with(['-', 'f']);
            let max_cost =
                MAX_COST.max(plain.cost(&source.seeds[parent.seed][at]) + MAX_ADDED_COST);
            variation.values[at] =
                Some(varied).filter(|it| plain.cost(it) <= max_cost && !is_negative)?;
            if !self.literals.chance(35) {
                return Some(variation);
            }
        }
    }

    fn vary_texts(
        &mut self,
        items: &[Value],
        survivor: usize,
        others: &[&Value],
    ) -> Option<Vec<Value>> {
        if self.literals.chance(55)
            && let Some(line) = self.options.vary(items, &mut self.literals.random)
        {
            return Some(line);
        }
        let values = Vec::from_iter(
            (0..items.len())
                .filter(|&at| !is_flag(&items[at]) && !self.names_a_package(&items[at])),
        );
        let (at, mut items) = (self.literals.random.choice(values)?, items.to_vec());
        let varied = self.vary_literal(&Plain::Str, &items[at], survivor, others)?;
        match self.literals.random.u32(..10) {
            0 => items.insert(at + 1, varied),
            1 if items.len() > 1 => drop(items.remove(at)),
            _ => items[at] = varied,
        }
        Some(items)
    }

    /// A command line may begin with the name of its program.
    fn names_a_package(&self, argument: &Value) -> bool {
        self.sources
            .iter()
            .any(|it| it.test.package == text_of(argument))
    }

    fn vary_literal(
        &mut self,
        plain: &Plain,
        value: &Value,
        survivor: usize,
        others: &[&Value],
    ) -> Option<Value> {
        let of_code = self.literals.one_of(&self.surroundings[&survivor].0, plain);
        Some(match value {
            _ if let Some(literal) = of_code.filter(|_| self.literals.chance(20)) => literal,
            Value::Text(text) if self.literals.chance(35) => {
                Value::Text(self.literals.alike(text)?)
            }
            _ => self.literals.vary(
                plain,
                value,
                Hints {
                    others,
                    operands: &[],
                },
            ),
        })
    }

    /// The variations that are one change from this one and easier to read, the boldest first.
    pub(super) fn simpler(&self, variation: &Variation) -> Vec<Variation> {
        let source = &self.sources[variation.source];
        let mut candidates = Vec::new();
        for at in self.varied(variation) {
            let own = source.seeds[variation.seed][at].clone();
            let values = [own]
                .into_iter()
                .chain(simpler(&source.template.holes[at], &variation.values[at]));
            candidates.extend(values.enumerate().map(|(rank, value)| {
                let mut candidate = variation.clone();
                candidate.values[at] = value;
                (rank, candidate)
            }));
        }
        let names = |it: &Variation| {
            it.values
                .iter()
                .flat_map(Value::items)
                .filter(|it| self.names_a_package(it))
                .count()
        };
        candidates.retain(|(_, it)| {
            self.cost(it) < self.cost(variation) && names(it) == names(variation)
        });
        candidates.sort_by_key(|it| it.0);
        candidates.into_iter().map(|it| it.1).collect()
    }

    /// The inputs that are not the test's own.
    fn varied(&self, variation: &Variation) -> impl Iterator<Item = usize> {
        let source = &self.sources[variation.source];
        let seed = &source.seeds[variation.seed];
        self.inputs(variation)
            .into_iter()
            .filter(move |&at| source.origins.is_empty() || variation.values[at] != seed[at])
    }

    /// A literal that the test has already costs nothing, and a result is not chosen.
    pub(super) fn cost(&self, variation: &Variation) -> usize {
        let holes = &self.sources[variation.source].template.holes;
        self.varied(variation)
            .map(|at| 20 + holes[at].plain.cost(&variation.values[at]))
            .sum()
    }
}

/// A command line loses whole options first, and keeps its flags as they are.
fn simpler(hole: &Hole, value: &Value) -> Vec<Value> {
    let is_line = hole.is_list_of_texts() && value.items().iter().any(is_flag);
    let flags =
        |line: &Value| Vec::from_iter(line.items().iter().filter(|it| is_flag(it)).cloned());
    let mut values = simpler_values(&hole.plain, value);
    values.retain(|it| !hole.is_list_of_texts() || !it.items().is_empty());
    values.retain(|it| {
        !is_line || flags(it) == flags(value) && it.items().len() == value.items().len()
    });
    values.sort_by_cached_key(|it| hole.plain.cost(it));
    without_an_option(value.items())
        .into_iter()
        .map(Value::List)
        .chain(values)
        .collect()
}
