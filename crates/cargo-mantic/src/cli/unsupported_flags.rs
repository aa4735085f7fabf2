//! What to do in place of the flags of cargo-mutants and of Cargo that an audit lacks.

/// What stands for `-- ARGUMENTS`, which other tools pass on to `cargo test`.
pub(super) const TRAILING_ARGUMENTS: &str = "--";

const CHOOSE_TESTS: &str = "an audit passes no arguments to the tests; leave tests out with \
                            `--skip TEST`, which also takes a target, as in `--skip '::doc '`";

/// Flags, and the advice for any of them.
const HABITS: &[(&[&str], &str)] = &[
    // Choosing mutants
    (
        &["--error"],
        "set `error_values = [\"EXPRESSION\"]` in .cargo/mantic.toml",
    ),
    (
        &["--skip-calls", "--skip-calls-defaults"],
        "set `skip_calls = [\"NAME\"]` in .cargo/mantic.toml; `with_capacity` is always skipped",
    ),
    (
        &["--iterate"],
        "leave it out: an audit reuses every earlier run that still holds",
    ),
    (
        &["--sharding"],
        "leave it out: `--shard K/N` always deals neighbouring mutants to different shards",
    ),
    (
        &["--config", "--no-config"],
        "the settings always come from .cargo/mantic.toml and .cargo/mutants.toml",
    ),
    // Building
    (&["--release"], "use `--profile release`"),
    (&["--target"], "set CARGO_BUILD_TARGET"),
    (&["--target-dir"], "set CARGO_TARGET_DIR"),
    (&["--offline"], "set CARGO_NET_OFFLINE=true"),
    (
        &["--locked", "--frozen"],
        "leave it out: an audit never changes your Cargo.lock; `cargo fetch --locked` checks it",
    ),
    (
        &["-C", "--cargo-arg"],
        "use `--features` and `--profile`; all else comes from Cargo's variables and config files",
    ),
    (
        &["--cap-lints"],
        "leave it out: lints are always off for mutants",
    ),
    (
        &["--check"],
        "leave it out: an audit gives a mutant that does not compile the verdict `unviable`",
    ),
    (
        &[
            "--in-place",
            "--copy-target",
            "--copy-vcs",
            "--copy_git",
            "--gitignore",
            "--leak-dirs",
        ],
        "leave it out: an audit always works in one copy, which it keeps under target/mantic",
    ),
    (
        &["--build-timeout", "--build-timeout-multiplier"],
        "leave it out: the mutants share one build",
    ),
    // Running tests
    (
        &[
            TRAILING_ARGUMENTS,
            "--cargo-test-arg",
            "--lib",
            "--bins",
            "--doc",
            "--test",
            "--tests",
            "--all-targets",
        ],
        CHOOSE_TESTS,
    ),
    (
        &["--test-package"],
        "set `test_package = [\"NAME\"]` in .cargo/mantic.toml",
    ),
    (
        &["--test-workspace"],
        "set `test_workspace = true` in .cargo/mantic.toml",
    ),
    (
        &["--test-tool"],
        "leave it out: each test always has a process of its own, as under nextest",
    ),
    (
        &["--baseline"],
        "leave it out: the run without mutants is what tells which tests reach which mutants",
    ),
    (
        &["--timeout-multiplier", "--minimum-test-timeout"],
        "use `--timeout SECONDS`, which is for each test; loops are ended by a count of steps",
    ),
    (
        &["--jobserver", "--jobserver-tasks"],
        "use `-j N` for the tests, and CARGO_BUILD_JOBS for the build",
    ),
    (
        &["--shuffle", "--no-shuffle"],
        "leave it out: the results always come in the order of the source",
    ),
    // Output
    (
        &["--json", "--line-col", "--list-files", "--Zmutate-file"],
        "`--list` prints each mutant's name, and every audit writes report.json",
    ),
    (
        &["--diff"],
        "after an audit, `cargo mantic show ID --diff` prints a mutant as a patch",
    ),
    (
        &["-v", "--caught", "-V", "--unviable", "--verbose"],
        "every mutant is in report.html and report.json, and `cargo mantic show ID` explains one",
    ),
    (
        &["--all-logs", "-L", "--level"],
        "see debug.log in the folder of results; `cargo mantic show ID` prints what the deciding test printed",
    ),
    (
        &["--no-times", "-q", "--quiet"],
        "progress and times go to standard error, and only results to standard output",
    ),
    (
        &["--color", "--colors"],
        "set NO_COLOR=1 or CLICOLOR_FORCE=1",
    ),
    (
        &["--annotations"],
        "annotations are printed when GITHUB_ACTIONS is `true`",
    ),
    (&["--completions"], "use `cargo mantic completions SHELL`"),
    (
        &["--emit-schema"],
        "there is no schema; the manual lists the keys of .cargo/mantic.toml",
    ),
];

/// The error for a flag that other tools have, if `flag` is one.
pub(super) fn refusal(flag: &str) -> Option<String> {
    let (_, advice) = HABITS.iter().find(|(flags, _)| flags.contains(&flag))?;
    Some(format!("Mantic does not take `{flag}`; {advice}"))
}

#[cfg(test)]
mod tests {
    use super::HABITS;
    use crate::cli::{Command, Invocation, read};

    fn try_reading(line: &str) -> anyhow::Result<Option<Invocation>> {
        let words = ["cargo-mantic"].into_iter().chain(line.split(' '));
        read(words.map(Into::into).collect())
    }

    fn error(line: &str) -> String {
        try_reading(line).unwrap_err().to_string()
    }

    #[test]
    fn each_habit_gets_its_advice_from_each_command_that_audits() {
        for (flags, advice) in HABITS {
            for flag in *flags {
                for command in ["mantic -j2", "audit", "suggest", "reduce"] {
                    let said = error(&format!("{command} {flag} value"));
                    assert!(said.ends_with(advice), "{command} {flag}: {said}");
                }
            }
        }
    }

    #[test]
    fn a_habit_is_known_with_its_value_or_among_other_letters() {
        assert!(error("--baseline=skip").contains("`--baseline`; leave it out"));
        assert!(error("-vV").contains("`-v`; every mutant"));
        assert!(error("-C--release").contains("`-C`; use `--features`"));
        assert!(error("-- --test-threads=1").contains("`--skip TEST`"));
    }

    #[test]
    fn cargo_test_gets_the_flags_that_an_audit_refuses() {
        let invocation = try_reading("test --release -V -- --lib").unwrap().unwrap();
        let Command::Test(test) = invocation.command else {
            panic!("{invocation:?}");
        };
        assert_eq!(test.arguments, ["--release", "-V", "--", "--lib"]);
    }
}
