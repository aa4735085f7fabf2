//! From cargo-mutants' flags, file and variables to the options of an audit.

use std::env;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::args::MutantsArgs;
use crate::exit::Exit;
use crate::files;
use crate::mutate::Operator;
use crate::project::{self, MUTANTS_FILE, MutantsConfig, Options, Settings, TestTool};

const OPERATORS: [Operator; 8] = [
    Operator::Body,
    Operator::Arithmetic,
    Operator::Bitwise,
    Operator::Comparison,
    Operator::Logic,
    Operator::Unary,
    Operator::Match,
    Operator::Field,
];

const OUTPUT_VARIABLE: &str = "CARGO_MUTANTS_OUTPUT";
const TIMEOUT_VARIABLE: &str = "CARGO_MUTANTS_MINIMUM_TEST_TIMEOUT";
const USUAL_LEAST_TIMEOUT: f64 = 20.0;

#[derive(Debug)]
pub(crate) struct Translation {
    pub settings: Settings,
    /// The folder that `mutants.out` goes in, unless `--output` names one.
    pub output: Utf8PathBuf,
}

/// `root` is the workspace's.
pub(crate) fn translate(args: &MutantsArgs, root: &Utf8Path) -> Result<Translation> {
    let mut config = with_flags(read_config(args, root)?, args);
    let variable = env::var(OUTPUT_VARIABLE).ok().map(Utf8PathBuf::from);
    let output = variable.or(config.output.take());
    let (test_tool, keeps_lints) = (config.test_tool, !config.cap_lints);
    let least_timeout = least_timeout(args, &config)?;
    let mut options = Options {
        package: args.package.clone(),
        workspace: args.workspace && args.package.is_empty(),
        in_diff: args.in_diff.clone(),
        timeout: args.timeout,
        operators: OPERATORS.into(),
        compile_time: true,
        ..(config.into_options()).map_err(|cause| Exit::BadInput.error(cause))?
    };
    options.foreign.has_their_mutants = true;
    options.foreign.keeps_lints = keeps_lints;
    options.foreign.least_timeout = least_timeout;
    options.foreign.only_own_tests = !options.test_workspace && options.test_package.is_empty();
    if test_tool == TestTool::Nextest {
        refuse_default_filter(root)?;
        // nextest runs no doctests.
        options.tests |= options.target_flags().is_empty();
    }
    Ok(Translation {
        settings: Settings::new(options)?,
        output: output.unwrap_or_else(|| root.to_owned()),
    })
}

fn read_config(args: &MutantsArgs, root: &Utf8Path) -> Result<MutantsConfig> {
    let path = match &args.config {
        None if args.no_config => return Ok(MutantsConfig::default()),
        None => root.join(MUTANTS_FILE),
        Some(path) if path.is_file() => path.clone(),
        Some(path) => return Err(Exit::BadInput.error(format!("there is no file {path}"))),
    };
    let config = project::read_mutants_config(&path)?;
    match config.unknown_keys().first() {
        None => Ok(config),
        Some(key) => Err(Exit::BadInput.error(format!(
            "cannot use {path}: cargo-mutants 27 has no key `{key}`"
        ))),
    }
}

/// `config` with the flags merged in, by cargo-mutants' rules.
fn with_flags(mut config: MutantsConfig, args: &MutantsArgs) -> MutantsConfig {
    let test_args = [&args.cargo_test_arg[..], &args.cargo_test_args].concat();
    for (list, flags) in [
        (&mut config.examine_globs, &args.file),
        (&mut config.exclude_globs, &args.exclude),
        (&mut config.examine_re, &args.re),
        (&mut config.exclude_re, &args.exclude_re),
        (&mut config.skip_calls, &args.skip_calls),
        (&mut config.error_values, &args.error),
        (&mut config.features, &args.features),
        (&mut config.additional_cargo_args, &args.cargo_arg),
        (&mut config.additional_cargo_test_args, &test_args),
    ] {
        list.splice(..0, flags.iter().cloned());
    }
    config.all_features |= args.all_features;
    config.no_default_features |= args.no_default_features;
    config.profile = args.profile.clone().or(config.profile);
    config.skip_calls_defaults = args.skip_calls_defaults.or(config.skip_calls_defaults);
    config.cap_lints = args.cap_lints.unwrap_or(config.cap_lints);
    config.test_tool = args.test_tool.unwrap_or(config.test_tool);
    if !args.test_package.is_empty() {
        (config.test_package, config.test_workspace) = (args.test_package.clone(), false);
    }
    config.test_workspace = args.test_workspace.unwrap_or(config.test_workspace);
    config
}

fn least_timeout(args: &MutantsArgs, config: &MutantsConfig) -> Result<Duration> {
    let variable = env::var(TIMEOUT_VARIABLE).ok();
    let seconds = (args.minimum_test_timeout)
        .or(variable.map(|text| text.parse().unwrap_or(f64::NAN)))
        .or(config.minimum_test_timeout);
    Duration::try_from_secs_f64(seconds.unwrap_or(USUAL_LEAST_TIMEOUT))
        .map_err(|_| Exit::BadInput.error("the minimum test timeout must be a number of seconds"))
}

/// Only nextest can evaluate its filters, and without one, other tests would run than are meant.
fn refuse_default_filter(root: &Utf8Path) -> Result<()> {
    let path = root.join(".config/nextest.toml");
    let text = files::read_text(&path).unwrap_or_default();
    if text
        .lines()
        .any(|line| line.trim_start().starts_with("default-filter"))
    {
        return Err(Exit::BadInput.error(format!(
            "Mantic cannot apply the `default-filter` of {path}; choose the tests with \
             `--test-tool cargo -- --tests -- --skip NAME`"
        )));
    }
    Ok(())
}
