//! The command line of cargo-mutants.

use std::time::Duration;

use camino::Utf8PathBuf;
use clap::{Args, ColorChoice, ValueEnum};

use crate::project::{Shard, TestTool, parse_seconds};

const MUTANTS: &str = "Choosing mutants";
const BUILD: &str = "Building";
const TESTS: &str = "Running tests";
const OUTPUT: &str = "Output";

#[derive(Debug, Args)]
#[command(
    after_help = "The flags about how cargo-mutants copies, builds and orders its mutants are accepted too."
)]
pub(crate) struct MutantsArgs {
    /// Read this file instead of .cargo/mutants.toml
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    pub(super) config: Option<Utf8PathBuf>,
    /// Do not read .cargo/mutants.toml
    #[arg(long)]
    pub(super) no_config: bool,
    /// List the mutants, and run no tests
    #[arg(long)]
    pub list: bool,
    /// List the files that have mutants, and run no tests
    #[arg(long)]
    pub list_files: bool,
    /// Only find out which mutants compile
    #[arg(long)]
    pub check: bool,
    /// Print Mantic's version
    #[arg(long)]
    pub version: bool,

    /// Mutate this package
    #[arg(short, long, value_name = "NAME", help_heading = MUTANTS)]
    pub(super) package: Vec<String>,
    /// Mutate every package of the workspace
    #[arg(long, help_heading = MUTANTS)]
    pub(super) workspace: bool,
    /// Mutate only files that match
    #[arg(short, long, value_name = "GLOB", help_heading = MUTANTS)]
    pub(super) file: Vec<String>,
    /// Do not mutate files that match
    #[arg(short, long, value_name = "GLOB", help_heading = MUTANTS)]
    pub(super) exclude: Vec<String>,
    /// Keep only mutants whose names match
    #[arg(short = 'F', long, value_name = "REGEX", help_heading = MUTANTS)]
    #[arg(aliases = ["regex", "examine-regex", "examine-re"])]
    pub(super) re: Vec<String>,
    /// Drop mutants whose names match
    #[arg(short = 'E', long, alias = "exclude-regex", value_name = "REGEX", help_heading = MUTANTS)]
    pub(super) exclude_re: Vec<String>,
    /// Keep only mutants in the lines that this diff touches
    #[arg(short = 'D', long, value_name = "FILE", help_heading = MUTANTS)]
    pub(super) in_diff: Option<Utf8PathBuf>,
    /// Test only part K of N, counted from 0
    #[arg(long, value_name = "K/N", help_heading = MUTANTS)]
    pub shard: Option<Shard>,
    /// Make no mutants in the calls of these functions
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = MUTANTS)]
    pub(super) skip_calls: Vec<String>,
    /// Whether to make none in the calls of `with_capacity` [default: true]
    #[arg(long, value_name = "BOOL", help_heading = MUTANTS)]
    pub(super) skip_calls_defaults: Option<bool>,
    /// Also return this error from functions that return a Result
    #[arg(long, value_name = "EXPRESSION", help_heading = MUTANTS)]
    pub(super) error: Vec<String>,

    /// Turn on these features
    #[arg(long, value_name = "LIST", help_heading = BUILD)]
    pub(super) features: Vec<String>,
    /// Turn on every feature
    #[arg(long, help_heading = BUILD)]
    pub(super) all_features: bool,
    /// Leave the default features off
    #[arg(long, help_heading = BUILD)]
    pub(super) no_default_features: bool,
    /// Build with this Cargo profile
    #[arg(long, value_name = "NAME", help_heading = BUILD)]
    pub(super) profile: Option<String>,
    /// Whether to test the mutants that only a denied lint refuses [default: false]
    #[arg(long, value_name = "BOOL", help_heading = BUILD)]
    pub(super) cap_lints: Option<bool>,
    /// An argument for Cargo
    #[arg(short = 'C', long, value_name = "ARG", allow_hyphen_values = true, help_heading = BUILD)]
    pub(super) cargo_arg: Vec<String>,

    /// An argument for `cargo test`
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, help_heading = TESTS)]
    pub(super) cargo_test_arg: Vec<String>,
    /// More arguments for `cargo test`
    #[arg(last = true, value_name = "ARGS")]
    pub(super) cargo_test_args: Vec<String>,
    /// Run the tests of these packages
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = TESTS)]
    pub(super) test_package: Vec<String>,
    /// Whether to run the tests of every package [default: false]
    #[arg(long, value_name = "BOOL", help_heading = TESTS)]
    pub(super) test_workspace: Option<bool>,
    /// Read the arguments as this tool does, and run the tests that it would
    #[arg(long, value_name = "TOOL", help_heading = TESTS)]
    pub(super) test_tool: Option<TestTool>,
    /// Stop a test after this long
    #[arg(short, long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = TESTS)]
    pub(super) timeout: Option<Duration>,
    /// Without --timeout, give a test at least this long [default: 20]
    #[arg(long, value_name = "SECONDS", help_heading = TESTS)]
    pub(super) minimum_test_timeout: Option<f64>,

    /// Also print the caught mutants
    #[arg(short = 'v', long, help_heading = OUTPUT)]
    pub(super) caught: bool,
    /// Also print the unviable mutants
    #[arg(short = 'V', long, help_heading = OUTPUT)]
    pub(super) unviable: bool,
    /// Print a list as JSON
    #[arg(long, help_heading = OUTPUT)]
    pub(super) json: bool,
    /// Print each listed mutant's diff
    #[arg(long, help_heading = OUTPUT)]
    pub(super) diff: bool,
    /// Whether printed names have lines and columns [default: true]
    #[arg(long, value_name = "BOOL", help_heading = OUTPUT)]
    pub(super) line_col: Option<bool>,
    /// Print no times among the results
    #[arg(long, help_heading = OUTPUT)]
    pub(super) no_times: bool,
    /// Whether to print annotations for GitHub
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = OUTPUT)]
    pub annotations: Annotations,
    /// Whether to use colours
    #[arg(long, value_name = "WHEN", help_heading = OUTPUT)]
    pub colors: Option<ColorChoice>,

    /// The flags about how cargo-mutants copies, builds, orders and logs its mutants.
    #[arg(long = "in-place", hide = true, action = clap::ArgAction::Count)]
    #[arg(aliases = ["no-copy-target", "leak-dirs", "shuffle", "no-shuffle", "iterate", "all-logs"])]
    _without_effect: u8,
    #[arg(
        long = "jobs",
        short = 'j',
        short_alias = 'L',
        value_name = "VALUE",
        hide = true
    )]
    #[arg(aliases = ["copy-target", "copy-vcs", "copy_git", "gitignore", "level", "baseline"])]
    #[arg(aliases = ["build-timeout", "build-timeout-multiplier", "timeout-multiplier"])]
    #[arg(aliases = ["jobserver", "jobserver-tasks", "sharding"])]
    _without_effect_with_values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Annotations {
    Auto,
    None,
    Github,
}
