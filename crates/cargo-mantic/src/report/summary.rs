//! The counts and the score.

use std::collections::BTreeMap;
use std::fmt;

use super::format::Report;
use super::score::Score;
use crate::exit::Exit;
use crate::model::Oracle;
use crate::terminal::{BOLD, DOUBTFUL, GOOD};
use crate::text::count;
use crate::verdict::{Cause, Verdict};

#[derive(Debug, Default)]
pub(crate) struct Summary {
    verdicts: BTreeMap<Verdict, usize>,
    /// Each caught mutant counts once, under the most deliberate oracle that caught it.
    oracles: BTreeMap<Oracle, usize>,
    /// The skipped mutants that `--compile-time` would test.
    awaiting_rebuild: usize,
    equivalent: usize,
    /// The mutants that a stopped audit has left without a verdict.
    open: usize,
    /// How many lines of logic have no mutant, and how many there are.
    logic_lines: (usize, usize),
    is_for_diff: bool,
    /// How many mutants were not judged, and how many places have no mutants for that cause.
    not_judged: (usize, usize),
    tests: usize,
    ignored_tests: usize,
    /// The packages whose tests were left out, and could catch a mutant.
    other_packages: Vec<String>,
    score: Option<Score>,
}

impl Summary {
    pub(crate) fn of(report: &Report) -> Summary {
        let mut summary = Summary {
            awaiting_rebuild: report.with_cause(Cause::NeedsOwnBuild).count(),
            equivalent: report.with_cause(Cause::Equivalent).count(),
            open: report.with_cause(Cause::Open).count(),
            logic_lines: (
                report
                    .logic_lines
                    .iter()
                    .map(|it| it.without_mutants.len())
                    .sum(),
                report.logic_lines.iter().map(|it| it.count).sum(),
            ),
            is_for_diff: report.is_for_diff,
            not_judged: (
                report.with_cause(Cause::NotJudged).count(),
                report.not_judged.len(),
            ),
            tests: report.tests.count,
            ignored_tests: report.tests.ignored,
            other_packages: report.tests.other_packages.clone(),
            score: Score::of(&report.mutants),
            ..Summary::default()
        };
        for entry in &report.mutants {
            *summary.verdicts.entry(entry.verdict).or_default() += 1;
            if let Some(oracle) = entry.caught_by.iter().map(|catch| catch.oracle).min() {
                *summary.oracles.entry(oracle).or_default() += 1;
            }
        }
        summary
    }

    /// The text without its styles.
    pub(super) fn plain(&self) -> String {
        anstream::adapter::strip_str(&self.to_string()).to_string()
    }

    pub(crate) fn exit(&self) -> Exit {
        if self.total(|verdict| verdict == Verdict::Timeout) > 0 {
            Exit::Timeouts
        } else if self.total(Verdict::is_survivor) > 0 {
            Exit::Survivors
        } else if self.not_judged != (0, 0) || self.open > 0 {
            Exit::NotJudged
        } else {
            Exit::Clean
        }
    }

    /// Names the tests that did not run, if there is a survivor that they might have caught.
    fn write_tests_left_out(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.total(Verdict::is_survivor) == 0 {
            return Ok(());
        }
        if self.ignored_tests > 0 {
            let tests = count(self.ignored_tests, "ignored test");
            writeln!(out, "Not run: {tests}; add `-- --include-ignored`")?;
        }
        if !self.other_packages.is_empty() {
            writeln!(
                out,
                "Not run: the tests of {}, which can reach this code; set `test_workspace = true` \
                 in .cargo/mantic.toml",
                self.other_packages.join(", ")
            )?;
        }
        Ok(())
    }

    fn total(&self, counts: impl Fn(Verdict) -> bool) -> usize {
        self.verdicts
            .iter()
            .filter(|(verdict, _)| counts(**verdict))
            .map(|(_, number)| number)
            .sum()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mutants, tests) = (
            count(self.total(|_| true), "mutant"),
            count(self.tests, "test"),
        );
        let verdicts: Vec<String> = self
            .verdicts
            .iter()
            .map(|(verdict, number)| format!("{number} {}", verdict.name()))
            .collect();
        let colon = if verdicts.is_empty() { "" } else { ": " };
        writeln!(
            out,
            "{BOLD}{mutants}{BOLD:#}, {tests}{colon}{}",
            verdicts.join(", ")
        )?;
        for (heading, implicit) in [
            ("Caught by an oracle", false),
            ("Caught without an oracle", true),
        ] {
            let kinds = self
                .oracles
                .iter()
                .filter(|(oracle, _)| oracle.is_implicit() == implicit);
            let kinds: Vec<String> = kinds
                .map(|(oracle, number)| match oracle {
                    Oracle::Inner => format!("{number} inner alone"),
                    _ => format!("{number} {}", oracle.name()),
                })
                .collect();
            if !kinds.is_empty() {
                writeln!(out, "{heading}: {}", kinds.join(", "))?;
            }
        }
        if self.awaiting_rebuild > 0 {
            let skipped = count(self.awaiting_rebuild, "mutant");
            writeln!(
                out,
                "Skipped without --compile-time, which builds each by itself: {skipped}"
            )?;
        }
        if self.equivalent > 0 {
            writeln!(
                out,
                "Skipped since they cannot matter: {}",
                count(self.equivalent, "mutant")
            )?;
        }
        if let (without @ 1.., all) = self.logic_lines {
            let lines = count(
                all,
                if self.is_for_diff {
                    "changed line"
                } else {
                    "line"
                },
            );
            writeln!(out, "Without a mutant: {without} of {lines} of logic")?;
        }
        self.write_tests_left_out(out)?;
        let (mutants, places) = self.not_judged;
        let parts = [
            (mutants > 0).then(|| count(mutants, "mutant")),
            (places > 0).then(|| count(places, "piece") + " of code"),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if !parts.is_empty() {
            writeln!(
                out,
                "{DOUBTFUL}Not judged{DOUBTFUL:#}, which fails the audit: {}",
                parts.join(" and ")
            )?;
        }
        if self.open > 0 {
            writeln!(
                out,
                "{DOUBTFUL}Still open{DOUBTFUL:#} when the audit was stopped, and scored as not caught: {}",
                count(self.open, "skipped mutant")
            )?;
        }
        let Some(score @ Score { caught, scored }) = self.score else {
            return writeln!(out, "There is no score, since there is no mutant to score.");
        };
        let style = if caught == scored { GOOD } else { DOUBTFUL };
        writeln!(out, "Score: {style}{score}{style:#} ({caught} of {scored})")
    }
}
