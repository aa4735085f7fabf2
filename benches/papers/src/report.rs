//! The part of `report.json` that the experiments read.

use std::collections::BTreeSet;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub struct Report {
    pub mutants: Vec<Mutant>,
    pub tests: Tests,
}

#[derive(Debug, Deserialize)]
pub struct Tests {
    pub count: usize,
}

#[derive(Debug, Deserialize)]
pub struct Mutant {
    pub id: String,
    pub former_id: Option<String>,
    pub name: String,
    pub verdict: String,
    pub caught_by: Vec<Catch>,
    #[serde(default)]
    pub reached_by: Vec<String>,
    #[serde(default)]
    pub infected_by: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Catch {
    pub test: String,
    pub oracle: String,
}

impl Report {
    pub fn count(&self, is_wanted: impl Fn(&Mutant) -> bool) -> usize {
        self.mutants
            .iter()
            .filter(|mutant| is_wanted(mutant))
            .count()
    }

    /// The names of the mutants that some test catches.
    pub fn caught(&self) -> BTreeSet<&str> {
        let caught = self.mutants.iter().filter(|mutant| mutant.is_caught());
        caught.map(|mutant| mutant.name.as_str()).collect()
    }

    /// The kinds of oracle that have caught something.
    pub fn oracles(&self) -> BTreeSet<&str> {
        let catches = self.mutants.iter().flat_map(|mutant| &mutant.caught_by);
        catches.map(|catch| catch.oracle.as_str()).collect()
    }
}

impl Mutant {
    pub fn is_caught(&self) -> bool {
        !self.caught_by.is_empty()
    }

    /// Whether the mutant is caught, and by each of `tests`.
    pub fn is_caught_by_all(&self, tests: &[String]) -> bool {
        let catches = |test: &String| self.caught_by.iter().any(|catch| catch.test == *test);
        self.is_caught() && tests.iter().all(catches)
    }
}
