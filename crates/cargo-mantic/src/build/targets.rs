//! Which of Cargo's commands makes each kind of build, and for which targets.

use super::kind::BuildKind;

#[derive(Debug)]
pub(super) struct Targets {
    /// The user's flags that choose the targets of `cargo test`. Empty for its default.
    pub chosen: Vec<String>,
    /// The new integration tests that a focused build makes too.
    pub added_tests: Vec<String>,
    pub has_library: bool,
}

impl Targets {
    /// The subcommand, and the flags after it.
    pub(super) fn cargo_arguments(&self, kind: BuildKind<'_>) -> (&'static str, Vec<String>) {
        let words = |words: &[&str]| Vec::from_iter(words.iter().map(|&word| word.to_owned()));
        let chosen = self.chosen.clone();
        let is_only_doctests = chosen == ["--doc"];
        let without_doctests = match chosen.is_empty() {
            _ if is_only_doctests => words(&["--lib"]),
            true => words(&["--tests"]),
            false => chosen.clone(),
        };
        let no_run = |targets: Vec<String>| [words(&["--no-run"]), targets].concat();
        match kind {
            BuildKind::List if self.has_library => {
                ("check", words(&["--lib", "--bins", "--tests"]))
            }
            BuildKind::List => ("check", words(&["--bins", "--tests"])),
            BuildKind::Production => ("build", Vec::new()),
            BuildKind::Instrumented | BuildKind::Plain { doctests: true } => ("test", chosen),
            BuildKind::Plain { doctests: false } => ("test", without_doctests),
            BuildKind::Compiled if is_only_doctests => ("test", no_run(without_doctests)),
            BuildKind::Compiled => ("test", no_run(chosen)),
            BuildKind::Focused { .. } => {
                let added = self.added_tests.iter().map(|it| format!("--test={it}"));
                ("test", without_doctests.into_iter().chain(added).collect())
            }
            BuildKind::Optimised(subset) => (
                "test",
                no_run(subset.targets.iter().flatten().cloned().collect()),
            ),
            BuildKind::OptimisedForDoctests(_) => ("test", words(&["--doc"])),
        }
    }
}
