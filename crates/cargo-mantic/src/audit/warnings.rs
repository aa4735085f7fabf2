//! What the user is told about tests that cannot be used as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::events;
use crate::exit::Exit;
use crate::model::{Baseline, FailingTest, TestBaseline, TestId, TestIdx};
use crate::schedule::{DeferredRuns, Health, TestLoad};
use crate::text::{count, quoted};

/// The most failing tests whose output is shown, and the most lines of each.
const SHOWN_FAILURES: usize = 3;
const SHOWN_LINES: usize = 30;

const LONG_WAIT: Duration = Duration::from_secs(180);

pub(super) const NO_TESTS: &str = "there are no tests to run, so no mutant can be caught";

/// Shows each warning once, even if a stage is repeated.
#[derive(Debug, Default)]
pub(super) struct Warnings {
    shown: Vec<String>,
}

impl Warnings {
    pub(super) fn extend(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.shown.contains(&warning) {
                events::warning(&warning);
                self.shown.push(warning);
            }
        }
    }
}

pub(super) fn about_skips(skips: &[String], used: &BTreeSet<String>) -> Vec<String> {
    let unused = skips.iter().filter(|part| !used.contains(*part));
    unused
        .map(|part| format!("no test's name contains `{part}`, so that skips nothing"))
        .collect()
}

pub(super) fn about_tests(baseline: &Baseline, unsound: &BTreeMap<TestIdx, Health>) -> Vec<String> {
    let warning = |(index, test): (TestIdx, &TestBaseline)| {
        let (name, flag) = (&test.id, skip_flag(test.id.name()));
        Some(match unsound.get(&index) {
            Some(Health::Flaky) => format!(
                "`{name}` is flaky: it both passes and fails without a mutant, so it catches nothing; \
                 fix it, or leave it out with {flag}"
            ),
            Some(Health::Broken) => format!(
                "`{name}` began to fail without a mutant during the audit, so it caught nothing from \
                 then on; if it is flaky, fix it, or leave it out with {flag}"
            ),
            _ if test.has_collided => {
                format!("`{name}` failed beside other tests and passed alone, so it was run alone")
            }
            _ => return None,
        })
    };
    baseline.tests.iter().filter_map(warning).collect()
}

/// Names the tests that would keep the user waiting.
pub(super) fn about_long_waits(deferred: &DeferredRuns<'_>, jobs: usize) -> Vec<String> {
    let warning = |load: &TestLoad<'_>| {
        about_wait(load.test.id.name(), load.mutant_count, load.duration, jobs)
    };
    deferred.tests.iter().filter_map(warning).collect()
}

fn about_wait(name: &str, mutants: u32, duration: Duration, jobs: usize) -> Option<String> {
    let wait = duration * mutants.div_ceil(jobs as u32);
    (wait > LONG_WAIT).then(|| {
        format!(
            "`{name}` takes {:.1} s and is still to run against {}, which can take {} minutes; to \
             leave it out, stop this audit and run it again with {}",
            duration.as_secs_f64(),
            count(mutants as usize, "mutant"),
            wait.as_secs() / 60,
            skip_flag(name),
        )
    })
}

pub(super) fn about_test_broken_by_probes(test: &TestId) -> String {
    format!(
        "`{test}` fails only in the instrumented build, as a test of sizes, places or the stack can; \
         each survivor that it may run gets a build of its own, which {} saves",
        skip_flag(test.name())
    )
}

pub(super) fn about_untried_mutants(untried: usize) -> String {
    format!(
        "there was no time for {} with the least likely mutants; give one test as FILTER, and it \
         has all the time",
        count(untried, "run")
    )
}

pub(super) fn about_test_that_needs_others(test: &TestId) -> String {
    format!(
        "`{test}` passes only in one process with the other tests of its program, so it runs so"
    )
}

/// The error for tests that fail without a mutant.
pub(super) fn failing_tests(failing: &[FailingTest]) -> anyhow::Error {
    let mut message = format!(
        "{} failed without any mutant\n",
        count(failing.len(), "test")
    );
    for FailingTest { id, output, .. } in failing.iter().take(SHOWN_FAILURES) {
        let lines: Vec<&str> = output
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let last_lines = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
        message += &format!("\n---- {id} ----\n{}\n", last_lines.join("\n"));
    }
    let flags: Vec<String> = failing
        .iter()
        .map(|test| skip_flag(test.id.name()))
        .collect();
    message +=
        "\n`cargo mantic locate` shows where the fault may be. Fix what fails, or leave it out:\n";
    message += &format!("    cargo mantic {}", flags.join(" "));
    Exit::Baseline.error(message)
}

fn skip_flag(name: &str) -> String {
    format!("--skip {}", quoted(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_test_that_will_take_minutes_is_named() {
        let minute = Duration::from_secs(60);
        assert_eq!(about_wait("a::lib slow", 6, minute, 2), None);
        let warning = about_wait("a::lib slow", 7, minute, 2).unwrap();
        assert!(warning.contains("7 mutants, which can take 4 minutes"));
        assert!(warning.ends_with("--skip 'a::lib slow'"));
    }
}
