//! The options that are both flags and keys of `.cargo/mantic.toml`.

use std::num::NonZeroUsize;
use std::time::Duration;

use camino::Utf8PathBuf;
use cargo_metadata::Package;
use clap::Args;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::digest::digest;
use crate::mutate::Operator;

const MUTANTS: &str = "Choosing mutants";
const BUILD: &str = "Building";
const TARGETS: &str = "Choosing tests";
const TESTS: &str = "Running tests";

#[derive(Clone, Debug, Default, PartialEq, Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// Mutate and test this package
    #[arg(short, long, value_name = "NAME", help_heading = MUTANTS)]
    pub package: Vec<String>,
    /// Mutate and test every package of the workspace
    #[arg(long, help_heading = MUTANTS)]
    pub workspace: bool,
    /// Mutate only files that match; a glob without `/` matches at any depth
    #[arg(short, long, value_name = "GLOB", help_heading = MUTANTS)]
    pub file: Vec<String>,
    /// Do not mutate files that match
    #[arg(short, long, value_name = "GLOB", help_heading = MUTANTS)]
    pub exclude: Vec<String>,
    /// Keep only mutants whose names match
    #[arg(short = 'F', long, value_name = "REGEX", help_heading = MUTANTS)]
    pub re: Vec<String>,
    /// Drop mutants whose names match
    #[arg(short = 'E', long, value_name = "REGEX", help_heading = MUTANTS)]
    pub exclude_re: Vec<String>,
    /// Use only these operators [default: all but perturb]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = MUTANTS)]
    pub operators: Vec<Operator>,
    /// Keep only mutants in the lines that this diff touches; `-` reads standard input
    #[arg(short = 'D', long, value_name = "FILE", help_heading = MUTANTS)]
    #[serde(skip)]
    pub in_diff: Option<Utf8PathBuf>,
    /// Keep only mutants in the lines that have changed since the branch left this git revision
    #[arg(long, value_name = "REV", conflicts_with = "in_diff", help_heading = MUTANTS)]
    #[serde(skip)]
    pub since: Option<String>,
    /// Also test the mutants that need a build of their own, such as those in constants
    #[arg(long, help_heading = MUTANTS)]
    pub compile_time: bool,

    /// Turn on these features
    #[arg(long, value_name = "LIST", help_heading = BUILD)]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long, help_heading = BUILD)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long, help_heading = BUILD)]
    pub no_default_features: bool,
    /// Build with this Cargo profile
    #[arg(long, value_name = "NAME", help_heading = BUILD)]
    pub profile: Option<String>,
    /// Build with the release profile
    #[arg(long, conflicts_with = "profile", help_heading = BUILD)]
    pub release: bool,
    /// Build the tests for this target
    #[arg(long, value_name = "TRIPLE", help_heading = BUILD)]
    pub target: Option<String>,
    /// Fail if Cargo.lock is out of date
    #[arg(long, help_heading = BUILD)]
    pub locked: bool,
    /// Keep Cargo from using the network
    #[arg(long, help_heading = BUILD)]
    pub offline: bool,
    /// Override a setting of Cargo's, or add a file of them
    #[arg(long, value_name = "KEY=VALUE|PATH", help_heading = BUILD)]
    pub config: Vec<String>,

    /// Run the library's unit tests
    #[arg(long, help_heading = TARGETS)]
    pub lib: bool,
    /// Run the unit tests of every program
    #[arg(long, help_heading = TARGETS)]
    pub bins: bool,
    /// Run the unit tests of this program
    #[arg(long, value_name = "NAME", help_heading = TARGETS)]
    pub bin: Vec<String>,
    /// Run the unit tests and the integration tests
    #[arg(long, help_heading = TARGETS)]
    pub tests: bool,
    /// Run this integration test
    #[arg(long, value_name = "NAME", help_heading = TARGETS)]
    pub test: Vec<String>,
    /// Run the tests in every example
    #[arg(long, help_heading = TARGETS)]
    pub examples: bool,
    /// Run the tests in this example
    #[arg(long, value_name = "NAME", help_heading = TARGETS)]
    pub example: Vec<String>,
    /// Run every benchmark once, as a test
    #[arg(long, help_heading = TARGETS)]
    pub benches: bool,
    /// Run this benchmark once, as a test
    #[arg(long, value_name = "NAME", help_heading = TARGETS)]
    pub bench: Vec<String>,
    /// Run all of the above
    #[arg(long, help_heading = TARGETS)]
    pub all_targets: bool,
    /// Run only the doctests
    #[arg(long, help_heading = TARGETS)]
    pub doc: bool,
    /// Leave out the tests whose names contain this
    #[arg(long, value_name = "TEST", help_heading = TARGETS)]
    pub skip: Vec<String>,
    /// Arguments for the tests, such as filters or --include-ignored
    #[arg(last = true, value_name = "ARGS")]
    pub test_args: Vec<String>,

    /// Run this many tests at once [default: the number of CPUs]
    #[arg(short, long, value_name = "N", help_heading = TESTS)]
    pub jobs: Option<NonZeroUsize>,
    /// Stop a test after this long [default: 5 s plus 20 times its unmutated time]
    #[arg(short, long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = TESTS)]
    #[serde(deserialize_with = "read_seconds")]
    pub timeout: Option<Duration>,
    /// Run every test that could catch a mutant, and not only until one does
    #[arg(long, help_heading = TESTS)]
    pub matrix: bool,
    /// Neither use nor keep the results of earlier audits
    #[arg(long, help_heading = TESTS)]
    pub no_cache: bool,

    #[arg(skip)]
    pub accept: Vec<Accepted>,
    #[arg(skip)]
    pub accept_suspects: Vec<Accepted>,
    #[arg(skip)]
    pub skip_calls: Vec<String>,
    #[arg(skip)]
    pub error_values: Vec<String>,
    #[arg(skip)]
    pub test_package: Vec<String>,
    #[arg(skip)]
    pub test_workspace: bool,
    /// The flag is in `GateArgs`, since only some commands have it.
    #[arg(skip)]
    #[serde(deserialize_with = "read_percent")]
    pub min_score: Option<f64>,
    #[arg(skip)]
    #[serde(skip)]
    pub foreign: ForeignOptions,
}

