//! What a search has found, and the step from a candidate to a suspect whose test is known to fail.

use anyhow::Result;

use super::Task;
use super::format::{Difference, Law, NotDriven, Suspect};
use crate::digest::digest;
use crate::events::{self, Stage};
use crate::harness::{Harness, PlainTest, TestResult, formatted};
use crate::secrets;

/// Stands between tests while they are formatted together.
const SEPARATOR: &str = "\n// ----\n";

#[derive(Debug, Default)]
pub(super) struct Findings {
    pub laws: Vec<Law>,
    pub suspects: Vec<Suspect>,
    pub driven: Vec<String>,
    pub not_driven: Vec<NotDriven>,
    /// The laws of one type as a wrapper, not yet formatted.
    pub wrapper: Option<String>,
    pub differences: Option<Vec<Difference>>,
}

/// A suspect or a difference whose test has yet to be tried.
#[derive(Debug)]
pub(super) struct Candidate {
    /// What its id is a hash of.
    pub cause: String,
    pub text: String,
    pub tier: u8,
    /// The statements of its test.
    pub body: String,
}

/// A candidate with its id and its whole test.
#[derive(Debug)]
pub(super) struct Written {
    pub id: String,
    pub text: String,
    pub tier: u8,
    name: String,
    pub test: String,
}

impl Findings {
    /// Takes in the findings for one of the crate's types, which is called `name`.
    pub(super) fn add(&mut self, name: &str, of_type: Findings) {
        let laws = of_type.laws.into_iter();
        self.laws.extend(laws.map(|it| Law {
            text: format!("{name}: {}", it.text),
        }));
        // Both searches meet a panic, and say its place in the same words.
        let place = |suspect: &Suspect| {
            let mut words = suspect.text.split([' ', '(', ')', ',']);
            words.find(|it| it.contains(".rs:")).map(str::to_owned)
        };
        self.suspects.retain(|known| {
            place(known).is_none() || of_type.suspects.iter().all(|it| place(it) != place(known))
        });
        self.suspects.extend(of_type.suspects);
        self.suspects.sort_by_key(|it| it.tier);
        let is_driven = |it: &mut NotDriven| {
            of_type
                .driven
                .iter()
                .any(|method| it.name == format!("{name}::{method}"))
        };
        self.driven
            .extend(self.not_driven.extract_if(.., is_driven).map(|it| it.name));
    }
}

impl Written {
    pub(super) fn plain_test(&self) -> PlainTest<'_> {
        PlainTest {
            name: &self.name,
            code: &self.test,
        }
    }
}

/// The candidates that the user has not accepted, and whose tests compile and fail in `harness`.
/// `head` is a line that the harness's tests need.
pub(super) fn confirmed(
    task: &Task<'_>,
    harness: &Harness<'_>,
    head: &str,
    prefix: &str,
    candidates: Vec<Candidate>,
) -> Result<Vec<Suspect>> {
    let with_attributes = candidates
        .into_iter()
        .map(|it| (it, "#[allow(unused, deprecated)]\n"));
    let written = written(task, prefix, "suspect", with_attributes.collect())?;
    let _progress =
        (!written.is_empty()).then(|| Stage::begin("Checking", "that each suspect's test fails"));
    let results = harness.run_tests(
        head,
        &Vec::from_iter(written.iter().map(Written::plain_test)),
    )?;
    let mut suspects = Vec::new();
    for (
        Written {
            id,
            text,
            tier,
            test,
            ..
        },
        result,
    ) in written.into_iter().zip(results)
    {
        match result {
            TestResult::Fails => suspects.push(Suspect {
                id,
                text,
                tier,
                test,
            }),
            TestResult::Passes => {
                events::warning(&format!("left out, as its test passes alone: {text}"))
            }
            TestResult::Unusable(reason) => {
                events::warning(&format!("left out, as its test {reason}: {text}"))
            }
        }
    }
    Ok(suspects)
}

/// Gives each candidate its id and its test, and leaves out those that the user has accepted. Each
/// comes with the attributes of its test, whose name starts with `noun`.
pub(super) fn written(
    task: &Task<'_>,
    prefix: &str,
    noun: &str,
    candidates: Vec<(Candidate, &str)>,
) -> Result<Vec<Written>> {
    let mut all: Vec<Written> = Vec::new();
    for (
        Candidate {
            cause,
            text,
            tier,
            body,
        },
        attributes,
    ) in candidates
    {
        let hash = &digest(&[&cause])[..8];
        let (id, name) = (format!("{prefix}-{hash}"), format!("{noun}_{hash}"));
        if !all.iter().any(|it| it.id == id) && !task.accepted.take(&id) {
            let test = secrets::mask(&format!(
                "#[test]\n{attributes}fn {name}() {{\n{body}\n}}\n"
            ));
            all.push(Written {
                id,
                text: secrets::mask(&text),
                tier,
                name,
                test,
            });
        }
    }
    let tests = Vec::from_iter(all.iter().map(|it| it.test.as_str())).join(SEPARATOR);
    for (written, test) in all.iter_mut().zip(formatted(&tests)?.split(SEPARATOR)) {
        written.test = format!("{}\n", test.trim());
    }
    Ok(all)
}
