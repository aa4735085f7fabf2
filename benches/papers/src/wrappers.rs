//! Shukla, Carrington and Strooper: what a wrapper catches in so many calls, if it checks by the
//! type's own API, by a specification, or by a model.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use bench_harness::Subject;

use crate::faults::{self, MASKED};
use crate::lab::{Lab, Oracles};
use crate::lines;

/// The modules in an example's `oracles`.
pub const ORACLES: [&str; 3] = ["api", "specification", "model"];

const SKIP_OWN_TESTS: &str = "--skip=oracles::the_";

/// The runs to make with each oracle: every length with every seed.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    /// From the shortest to the longest.
    pub calls: &'static [u32],
    pub seeds: u32,
}

#[derive(Debug)]
pub struct Outcome {
    pub subject_lines: usize,
    /// In the order of [`ORACLES`].
    pub oracle_lines: Vec<usize>,
    pub checked: Catches,
    /// The runs of the first oracle, with its checks off.
    pub unchecked: Catches,
}

#[derive(Debug, Default)]
pub struct Catches {
    /// For each mutant's name, the runs that catch it, each with the fewest calls that do.
    mutants: BTreeMap<String, BTreeMap<Run, u32>>,
    /// The audit's words for the oracles that have caught something.
    pub kinds: BTreeSet<String>,
}

/// An oracle and a seed.
type Run = (&'static str, u32);

pub fn measure(lab: &Lab, example: &str, sweep: Sweep) -> Result<Outcome> {
    let subject = lab.example(example)?;
    let count = |file: &str| Ok(lines::count(&subject.read(file)?));
    let oracle_lines = ORACLES.map(|oracle| count(&format!("src/oracles/{oracle}.rs")));
    subject.append("src/oracles/mod.rs", "mod sweep;")?;
    Ok(Outcome {
        subject_lines: count("src/lib.rs")?,
        oracle_lines: oracle_lines.into_iter().collect::<Result<_>>()?,
        checked: climb(lab, &subject, sweep, &ORACLES, Oracles::All)?,
        unchecked: climb(lab, &subject, sweep, &ORACLES[..1], Oracles::None)?,
    })
}

/// A fault that the symbol table's API hides from itself, and which of [`ORACLES`] catch it.
pub fn mask(lab: &Lab, calls: u32) -> Result<(&'static str, [bool; 3])> {
    let subject = lab.example("symbol-table")?;
    faults::plant(&subject, &[MASKED])?;
    subject.append("src/oracles/mod.rs", "mod sweep;")?;
    let runs = ORACLES.map(|oracle| (oracle, 0));
    subject.write("src/oracles/sweep.rs", &tests(&runs, calls))?;
    let flags = [&faults::FLAGS[..], &[SKIP_OWN_TESTS]].concat();
    let report = lab.audit(&subject, Oracles::All, &flags)?;
    let catches = &faults::mutant_of(0, &report)?.caught_by;
    let is_caught = |run: Run| {
        catches
            .iter()
            .any(|catch| catch.test.ends_with(&test_name(&run)))
    };
    Ok((MASKED.description, runs.map(is_caught)))
}

/// Audits with ever longer runs. A run starts with the calls of each shorter one, so a mutant
/// that every run has caught need not be tried again.
fn climb(
    lab: &Lab,
    subject: &Subject,
    sweep: Sweep,
    oracles: &[&'static str],
    switch: Oracles,
) -> Result<Catches> {
    let seeds = |oracle: &&'static str| std::iter::repeat(*oracle).zip(0..sweep.seeds);
    let runs: Vec<Run> = oracles.iter().flat_map(seeds).collect();
    let mut catches = Catches::default();
    for &calls in sweep.calls {
        subject.write("src/oracles/sweep.rs", &tests(&runs, calls))?;
        let open = catches
            .mutants
            .iter()
            .filter(|(_, caught)| caught.len() < runs.len());
        let filters: Vec<String> = open
            .map(|(name, _)| format!("--re=^{}$", regex::escape(name)))
            .collect();
        if filters.is_empty() && !catches.mutants.is_empty() {
            break;
        }
        let mut flags = vec!["--matrix", SKIP_OWN_TESTS];
        flags.extend(filters.iter().map(String::as_str));

        for mutant in lab.audit(subject, switch, &flags)?.mutants {
            let caught = catches.mutants.entry(mutant.name).or_default();
            for catch in mutant.caught_by {
                for run in runs
                    .iter()
                    .filter(|run| catch.test.ends_with(&test_name(run)))
                {
                    caught.entry(*run).or_insert(calls);
                }
                catches.kinds.insert(catch.oracle);
            }
        }
    }
    Ok(catches)
}

fn tests(runs: &[Run], calls: u32) -> String {
    let mut text = include_str!("../subjects/sweep.rs").to_owned();
    for run @ (oracle, seed) in runs {
        let (name, driver) = (
            test_name(run),
            format!("mantic::drive::<super::{oracle}::Checked>()"),
        );
        text += &format!("#[test] fn {name}() {{ run({driver}.calls({calls}).seed({seed})) }}\n");
    }
    text
}

fn test_name((oracle, seed): &Run) -> String {
    format!("{oracle}_with_seed_{seed}")
}

impl Catches {
    /// The names of all the mutants, caught or not.
    pub fn mutants(&self) -> impl ExactSizeIterator<Item = &str> {
        self.mutants.keys().map(String::as_str)
    }

    /// How many mutants a run catches within so many calls.
    pub fn count(&self, oracle: &'static str, seed: u32, calls: u32) -> usize {
        let needed = self
            .mutants
            .values()
            .filter_map(|caught| caught.get(&(oracle, seed)));
        needed.filter(|needed| **needed <= calls).count()
    }

    /// Whether some run of `oracle` catches the mutant of this name.
    pub fn is_ever_caught(&self, mutant: &str, oracle: &str) -> bool {
        self.mutants[mutant].keys().any(|run| run.0 == oracle)
    }
}