/// What only cargo-mutants' file and command line can ask for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct ForeignOptions {
    /// Flags that each call of Cargo gets as they are.
    pub cargo_flags: Vec<String>,
    /// Those of [`Options::file`] that need not match a file.
    pub optional_globs: Vec<String>,
    /// Whether the arguments of `with_capacity` have mutants.
    pub mutates_capacities: bool,
    /// Whether there are only the mutants that cargo-mutants makes, which may be none at all.
    pub has_their_mutants: bool,
    /// Whether a survivor that a denied lint refuses is unviable.
    pub keeps_lints: bool,
    /// Whether a mutant meets only the tests of its own package.
    pub only_own_tests: bool,
    /// The least time that a test with a mutant is given.
    pub least_timeout: Duration,
}

/// A survivor or a suspect that the user has judged harmless.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Accepted {
    pub id: String,
    pub reason: String,
}

impl Options {
    /// The features of `package` that the user has turned on.
    pub(crate) fn features_of(&self, package: &Package) -> Vec<String> {
        let listed = self.features.iter().flat_map(|it| it.split([',', ' ']));
        let listed =
            Vec::from_iter(listed.map(|it| it.trim_start_matches(&format!("{}/", package.name))));
        let is_on = |name: &&String| self.all_features || listed.contains(&name.as_str());
        package.features.keys().filter(is_on).cloned().collect()
    }

    /// These options, with `weaker` filling in. Lists add up, except that a choice of packages, of
    /// operators or of targets replaces a weaker one.
    pub(crate) fn over(mut self, weaker: Options) -> Options {
        if self.target_flags().is_empty() {
            self = Options {
                lib: weaker.lib,
                bins: weaker.bins,
                bin: weaker.bin,
                tests: weaker.tests,
                test: weaker.test,
                examples: weaker.examples,
                example: weaker.example,
                benches: weaker.benches,
                bench: weaker.bench,
                all_targets: weaker.all_targets,
                doc: weaker.doc,
                ..self
            };
        }
        if self.profile.is_none() && !self.release {
            (self.profile, self.release) = (weaker.profile, weaker.release);
        }
        if self.package.is_empty() && !self.workspace {
            self.package = weaker.package;
            self.workspace = weaker.workspace;
        }
        if self.operators.is_empty() {
            self.operators = weaker.operators;
        }
        Options {
            file: [self.file, weaker.file].concat(),
            exclude: [self.exclude, weaker.exclude].concat(),
            re: [self.re, weaker.re].concat(),
            exclude_re: [self.exclude_re, weaker.exclude_re].concat(),
            compile_time: self.compile_time || weaker.compile_time,
            features: [self.features, weaker.features].concat(),
            all_features: self.all_features || weaker.all_features,
            no_default_features: self.no_default_features || weaker.no_default_features,
            target: self.target.or(weaker.target),
            locked: self.locked || weaker.locked,
            offline: self.offline || weaker.offline,
            // In these two lists the last one wins.
            test_args: [weaker.test_args, self.test_args].concat(),
            config: [weaker.config, self.config].concat(),
            jobs: self.jobs.or(weaker.jobs),
            skip: [self.skip, weaker.skip].concat(),
            timeout: self.timeout.or(weaker.timeout),
            matrix: self.matrix || weaker.matrix,
            no_cache: self.no_cache || weaker.no_cache,
            accept: [self.accept, weaker.accept].concat(),
            accept_suspects: [self.accept_suspects, weaker.accept_suspects].concat(),
            skip_calls: [self.skip_calls, weaker.skip_calls].concat(),
            error_values: [self.error_values, weaker.error_values].concat(),
            test_package: [self.test_package, weaker.test_package].concat(),
            test_workspace: self.test_workspace || weaker.test_workspace,
            min_score: self.min_score.or(weaker.min_score),
            foreign: ForeignOptions {
                cargo_flags: [self.foreign.cargo_flags, weaker.foreign.cargo_flags].concat(),
                optional_globs: [self.foreign.optional_globs, weaker.foreign.optional_globs]
                    .concat(),
                mutates_capacities: self.foreign.mutates_capacities
                    || weaker.foreign.mutates_capacities,
                ..self.foreign
            },
            ..self
        }
    }

