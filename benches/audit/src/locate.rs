//! Real bugs, each in its buggy release with one failing test: where `locate` ranks the fix's lines.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bench_harness::{Mantic, Subject, in_workspace, read_json};
use serde_json::Value;
use tempfile::TempDir;

use crate::tools::{items, text};

/// Each ranking, with the parts of a place's score that it adds up. The last is `locate`'s own.
const RANKINGS: [(&str, &[&str]); 3] = [
    ("reach", &["reach"]),
    ("+panic", &["reach", "failure"]),
    ("+mutants", &[]),
];

/// The test target that holds a bug's failing test.
const TARGET: &str = "known_bug";

/// A row of `bugs/bugs.tsv`. Its fix's lines are model-labelled.
#[derive(Debug)]
struct Bug<'a> {
    test: &'a str,
    set: &'a str,
    release: String,
    file: &'a str,
    lines: Vec<RangeInclusive<u64>>,
}

#[derive(Debug)]
struct Figures {
    /// For each of [`RANKINGS`], the first place that is a line of the fix, counted from 1.
    ranks: [Option<usize>; 3],
    repairs: usize,
    /// The time of `locate` over that of `cargo test`.
    wall_ratio: f64,
    processor_ratio: f64,
}

/// Measures the bugs that have one of `words` as their name or their set, or else all of them.
pub(crate) fn measure(mantic: &Mantic, words: &[String]) -> Result<()> {
    let folder = in_workspace("benches/audit/bugs");
    let table = fs::read_to_string(folder.join("bugs.tsv")).context("cannot read bugs.tsv")?;
    let mut bugs = (table.lines().skip(1).map(Bug::parse)).collect::<Result<Vec<Bug<'_>>>>()?;
    bugs.retain(|bug| words.is_empty() || words.iter().any(|it| it == bug.test || it == bug.set));
    ensure!(!bugs.is_empty(), "no bug or set has such a name");

    let rankings = RANKINGS.map(|(name, _)| format!("{name:>9}")).concat();
    println!("{:<20}{rankings}  repairs  wall  processor", "bug");
    let mut failed: Vec<&str> = Vec::new();
    for set in bugs.chunk_by(|a, b| a.set == b.set) {
        let mut measured: Vec<Figures> = Vec::new();
        for bug in set {
            match bug.measure(mantic, &folder) {
                Ok(figures) => {
                    println!("{:<20}{}", bug.test, figures.row());
                    measured.push(figures);
                }
                Err(error) => {
                    println!("{:<20}{error:#}", bug.test);
                    failed.push(bug.test);
                }
            }
        }
        println!("\n{} {} bugs", set.len(), set[0].set);
        summarise(&measured);
    }
    ensure!(failed.is_empty(), "no figures for {}", failed.join(", "));
    Ok(())
}

fn summarise(measured: &[Figures]) {
    for (label, most) in [("first", 1), ("in the first five", 5)] {
        let counts = (0..RANKINGS.len()).map(|ranking| {
            let ranks = measured.iter().filter_map(|figures| figures.ranks[ranking]);
            format!("{:>9}", ranks.filter(|&rank| rank <= most).count())
        });
        println!("{label:<20}{}", counts.collect::<String>());
    }
    let wall = median(measured.iter().map(|figures| figures.wall_ratio));
    let processor = median(measured.iter().map(|figures| figures.processor_ratio));
    println!("{:<56}{wall:>6.1}{processor:>11.1}\n", "median");
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => f64::NAN,
        length => values[(length - 1) / 2].midpoint(values[length / 2]),
    }
}

