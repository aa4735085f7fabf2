//! Withdraws the catches that may rest on a constant.
//!
//! A probe changes a `const fn` or a macro only at run time, while a real edit also changes the
//! constants that are computed with it. A test that compares the two fails only under the probe.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::mutant_runs::MutantRuns;
use crate::files;
use crate::model::{Exclusion, TestBaseline, TestCase};
use crate::syntax::{
    Definition, DefinitionKind, SourceText, definitions, on_large_stack, tokenize, words,
};
use crate::verdict::MutantFacts;

/// The workspace's source, tests included.
#[derive(Default)]
struct Sources {
    /// Each with the hash bucket of its entry probe, if it has one.
    definitions: Vec<(Definition, Option<u16>)>,
    texts: HashMap<String, String>,
}

/// What depends on one function's value at compile time. Names alone can match by chance.
struct Readers<'a> {
    /// The function, and the code that a constant can call it through.
    computing: HashSet<&'a str>,
    /// The constants, and the code without an entry probe that reads them.
    names: HashSet<&'a str>,
    buckets: BTreeSet<u16>,
}

pub(super) fn withdraw_catches(runs: &MutantRuns<'_>, facts: &mut [MutantFacts]) -> Result<()> {
    let mut caught: Vec<_> = runs.build.catalog.mutants.iter().zip(facts).collect();
    caught.retain(|(_, facts)| {
        facts.in_const_fn && facts.own_build.is_none() && facts.result.is_caught()
    });
    if caught.is_empty() {
        return Ok(());
    }
    let sources = on_large_stack(|| Sources::read(runs))?;
    let mut known: HashMap<&str, Readers<'_>> = HashMap::new();
    for ((_, mutant), facts) in caught {
        let path = mutant.function.as_deref().unwrap_or_default();
        let name = words(path).last().unwrap_or_default();
        let readers = known
            .entry(name)
            .or_insert_with(|| sources.readers_of(name));
        let tests = &runs.runner.baseline.tests;
        let mut catchers = facts.result.catches.iter().map(|it| &tests[it.run.test]);
        if catchers.all(|test| sources.may_read(test, readers)) {
            facts.result.catches.clear();
            facts.exclusion = Some(Exclusion::NoProbe);
            facts.has_withdrawn_catch = true;
        }
    }
    Ok(())
}

impl Sources {
    fn read(runs: &MutantRuns<'_>) -> Sources {
        let (scratch, mut sources) = (&runs.session.scratch, Sources::default());
        for file in scratch
            .files
            .iter()
            .filter(|it| it.extension() == Some("rs"))
        {
            let path = scratch.tree.join(file);
            // What cannot be read is not compiled either.
            let text = files::read(&path).unwrap_or_default();
            let source = SourceText::new(&text);
            for definition in definitions(tokenize(&source).unwrap_or_default(), &source) {
                let bucket = runs.build.function_bucket(&path, definition.inside);
                sources.definitions.push((definition, bucket));
            }
            sources.texts.insert(file.to_string(), text);
        }
        sources
    }

    fn readers_of<'a>(&'a self, function: &'a str) -> Readers<'a> {
        let mut readers = Readers {
            computing: [function].into(),
            names: HashSet::new(),
            buckets: BTreeSet::new(),
        };
        loop {
            let mut has_grown = false;
            for (definition, bucket) in &self.definitions {
                let Definition {
                    name, kind, uses, ..
                } = definition;
                let uses_any = |names: &HashSet<&str>| names.iter().any(|&it| uses.contains(it));
                let computes = *kind != DefinitionKind::Function && uses_any(&readers.computing);
                if computes && *kind == DefinitionKind::ConstCode {
                    has_grown |= readers.computing.insert(name);
                }
                if computes && *kind != DefinitionKind::ConstCode || uses_any(&readers.names) {
                    match bucket {
                        Some(bucket) => drop(readers.buckets.insert(*bucket)),
                        // Nothing can name these.
                        None if name == "_" || name.is_empty() => {}
                        None => has_grown |= readers.names.insert(name),
                    }
                }
            }
            if !has_grown {
                return readers;
            }
        }
    }

    fn may_read(&self, test: &TestBaseline, readers: &Readers<'_>) -> bool {
        let reads_by_itself = match &test.id.case {
            TestCase::Function(path) => {
                let name = words(path).last().unwrap_or_default();
                let is_known = || self.definitions.iter().any(|(it, _)| it.name == name);
                readers.names.contains(name) || !readers.names.is_empty() && !is_known()
            }
            TestCase::Doctest { file, line, .. } => {
                self.texts
                    .get(file)
                    .map_or(!readers.names.is_empty(), |text| {
                        let lines = text
                            .lines()
                            .skip(*line)
                            .take_while(|it| !it.contains("```"));
                        let used: HashSet<&str> = lines.flat_map(words).collect();
                        let has_constant = used.contains("const") || used.contains("static");
                        !used.is_disjoint(&readers.names)
                            || has_constant && !used.is_disjoint(&readers.computing)
                    })
            }
            TestCase::WholeProgram | TestCase::Together => !readers.names.is_empty(),
        };
        reads_by_itself || !test.deps.functions.is_disjoint(&readers.buckets)
    }
}
