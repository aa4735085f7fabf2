//! The harness's results, as files in a folder. Only the command of the same version reads them.

mod anomalies;
mod causes;
mod code;
pub(crate) mod fatal_errors;
mod laws;
mod mirror;
mod replay;
mod script;
pub(crate) mod suspects;
mod wording;
mod wrapper;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use super::budget;
use super::mine::candidates::OperationLaws;
use super::mine::evaluate::Evaluator;
use super::mine::type_facts::TypeFacts;
use super::objects::ObjectGenerator;
pub use code::SORTED_HELPER;
use suspects::Suspect;
use wrapper::EffectFinder;

#[derive(Clone)]
pub(crate) struct Output {
    folder: PathBuf,
    /// Made once, since the cost of the search must not depend on the length of a path.
    progress: PathBuf,
}

impl Output {
    pub(crate) fn new(folder: &str) -> Output {
        let folder = PathBuf::from(folder);
        let progress = folder.join("progress");
        Output { folder, progress }
    }

    pub(crate) fn progress(&self, cases: usize) {
        let _ = fs::write(&self.progress, cases.to_string());
    }

    fn json(&self, name: &str, fields: &[(&str, String)]) {
        fs::write(self.folder.join(name), object(fields))
            .expect("the harness can write its results");
    }
}

pub(crate) fn write(
    evaluator: &Evaluator<'_>,
    targets: &[OperationLaws],
    suspects: &[Suspect],
    objects: &mut ObjectGenerator<'_>,
    facts: &TypeFacts,
    object_count: usize,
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
    let mut effects = EffectFinder {
        executor,
        objects,
        observers: &facts.observers,
    };
    let wrapper = wrapper::write(executor, terms, targets, &kept, &mut effects);
    let fields = [
        ("objects", object_count.to_string()),
        ("cases", cases.to_string()),
        ("is_cut_short", budget::is_cut_short().to_string()),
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
        ("location", suspect.location.map_or("null".into(), string)),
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