impl<'a> Bug<'a> {
    fn parse(row: &'a str) -> Result<Bug<'a>> {
        let [test, set, name, buggy, _fixed, file, lines] = Vec::from_iter(row.split('\t'))[..]
        else {
            bail!("this row of bugs.tsv does not have seven columns: {row}");
        };
        let range = |part: &str| -> Result<RangeInclusive<u64>> {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Ok(first.parse()?..=last.parse()?)
        };
        let lines: Result<Vec<RangeInclusive<u64>>> = lines.split(',').map(range).collect();
        Ok(Bug {
            test,
            set,
            release: format!("{name}@{buggy}"),
            file,
            lines: lines.with_context(|| format!("cannot read the lines of {test}"))?,
        })
    }

    fn measure(&self, mantic: &Mantic, tests: &Path) -> Result<Figures> {
        let folder = TempDir::new()?;
        let subject = Subject::download(&self.release, folder.path())?;
        let test = fs::read_to_string(tests.join(format!("{}.rs", self.test)))?;
        fs::create_dir_all(subject.root.join("tests"))?;
        subject.write(&format!("tests/{TARGET}.rs"), &test)?;
        let target = format!("[[test]]\nname = '{TARGET}'\nedition = '2021'");
        subject.append("Cargo.toml", &target)?;

        let mut cargo_test = Command::new("cargo");
        let plain = cold(&subject, cargo_test.args(["test", "--no-fail-fast"]), 101)?;
        let own = cold(
            &subject,
            mantic.command(&subject).args(["locate", TARGET]),
            4,
        )?;
        let located: Value =
            read_json(&subject.beside("mantic/located.json")).with_context(|| {
                // A failed build has the exit code of a failing test, and its error ends the log.
                let log =
                    fs::read_to_string(subject.beside("mantic/debug.log")).unwrap_or_default();
                log.rsplit(" ERROR ").next().unwrap_or_default().to_owned()
            })?;
        Ok(Figures {
            ranks: RANKINGS.map(|(_, parts)| self.rank(&located["places"], parts)),
            repairs: items(&located["repairs"]).count(),
            wall_ratio: own.0.div_duration_f64(plain.0),
            processor_ratio: own.1 as f64 / plain.1 as f64,
        })
    }

    /// With no `parts`, the places stay in their order. Otherwise ties are in the source's order.
    fn rank(&self, places: &Value, parts: &[&str]) -> Option<usize> {
        let mut places: Vec<(f64, String, u64)> = items(places)
            .map(|place| {
                let parts = parts
                    .iter()
                    .filter_map(|&part| place["parts"][part].as_f64());
                let line = place["line"].as_u64().unwrap_or_default();
                (parts.sum(), text(&place["file"]), line)
            })
            .collect();
        if !parts.is_empty() {
            places.retain(|(score, ..)| *score > 0.0);
            places.sort_by(|a, b| b.0.total_cmp(&a.0).then((&a.1, a.2).cmp(&(&b.1, b.2))));
        }
        let index = places.iter().position(|(_, file, line)| {
            file == self.file && self.lines.iter().any(|lines| lines.contains(line))
        })?;
        Some(index + 1)
    }
}

impl Figures {
    fn row(&self) -> String {
        let ranks = self.ranks.map(|rank| match rank {
            Some(rank) => format!("{rank:>9}"),
            None => format!("{:>9}", "-"),
        });
        format!(
            "{}{:>9}{:>6.1}{:>11.1}",
            ranks.concat(),
            self.repairs,
            self.wall_ratio,
            self.processor_ratio
        )
    }
}

/// The wall time and the ticks of processor time that `command` takes with nothing built.
fn cold(subject: &Subject, command: &mut Command, code: i32) -> Result<(Duration, u64)> {
    // Some old releases are refused by a newer lint.
    command.env("RUSTFLAGS", "--cap-lints=warn");
    let before = ticks_of_children()?;
    let wall = subject.time(command, &[code])?;
    Ok((wall, ticks_of_children()? - before))
}

/// The user and system time of all the children that have ended: `cutime` and `cstime` in proc(5).
fn ticks_of_children() -> Result<u64> {
    let stat = fs::read_to_string("/proc/self/stat").context("this measure needs Linux")?;
    let (_, after_name) = stat
        .rsplit_once(") ")
        .context("/proc/self/stat has no name")?;
    let fields = after_name.split(' ').skip(13).take(2);
    fields.map(|ticks| Ok(ticks.parse::<u64>()?)).sum()
}
