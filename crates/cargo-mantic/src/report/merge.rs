//! One report from those of an audit's shards.

use std::collections::BTreeMap;

use camino::Utf8Path;

use super::format::{Entry, Part, Report};
use crate::verdict::Verdict;

/// The most missing shards that an error names.
const NAMED: usize = 10;

/// Each report comes with its folder. The error says why they are not one whole audit.
pub(crate) fn merge(shards: Vec<(&Utf8Path, Report)>) -> Result<Report, String> {
    check(&shards)?;
    let mut whole = Report::default();
    let mut placed: Vec<(usize, Entry)> = Vec::new();
    for (_, report) in shards {
        let places = report.shard.map(|part| part.places).unwrap_or_default();
        placed.extend(places.into_iter().zip(report.mutants));
        whole.sources.extend(report.sources);
        whole.tests.count = report.tests.count;
        whole.tests.unstable.extend(report.tests.unstable);
        whole.workspace_path = whole.workspace_path.or(report.workspace_path);
        whole.min_score = whole.min_score.or(report.min_score);
    }
    placed.sort_by_key(|(place, _)| *place);
    whole.mutants = placed.into_iter().map(|(_, entry)| entry).collect();
    whole.tests.unstable.sort();
    whole.tests.unstable.dedup();
    for entry in &mut whole.mutants {
        withdraw_catches(entry, &whole.tests.unstable);
    }
    Ok(whole)
}

fn check(shards: &[(&Utf8Path, Report)]) -> Result<(), String> {
    let mut seen: BTreeMap<usize, &Utf8Path> = BTreeMap::new();
    let mut first: Option<(&Utf8Path, &Part)> = None;
    for (folder, report) in shards {
        let part = report.shard.as_ref().filter(|part| part.index < part.count);
        let part = part.ok_or(format!("the report in {folder} was not made with --shard"))?;
        let (model_folder, model) = *first.get_or_insert((folder, part));
        if part.places.len() != report.mutants.len() {
            return Err(format!(
                "the report in {folder} has been edited; run that shard again"
            ));
        }
        if part.count != model.count {
            return Err(format!(
                "{model_folder} is one of {} shards, and {folder} one of {}",
                model.count, part.count
            ));
        }
        if let Some(what) = part
            .audit
            .iter()
            .find(|(what, digest)| model.audit.get(*what) != Some(digest))
        {
            return Err(format!(
                "{model_folder} and {folder} differ in their {}; run every shard on one commit, \
                 with the same options",
                what.0
            ));
        }
        if let Some(other) = seen.insert(part.index, folder) {
            return Err(format!(
                "{other} and {folder} are both shard {}/{}",
                part.index, part.count
            ));
        }
    }
    let count = first.map_or(0, |(_, part)| part.count);
    let missing = (0..count)
        .filter(|index| !seen.contains_key(index))
        .take(NAMED);
    let missing: Vec<String> = missing.map(|index| format!("{index}/{count}")).collect();
    if !missing.is_empty() {
        return Err(format!(
            "only {} of {count} shards are given; missing: {}",
            seen.len(),
            missing.join(", ")
        ));
    }
    Ok(())
}

/// A test that one shard has found flaky catches nothing, but another shard may have believed it.
fn withdraw_catches(entry: &mut Entry, unstable: &[String]) {
    entry
        .caught_by
        .retain(|catch| !unstable.contains(&catch.test));
    if entry.verdict == Verdict::Caught && entry.caught_by.is_empty() {
        entry.verdict = Verdict::Unnoticed;
        entry.reason = Some("it failed a test that another shard has found flaky".to_owned());
    }
}
