//! What the user is told about tests that cannot be used as they are.

use std::collections::BTreeSet;

use crate::exit::Exit;
use crate::run::{Baseline, Profile, Suite};
use crate::terminal::{self, count};

/// The most failing tests whose output is shown, and the most lines of each.
const SHOWN_FAILURES: usize = 3;
const SHOWN_LINES: usize = 30;

pub(super) fn about_suite(suite: &Suite) -> Vec<String> {
    let mut warnings = Vec::new();
    for part in &suite.unused_skips {
        warnings.push(format!(
            "no test's name contains `{part}`, so that skips nothing"
        ));
    }
    if suite.tests.is_empty() && suite.broken.is_empty() {
        warnings.push("there are no tests to run, so no mutant can be caught".to_owned());
    }
    warnings
}

pub(super) fn about_tests(baseline: &Baseline) -> Vec<String> {
    let mut warnings = Vec::new();
    let names = |applies: fn(&Profile) -> bool| -> Vec<&str> {
        let profiles = baseline.profiles.iter().filter(|profile| applies(profile));
        profiles.map(|profile| profile.test.name.as_str()).collect()
    };
    for name in names(Profile::is_unstable) {
        let flag = skip_flag(name);
        warnings.push(format!(
            "`{name}` is flaky: it both passes and fails without a mutant, so it catches nothing; \
             fix it, or leave it out with {flag}"
        ));
    }
    for name in names(|profile| profile.has_collided && !profile.is_unstable()) {
        warnings.push(format!(
            "`{name}` failed beside other tests and passed alone, so it was run alone"
        ));
    }
    warnings
}

pub(super) fn about_disturbed_tests(names: &BTreeSet<String>) -> Vec<String> {
    let mut warnings = Vec::new();
    for name in names {
        let flag = skip_flag(name);
        warnings.push(format!(
            "`{name}` fails only in the instrumented build, so it catches nothing; it may measure \
             time or stack, and {flag} saves this check"
        ));
    }
    warnings
}

/// The error for tests that fail without a mutant. `failing` holds (name, output).
pub(super) fn failing_tests(failing: &[(String, String)]) -> anyhow::Error {
    let mut message = format!(
        "{} failed without any mutant\n",
        count(failing.len(), "test")
    );
    for (name, output) in failing.iter().take(SHOWN_FAILURES) {
        let lines: Vec<&str> = output
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let last_lines = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
        message += &format!("\n---- {name} ----\n{}\n", last_lines.join("\n"));
    }
    let flags: Vec<String> = failing.iter().map(|(name, _)| skip_flag(name)).collect();
    message += "\nEach test runs in a process of its own. Fix what fails, or leave it out:\n";
    message += &format!("    cargo mantic {}", flags.join(" "));
    Exit::Baseline.error(message)
}

fn skip_flag(name: &str) -> String {
    format!("--skip {}", terminal::quoted(name))
}
