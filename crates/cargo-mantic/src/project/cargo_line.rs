//! The arguments that cargo-mutants passes on to `cargo test` or to nextest, as our options.

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Parser, ValueEnum};
use serde::Deserialize;

use super::options::{ForeignOptions, Options};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TestTool {
    #[default]
    Cargo,
    Nextest,
}

#[derive(Debug, Parser)]
#[command(
    no_binary_name = true,
    disable_help_flag = true,
    args_override_self = true
)]
struct CargoLine {
    #[arg(short = 'F', long)]
    features: Vec<String>,
    #[arg(long)]
    all_features: bool,
    #[arg(long)]
    no_default_features: bool,
    /// To nextest, this is a profile of its own.
    #[arg(short = 'P', long)]
    profile: Option<String>,
    #[arg(long)]
    cargo_profile: Option<String>,
    #[arg(short, long)]
    release: bool,
    #[arg(long)]
    target: Option<String>,
    #[arg(long)]
    locked: bool,
    #[arg(long)]
    offline: bool,
    #[arg(long)]
    frozen: bool,
    #[arg(long)]
    config: Vec<String>,
    #[arg(short = 'Z')]
    unstable: Vec<String>,
    #[arg(long)]
    ignore_rust_version: bool,
    #[arg(long, alias = "all")]
    workspace: bool,

    #[arg(long)]
    lib: bool,
    #[arg(long)]
    bins: bool,
    #[arg(long)]
    bin: Vec<String>,
    #[arg(long)]
    tests: bool,
    #[arg(long)]
    test: Vec<String>,
    #[arg(long)]
    examples: bool,
    #[arg(long)]
    example: Vec<String>,
    #[arg(long)]
    benches: bool,
    #[arg(long)]
    bench: Vec<String>,
    #[arg(long)]
    all_targets: bool,
    #[arg(long)]
    doc: bool,

    filters: Vec<String>,
    #[arg(last = true)]
    for_tests: Vec<String>,
    #[arg(long, value_parser = ["default", "only", "ignored-only", "all"])]
    run_ignored: Option<String>,
    #[arg(long)]
    test_threads: Option<String>,

    /// These flags change nothing that is tested.
    #[arg(long = "verbose", short = 'v', short_alias = 'q', action = ArgAction::Count)]
    #[arg(aliases = ["quiet", "no-fail-fast", "fail-fast", "no-capture", "nocapture", "timings"])]
    #[arg(aliases = ["future-incompat-report", "cargo-quiet", "cargo-verbose"])]
    _harmless: u8,
    #[arg(long = "jobs", short = 'j', allow_hyphen_values = true)]
    #[arg(aliases = ["color", "target-dir", "message-format", "build-jobs", "retries", "no-tests"])]
    #[arg(aliases = ["status-level", "final-status-level", "failure-output", "success-output"])]
    _harmless_with_values: Vec<String>,
}

/// The error names an argument that has no equivalent here, since it may change what is tested.
pub(super) fn to_options(words: &[String], tool: TestTool) -> Result<Options, String> {
    let line = CargoLine::try_parse_from(words).map_err(|error| {
        match (error.kind(), error.get(ContextKind::InvalidArg)) {
            (ErrorKind::UnknownArgument, Some(flag)) => {
                format!("Mantic cannot do what `{flag}` does to `cargo test`")
            }
            _ => {
                let text = error.to_string();
                let first_line = text.lines().next().unwrap_or_default();
                first_line.trim_start_matches("error: ").to_owned()
            }
        }
    })?;
    let has_filter = !line.filters.is_empty();
    let ignored = match line.run_ignored.as_deref() {
        None | Some("default") => None,
        Some("all") => Some("--include-ignored".to_owned()),
        Some(_) => Some("--ignored".to_owned()),
    };
    let threads = (line.test_threads).map(|count| format!("--test-threads={count}"));
    let test_args = line.filters.into_iter().chain(ignored).chain(threads);
    let unstable = line.unstable.iter().map(|flag| format!("-Z{flag}"));
    let rust_version = (line.ignore_rust_version).then(|| "--ignore-rust-version".to_owned());
    let mut options = Options {
        features: line.features,
        all_features: line.all_features,
        no_default_features: line.no_default_features,
        profile: match tool {
            TestTool::Cargo => line.profile,
            TestTool::Nextest => line.cargo_profile,
        },
        release: line.release,
        target: line.target,
        locked: line.locked || line.frozen,
        offline: line.offline || line.frozen,
        config: line.config,
        test_workspace: line.workspace,
        lib: line.lib,
        bins: line.bins,
        bin: line.bin,
        tests: line.tests,
        test: line.test,
        examples: line.examples,
        example: line.example,
        benches: line.benches,
        bench: line.bench,
        all_targets: line.all_targets,
        doc: line.doc,
        test_args: test_args.chain(line.for_tests).collect(),
        foreign: ForeignOptions {
            cargo_flags: unstable.chain(rust_version).collect(),
            ..ForeignOptions::default()
        },
        ..Options::default()
    };
    // Given a filter before `--`, Cargo runs no doctests.
    options.tests |= has_filter && options.target_flags().is_empty();
    Ok(options)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str, tool: TestTool) -> Result<Options, String> {
        to_options(&Vec::from_iter(line.split(' ').map(str::to_owned)), tool)
    }

    #[test]
    fn each_argument_is_kept_or_harmless_or_refused() {
        let line = "-F a --frozen --no-fail-fast -j 4 --color=never --test b -- --skip slow";
        let options = read(line, TestTool::Cargo).unwrap();
        assert_eq!(options.features, ["a"]);
        assert!(options.locked && options.offline);
        assert_eq!(options.target_flags(), ["--test=b"]);
        assert_eq!(options.test_args, ["--skip", "slow"]);
        let refusal = read("--exclude other", TestTool::Cargo).unwrap_err();
        assert!(refusal.contains("`--exclude`"), "{refusal}");
    }

    #[test]
    fn nextest_has_other_words_for_profiles_and_ignored_tests() {
        let line = "--profile ci --cargo-profile fast --run-ignored all";
        let options = read(line, TestTool::Nextest).unwrap();
        assert_eq!(options.profile.as_deref(), Some("fast"));
        assert_eq!(options.test_args, ["--include-ignored"]);
        assert!(read("-E test(a)", TestTool::Nextest).is_err());
    }
}
