//! How much `suggest` mends, what it costs, and whether its claims and those of `reduce` hold.

use std::collections::{BTreeSet, HashMap};
use std::process::Command;

use anyhow::{Result, ensure};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

use crate::tools::{self, items, text};

/// The mended tests must pass `rounds` times running, with and without their inner oracles.
pub(crate) fn measure_suggest(mantic: &Mantic, subject: &Subject, rounds: u32) -> Result<()> {
    let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../../crates/mantic");
    subject.run(
        Command::new("cargo").args(["add", "--dev", "--path", library]),
        &[0],
    )?;
    subject.run(Command::new("cargo").arg("fetch"), &[0])?;
    let audit = tools::mantic(mantic, subject, &[])?;
    let suggest = tools::mantic(mantic, subject, &["suggest", "--inner", "--write"])?;
    let advice: Value = read_json(&subject.beside("mantic/suggestions.json"))?;
    let claimed_by = |kind: &str| -> BTreeSet<String> {
        let of_kind = items(&advice["suggestions"]).filter(|suggestion| suggestion["kind"] == kind);
        of_kind
            .flat_map(|suggestion| items(&suggestion["catches"]).map(text))
            .collect()
    };
    let outer = claimed_by("outer");
    let inner = &claimed_by("inner") - &outer;

    for _ in 0..rounds {
        subject.run(Command::new("cargo").arg("test"), &[0])?;
        subject.run(mantic.command(subject).arg("test"), &[0])?;
    }
    let after = verdicts(mantic, subject, &[])?;
    let unkept: Vec<&String> = outer
        .union(&inner)
        .filter(|id| after[*id] != "caught")
        .collect();
    ensure!(
        unkept.is_empty(),
        "these were claimed, and are not caught: {unkept:?}"
    );
    let unnoticed: Vec<String> = items(&advice["mutants"])
        .map(|mutant| text(&mutant["id"]))
        .collect();
    let caught = unnoticed.iter().filter(|id| after[*id] == "caught").count();

    let (suggestions, outer, inner) = (
        items(&advice["suggestions"]).count(),
        outer.len(),
        inner.len(),
    );
    println!(
        "  {caught} of {} unnoticed mutants are now caught",
        unnoticed.len()
    );
    println!(
        "  {suggestions} suggestions claim {outer} by outer assertions and {inner} by inner oracles"
    );
    let (ratio, seconds) = (
        suggest.time.div_duration_f64(audit.time),
        suggest.time.as_secs_f64(),
    );
    println!("  suggest took {seconds:.1} s, {ratio:.2} x the audit");
    Ok(())
}

pub(crate) fn measure_reduce(mantic: &Mantic, subject: &Subject) -> Result<()> {
    let caught = |arguments: &[String]| -> Result<BTreeSet<String>> {
        let all = verdicts(mantic, subject, arguments)?.into_iter();
        Ok(all
            .filter(|(_, verdict)| verdict == "caught")
            .map(|(id, _)| id)
            .collect())
    };
    let by_all = caught(&["reduce".to_owned()])?;
    let reduced: Value = read_json(&subject.beside("mantic/reduced.json"))?;
    let skips: Vec<String> = items(&reduced["redundant"])
        .map(|test| format!("--skip={}", text(test)))
        .collect();
    let by_kept = caught(&skips)?;
    let kept = items(&reduced["keep"]).count();
    println!("  {kept} of {} tests are kept", kept + skips.len());
    let differing: Vec<&String> = by_all.symmetric_difference(&by_kept).collect();
    println!(
        "  they catch {} mutants, and all tests {}; differing: {differing:?}",
        by_kept.len(),
        by_all.len()
    );
    Ok(())
}

/// Each mutant's verdict by its id, from a run that may reuse the last one's build.
fn verdicts(
    mantic: &Mantic,
    subject: &Subject,
    arguments: &[String],
) -> Result<HashMap<String, String>> {
    subject.run(mantic.command(subject).args(arguments), Mantic::FINISHED)?;
    let report: Value = read_json(&subject.beside("mantic/report.json"))?;
    let verdict = |mutant: &Value| (text(&mutant["id"]), text(&mutant["verdict"]));
    Ok(items(&report["mutants"]).map(verdict).collect())
}
