//! What each operator costs and finds, and a sample of findings for someone to label.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

use crate::tools::{self, is_survivor, items, text};

const SEED: u64 = 1;

/// A file and a line.
type Place = (String, u64);

/// Prints a row for each operator, and then `sample` findings.
pub(crate) fn measure(mantic: &Mantic, subject: &Subject, sample: usize) -> Result<()> {
    tools::mantic(mantic, subject, &[])?;
    let report: Value = read_json(&subject.beside("mantic/report.json"))?;
    let mut by_operator: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
    let mut finders: BTreeMap<Place, BTreeSet<String>> = BTreeMap::new();
    for mutant in items(&report["mutants"]) {
        let operator = text(&mutant["operator"]);
        if is_survivor(mutant) && mutant["verdict"] != "unreached" {
            finders
                .entry(place(mutant))
                .or_default()
                .insert(operator.clone());
        }
        by_operator.entry(operator).or_default().push(mutant);
    }
    println!("  operator     mutants  new  new and unviable  lines that only it finds");
    for (operator, mutants) in &by_operator {
        let new: Vec<&&Value> = mutants
            .iter()
            .filter(|it| it["former_id"].is_null())
            .collect();
        let unviable = new.iter().filter(|it| it["verdict"] == "unviable").count();
        let alone = finders
            .values()
            .filter(|it| it.iter().eq([operator]))
            .count();
        println!(
            "  {operator:<12} {:>7} {:>4} {unviable:>17} {alone:>25}",
            mutants.len(),
            new.len()
        );
    }

    let mut findings = findings(&report);
    fastrand::Rng::with_seed(SEED).shuffle(&mut findings);
    for mutant in findings.iter().take(sample) {
        println!("  {} {}", text(&mutant["verdict"]), text(&mutant["name"]));
    }
    Ok(())
}

/// The first survivor of each finding: of a line and a verdict, or of a function's unreached code.
fn findings(report: &Value) -> Vec<&Value> {
    let mut seen = BTreeSet::new();
    let is_first = |mutant: &&Value| {
        let (verdict, (file, line)) = (text(&mutant["verdict"]), place(mutant));
        let line = (verdict != "unreached").then_some(line);
        seen.insert((verdict, file, text(&mutant["function"]), line))
    };
    items(&report["mutants"])
        .filter(|it| is_survivor(it))
        .filter(is_first)
        .collect()
}

fn place(mutant: &Value) -> Place {
    (
        text(&mutant["file"]),
        mutant["line"].as_u64().unwrap_or_default(),
    )
}
