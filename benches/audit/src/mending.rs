//! How much `suggest` mends, what it costs, and whether its claims and those of `reduce` hold.

use std::collections::{BTreeSet, HashMap};
use std::process::Command;

use anyhow::{Result, ensure};
use bench_harness::{Mantic, Subject, read_json};
use serde_json::Value;

use crate::tools::{self, items, text};

/// The project's tests must then pass `rounds` times running, and a fresh audit must bear out every claim.
pub(crate) fn measure_suggest(mantic: &Mantic, subject: &Subject, rounds: u32) -> Result<()> {
    let audit = tools::mantic(mantic, subject, &[])?;
    let before: Value = read_json(&subject.beside("mantic/report.json"))?;
    let survivors = BTreeSet::from_iter(
        items(&before["mutants"])
            .filter(|it| tools::is_survivor(it))
            .map(|it| text(&it["id"])),
    );
    let suggest = tools::mantic(mantic, subject, &["suggest", "--write"])?;
    let advice: Value = read_json(&subject.beside("mantic/suggestions.json"))?;
    let suggestions = Vec::from_iter(items(&advice["suggestions"]));

    for _ in 0..rounds {
        subject.run(Command::new("cargo").arg("test"), &[0])?;
    }
    let after = verdicts(mantic, subject, &["--no-cache".to_owned()])?;
    let is_caught = |id: &String| after.get(id).is_some_and(|it| it == "caught");
    let claimed = suggestions
        .iter()
        .flat_map(|it| items(&it["catches"]).map(text));
    let unkept = BTreeSet::from_iter(claimed.filter(|id| !is_caught(id)));
    let caught = survivors.iter().filter(|id| is_caught(id)).count();
    // A new test has a blank line before it.
    let lines: usize = suggestions
        .iter()
        .map(|it| text(&it["code"]).lines().count() + usize::from(it["kind"] == "test"))
        .sum();
    println!(
        "  {caught} of {} survivors are now caught, by {} suggestions of {lines} lines",
        survivors.len(),
        suggestions.len()
    );
    println!(
        "  suggest took {:.1?}, and the audit {:.1?}",
        suggest.time, audit.time
    );
    ensure!(
        unkept.is_empty(),
        "these were claimed, and are not caught: {unkept:?}"
    );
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