    /// Cargo's flags for how to build.
    pub(crate) fn build_flags(&self) -> Vec<String> {
        let mut flags = cargo_flags(
            &[
                ("all-features", self.all_features),
                ("no-default-features", self.no_default_features),
                ("release", self.release),
                ("locked", self.locked),
                ("offline", self.offline),
            ],
            &[
                ("features", &self.features),
                ("profile", self.profile.as_slice()),
                ("target", self.target.as_slice()),
                ("config", &self.config),
            ],
        );
        flags.extend_from_slice(&self.foreign.cargo_flags);
        flags
    }

    /// The flags that choose the targets of `cargo test`. Empty for its default.
    pub(crate) fn target_flags(&self) -> Vec<String> {
        cargo_flags(
            &[
                ("lib", self.lib),
                ("bins", self.bins),
                ("tests", self.tests),
                ("examples", self.examples),
                ("benches", self.benches),
                ("all-targets", self.all_targets),
                ("doc", self.doc),
            ],
            &[
                ("bin", &self.bin),
                ("test", &self.test),
                ("example", &self.example),
                ("bench", &self.bench),
            ],
        )
    }

    /// A hash that two audits of `packages` share if they choose their mutants alike, whatever their
    /// diffs are.
    pub(crate) fn selection_digest(&self, packages: &[&Package]) -> String {
        let names = Vec::from_iter(packages.iter().map(|package| package.name.as_str()));
        let filters = [&self.file, &self.exclude, &self.re, &self.exclude_re];
        let features = (&self.features, self.all_features, self.no_default_features);
        let kinds = (
            &self.operators,
            self.compile_time,
            self.foreign.has_their_mutants,
        );
        let selection = json!([names, filters, features, kinds, self.target]);
        digest(&[env!("CARGO_PKG_VERSION"), &selection.to_string()])
    }

    pub(crate) fn job_count(&self) -> usize {
        let available = || std::thread::available_parallelism().ok();
        self.jobs.or_else(available).map_or(1, NonZeroUsize::get)
    }
}

fn cargo_flags(switches: &[(&str, bool)], lists: &[(&str, &[String])]) -> Vec<String> {
    let mut flags = Vec::new();
    for (name, values) in lists {
        flags.extend(values.iter().map(|value| format!("--{name}={value}")));
    }
    let switched_on = switches.iter().filter(|(_, is_on)| *is_on);
    flags.extend(switched_on.map(|(name, _)| format!("--{name}")));
    flags
}

fn seconds(number: f64) -> Result<Duration, &'static str> {
    let duration = Duration::try_from_secs_f64(number).ok();
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a number of seconds above 0")
}

pub(crate) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    seconds(text.parse().unwrap_or(f64::NAN))
}

fn read_seconds<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    seconds(f64::deserialize(input)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}

fn percent(number: f64) -> Result<f64, &'static str> {
    let is_valid = (0.0..=100.0).contains(&number);
    is_valid
        .then_some(number)
        .ok_or("expected a percentage from 0 to 100")
}

pub(crate) fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text);
    percent(number.parse().unwrap_or(f64::NAN))
}

fn read_percent<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    percent(f64::deserialize(input)?)
        .map(Some)
        .map_err(serde::de::Error::custom)
}
