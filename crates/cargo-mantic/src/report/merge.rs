//! One report from those of an audit's shards.

use std::collections::{BTreeMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::format::{Comparison, Entry, Part, Report, TestName};
use crate::verdict::Verdict;

/// The most missing shards that an error names.
const NAMED: usize = 10;

/// Takes the shards one at a time, since each holds nearly all the sources. The errors say why
/// the shards are not one whole audit.
#[derive(Debug, Default)]
pub(crate) struct Merger {
    /// All but the mutants.
    whole: Report,
    /// Each mutant, with its index in the whole report.
    placed: Vec<(usize, Entry)>,
    /// The first shard and its folder. The others must be like it.
    first: Option<(Utf8PathBuf, Part)>,
    /// The folder of each shard so far, by its index.
    seen: BTreeMap<usize, Utf8PathBuf>,
    /// For each test, whether it was idle in every shard so far.
    is_idle: BTreeMap<TestName, bool>,
}

impl Merger {
    pub(crate) fn add(&mut self, folder: &Utf8Path, report: Report) -> Result<(), String> {
        let part = report.shard.filter(|part| part.index < part.count);
        let part = part.ok_or(format!("the report in {folder} was not made with --shard"))?;
        if part.places.len() != report.mutants.len() {
            return Err(format!(
                "the report in {folder} has been edited; run that shard again"
            ));
        }
        self.compare(folder, &part)?;
        if let Some(other) = self.seen.insert(part.index, folder.to_owned()) {
            return Err(format!(
                "{other} and {folder} are both shard {}/{}",
                part.index, part.count
            ));
        }

        let places = part.places.iter().copied();
        self.placed.extend(places.zip(report.mutants));
        self.first.get_or_insert((folder.to_owned(), part));
        let whole = &mut self.whole;
        whole.sources.extend(report.sources);
        whole.not_judged = report.not_judged;
        whole.is_for_diff = report.is_for_diff;
        whole.logic_lines = report.logic_lines;
        whole.outputs.extend(report.outputs);
        whole.tests.count = report.tests.count;
        let idle: HashSet<TestName> = report.tests.idle.into_iter().collect();
        for test in report.tests.names {
            *self.is_idle.entry(test).or_insert(true) &= idle.contains(&test);
        }
        whole.tests.ignored = report.tests.ignored;
        whole.tests.other_packages = report.tests.other_packages;
        whole.tests.unstable.extend(report.tests.unstable);
        whole.workspace_path = whole.workspace_path.take().or(report.workspace_path);
        whole.min_score = whole.min_score.or(report.min_score);
        whole.selection = report.selection;
        if let Some(known) = report.known {
            let all = whole.known.get_or_insert_default();
            all.newly_caught.extend(known.newly_caught);
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Report, String> {
        let count = self.first.map_or(0, |(_, part)| part.count);
        let missing = (0..count).filter(|index| !self.seen.contains_key(index));
        let missing: Vec<String> = missing
            .take(NAMED)
            .map(|index| format!("{index}/{count}"))
            .collect();
        if !missing.is_empty() {
            return Err(format!(
                "only {} of {count} shards are given; missing: {}",
                self.seen.len(),
                missing.join(", ")
            ));
        }

        let mut whole = self.whole;
        self.placed.sort_unstable_by_key(|(place, _)| *place);
        whole.mutants = self.placed.into_iter().map(|(_, entry)| entry).collect();
        whole.tests.names = self.is_idle.keys().copied().collect();
        self.is_idle.retain(|_, is_idle| *is_idle);
        whole.tests.idle = self.is_idle.into_keys().collect();
        whole.tests.unstable.sort();
        whole.tests.unstable.dedup();
        for entry in &mut whole.mutants {
            withdraw_catches(entry, &whole.tests.unstable, whole.known.as_mut());
        }
        if let Some(known) = &mut whole.known {
            known.newly_caught.sort();
        }
        Ok(whole)
    }

    fn compare(&self, folder: &Utf8Path, part: &Part) -> Result<(), String> {
        let Some((first_folder, first)) = &self.first else {
            return Ok(());
        };
        if part.count != first.count {
            return Err(format!(
                "{first_folder} is one of {} shards, and {folder} one of {}",
                first.count, part.count
            ));
        }
        let mut aspects = part.audit.keys().chain(first.audit.keys());
        match aspects.find(|&aspect| part.audit.get(aspect) != first.audit.get(aspect)) {
            Some(aspect) => Err(format!(
                "{first_folder} and {folder} differ in their {aspect}; run every shard on one \
                 commit, with the same options"
            )),
            None => Ok(()),
        }
    }
}

/// A test that one shard has found flaky catches nothing, but another shard may have believed it.
fn withdraw_catches(entry: &mut Entry, unstable: &[String], known: Option<&mut Comparison>) {
    entry
        .caught_by
        .retain(|catch| !unstable.contains(&catch.test));
    if entry.verdict == Verdict::Caught && entry.caught_by.is_empty() {
        entry.verdict = Verdict::Unnoticed;
        entry.reason = Some("it failed a test that another shard has found flaky".to_owned());
        if let Some(known) = known {
            entry.is_new = !known.newly_caught.contains(&entry.id);
            known.newly_caught.retain(|id| *id != entry.id);
        }
    }
}
