//! The settings of cargo-mutants, as its `.cargo/mutants.toml` has them.

use camino::Utf8PathBuf;
use serde::Deserialize;

use super::cargo_line::{self, TestTool};
use super::options::{ForeignOptions, Options};

/// The keys about how cargo-mutants copies, builds and orders its mutants. They change no verdict.
const KEYS_WITHOUT_EFFECT: &[&str] = &[
    "build_timeout_multiplier",
    "copy_target",
    "copy_vcs",
    "emit_diffs",
    "gitignore",
    "sharding",
    "timeout_multiplier",
];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct MutantsConfig {
    pub examine_globs: Vec<String>,
    pub exclude_globs: Vec<String>,
    pub examine_re: Vec<String>,
    pub exclude_re: Vec<String>,
    pub skip_calls: Vec<String>,
    pub skip_calls_defaults: Option<bool>,
    pub error_values: Vec<String>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub profile: Option<String>,
    pub cap_lints: bool,
    pub additional_cargo_args: Vec<String>,
    pub additional_cargo_test_args: Vec<String>,
    pub test_package: Vec<String>,
    pub test_workspace: bool,
    pub test_tool: TestTool,
    pub minimum_test_timeout: Option<f64>,
    pub output: Option<Utf8PathBuf>,
    #[serde(flatten)]
    others: toml::Table,
}

impl MutantsConfig {
    /// The keys that cargo-mutants 27 does not have.
    pub(crate) fn unknown_keys(&self) -> Vec<&str> {
        let keys = self.others.keys().map(String::as_str);
        keys.filter(|key| !KEYS_WITHOUT_EFFECT.contains(key))
            .collect()
    }

    /// The options that mean the same for any audit. The error is about one of Cargo's arguments.
    pub(crate) fn into_options(self) -> Result<Options, String> {
        let line = [self.additional_cargo_args, self.additional_cargo_test_args].concat();
        let own = Options {
            foreign: ForeignOptions {
                optional_globs: self.examine_globs.clone(),
                mutates_capacities: self.skip_calls_defaults == Some(false),
                ..ForeignOptions::default()
            },
            file: self.examine_globs,
            exclude: self.exclude_globs,
            re: self.examine_re,
            exclude_re: self.exclude_re,
            skip_calls: self.skip_calls,
            error_values: self.error_values,
            features: self.features,
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            profile: self.profile,
            test_package: self.test_package,
            test_workspace: self.test_workspace,
            ..Options::default()
        };
        Ok(own.over(cargo_line::to_options(&line, self.test_tool)?))
    }
}
