//! The harness's results, as files in a folder. Only the command of the same version reads them.

mod anomalies;
mod causes;
mod clauses;
mod code;
pub(crate) mod fatal_errors;
mod laws;
mod replay;
mod script;
pub(crate) mod suspects;
mod wrapper;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use super::mine::candidates::OperationLaws;
use super::mine::evaluate::Evaluator;
pub use code::SORTED_HELPER;
use suspects::Suspect;

#[derive(Clone)]
pub(crate) struct Output(PathBuf);

impl Output {
    pub(crate) fn new(folder: &str) -> Output {
        Output(folder.into())
    }

    pub(crate) fn progress(&self, cases: usize) {
        let _ = fs::write(self.0.join("progress"), cases.to_string());
    }

    fn json(&self, name: &str, fields: &[(&str, String)]) {
        fs::write(self.0.join(name), object(fields)).expect("the harness can write its results");
    }
}

pub(crate) fn write(
    evaluator: &Evaluator<'_>,
    targets: &[OperationLaws],
    suspects: &[Suspect],
    objects: usize,
    output: &Output,
) {
    let (executor, terms) = (evaluator.executor, evaluator.terms);
    let kept = laws::choose(terms, targets);

    // The view and the method behind it are two operations, whose laws read the same.
    let mut listed = BTreeSet::new();
    let texts = kept.iter().map(|law| law.text(terms));
    let texts = texts.filter(|text| listed.insert(text.clone()));
    let law = |text: String| object(&[("text", string(&text))]);
    let uncalled = targets.iter().filter(|it| it.cases == 0);
    let cases: usize = targets.iter().map(|it| it.cases).sum();
    let wrapper = wrapper::write(executor, terms, targets, &kept);
    let fields = [
        ("objects", objects.to_string()),
        ("cases", cases.to_string()),
        ("uncalled", array(uncalled.map(|it| string(it.spec.name)))),
        ("laws", array(texts.map(law))),
        ("suspects", array(suspects.iter().map(suspect))),
        ("wrapper", string(&wrapper)),
    ];
    output.json("findings.json", &fields);
}

fn suspect(suspect: &Suspect) -> String {
    object(&[
        ("cause", string(&suspect.cause)),
        ("text", string(&suspect.text)),
        ("tier", suspect.tier.to_string()),
        ("body", string(&suspect.body)),
    ])
}

fn object(fields: &[(&str, String)]) -> String {
    let fields = fields
        .iter()
        .map(|(name, value)| format!("\"{name}\":{value}"));
    format!("{{{}}}", Vec::from_iter(fields).join(","))
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(",\n"))
}

fn string(text: &str) -> String {
    let mut json = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\0'..' ' => drop(write!(json, "\\u{:04x}", letter as u32)),
            _ => json.push(letter),
        }
    }
    json + "\""
}
