//! Xiong and others: how far each mutant's change gets in each test, and how few tests would do if
//! they asserted all that they could.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use bench_harness::read_json;
use serde::Deserialize;

use crate::lab::{Lab, Oracles, turn_off_doctests};
use crate::report::Report;

#[derive(Debug)]
pub struct Outcome {
    pub tests: usize,
    pub mutants: usize,
    pub pairs: Pairs,
    /// The mutants that the tests catch once they have every outer assertion.
    pub covered: usize,
    /// How few tests catch those, with every outer assertion.
    pub kept_with_outer: usize,
    /// How few tests catch those mutants, with every inner oracle too.
    pub kept_with_inner: usize,
}

/// Every pair of a test and a mutant is in one of these.
#[derive(Debug, Default)]
pub struct Pairs {
    pub unreached: usize,
    pub uninfected: usize,
    pub caught: usize,
    /// An assertion in the test could catch the change.
    pub outer: usize,
    /// The change shows in a function's result or state, and no further.
    pub function: usize,
    /// The change shows only in a local variable, or in which code runs.
    pub transient: usize,
    /// The change shows nowhere, or could not be followed.
    pub unseen: usize,
}

/// The part of `suggestions.json` that is read.
#[derive(Deserialize)]
struct Advice {
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    id: String,
    test: String,
    travels: Propagation,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Propagation {
    Test,
    Function,
    Local,
    Path,
    Nowhere,
    Unknown,
}

/// For each test, the ids of the mutants that it catches.
type Matrix<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// `flags` may narrow the mutants.
pub fn measure(lab: &Lab, spec: &str, flags: &[&str]) -> Result<Outcome> {
    let subject = lab.download(spec)?;
    // A doctest has no function that could take an inner oracle.
    turn_off_doctests(&subject)?;
    let arguments = [&["suggest", "--matrix"], flags].concat();
    let mut report = lab.audit(&subject, Oracles::All, &arguments)?;
    report.mutants.retain(|mutant| mutant.verdict != "timeout");
    let Advice { mut pairs } = read_json(&subject.beside("mantic/suggestions.json"))?;
    let ids: BTreeSet<&str> = report.mutants.iter().map(|mutant| &*mutant.id).collect();
    pairs.retain(|pair| ids.contains(&*pair.id));

    let with_outer = matrix(&report, &pairs, Propagation::Test);
    let with_inner = matrix(&report, &pairs, Propagation::Path);
    let covered: BTreeSet<&str> = with_outer.values().flatten().copied().collect();
    Ok(Outcome {
        tests: report.tests.count,
        mutants: report.mutants.len(),
        pairs: classify(&report, &pairs)?,
        covered: covered.len(),
        kept_with_outer: fewest_tests(&with_outer, covered.clone()),
        kept_with_inner: fewest_tests(&with_inner, covered),
    })
}

fn classify(report: &Report, missed: &[Pair]) -> Result<Pairs> {
    let mut pairs = Pairs::default();
    for mutant in &report.mutants {
        pairs.unreached += report.tests.count - mutant.reached_by.len();
        pairs.uninfected += mutant.reached_by.len() - mutant.infected_by.len();
        pairs.caught += mutant.caught_by.len();
    }
    for pair in missed {
        match pair.travels {
            Propagation::Test => pairs.outer += 1,
            Propagation::Function => pairs.function += 1,
            Propagation::Local | Propagation::Path => pairs.transient += 1,
            Propagation::Nowhere | Propagation::Unknown => pairs.unseen += 1,
        }
    }
    let all = pairs.unreached + pairs.uninfected + pairs.infected();
    ensure!(
        all == report.mutants.len() * report.tests.count,
        "pairs are missing from {pairs:?}"
    );
    Ok(pairs)
}

/// What the tests would catch, if they saw each change that gets as far as `depth`.
fn matrix<'a>(report: &'a Report, missed: &'a [Pair], depth: Propagation) -> Matrix<'a> {
    let mut matrix = Matrix::new();
    for mutant in &report.mutants {
        for catch in &mutant.caught_by {
            matrix.entry(&catch.test).or_default().insert(&mutant.id);
        }
    }
    for pair in missed.iter().filter(|pair| pair.travels <= depth) {
        matrix.entry(&pair.test).or_default().insert(&pair.id);
    }
    matrix
}

/// The paper's greedy reduction: it takes the test that catches the most of what is left.
fn fewest_tests(matrix: &Matrix<'_>, mut left: BTreeSet<&str>) -> usize {
    let mut kept = 0;
    while !left.is_empty()
        && let Some(best) = matrix
            .values()
            .max_by_key(|caught| caught.intersection(&left).count())
    {
        left.retain(|mutant| !best.contains(mutant));
        kept += 1;
    }
    kept
}

impl Pairs {
    /// The pairs that only an inner oracle could catch.
    pub fn inner(&self) -> usize {
        self.function + self.transient
    }

    pub fn infected(&self) -> usize {
        self.caught + self.outer + self.inner() + self.unseen
    }
}
