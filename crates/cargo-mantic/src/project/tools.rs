//! The programs that the user has told Cargo to use, which ours must go on calling.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use camino::Utf8Path;
use cargo_metadata::cargo_platform::{Cfg, Platform};
use cargo_metadata::semver::Version;
use serde::{Deserialize, Serialize};

use super::cargo;
use super::cargo_config::{self, CargoConfig, Setting, Value};
use crate::exit::Exit;
use crate::{events, process};

/// The oldest compiler that builds the runtime and hands doctests to a runner, as 1.x.
const OLDEST_RUST: u64 = 89;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tools {
    pub rustc: PathBuf,
    /// The output of `rustc -vV`.
    pub rustc_version: String,
    pub rustc_wrapper: Option<PathBuf>,
    pub rustdoc: PathBuf,
    /// The target that tests are built for.
    pub triple: String,
    /// The target again, as the user has named it, if at all. It may be the path of a JSON file.
    pub cross_target: Option<String>,
    /// The program and arguments that go before a test's own.
    pub runner: Vec<PathBuf>,
}

impl Tools {
    /// `target` is the value of `--target`.
    pub(crate) fn load(config: &CargoConfig, target: Option<&str>) -> Result<Tools> {
        let beside_cargo =
            cargo::program().with_file_name(format!("rustc{}", env::consts::EXE_SUFFIX));
        let usual_rustc = match beside_cargo.is_file() {
            true => beside_cargo,
            false => "rustc".into(),
        };
        let rustc = tool(config, "RUSTC", "rustc").unwrap_or(usual_rustc);
        let (rustc_version, host) = version_and_host(&rustc, &config.folder)?;
        let cross_target = chosen_target(config, target, &host);
        let triple = match cross_target.as_deref().map(Utf8Path::new) {
            Some(file) if file.extension() == Some("json") => file.file_stem(),
            named => named.map(Utf8Path::as_str),
        };
        let mut tools = Tools {
            rustc_wrapper: tool(config, "RUSTC_WRAPPER", "rustc-wrapper"),
            rustdoc: tool(config, "RUSTDOC", "rustdoc").unwrap_or("rustdoc".into()),
            rustc,
            rustc_version,
            triple: triple.unwrap_or(&host).to_owned(),
            cross_target,
            runner: Vec::new(),
        };
        if let Some(setting) = tools.find_runner(config) {
            tools.runner = setting.words().iter().map(PathBuf::from).collect();
            if let Some(program) = tools.runner.first_mut() {
                *program = setting.program(&program.to_string_lossy()).into();
            }
        }
        Ok(tools)
    }

    /// The variable that sets the runner of the tests' target.
    pub(crate) fn runner_variable(&self) -> String {
        cargo_config::variable_of(&self.runner_key())
    }

    /// The flags that have Cargo run the tests with the program `name` in `folder`, where `config`
    /// would outrank [`runner_variable`](Self::runner_variable) or the `PATH` that finds it.
    pub(crate) fn runner_flags(
        &self,
        config: &CargoConfig,
        folder: &Utf8Path,
        name: &str,
    ) -> Vec<String> {
        let key = self.runner_key();
        // Cargo refuses to merge a string with a list.
        let runner = config.listed(&key).map(|setting| match setting.value {
            Value::List(_) => cargo_config::flag(&key, vec![name]),
            _ => cargo_config::flag(&key, name),
        });
        let key = ["env", "PATH", "value"];
        let path = config.listed(&key).and_then(Setting::text).map(|path| {
            let separator = if cfg!(windows) { ';' } else { ':' };
            cargo_config::flag(&key, format!("{folder}{separator}{path}"))
        });
        runner.into_iter().chain(path).collect()
    }

    fn runner_key(&self) -> [&str; 3] {
        ["target", &self.triple, "runner"]
    }

    /// The runner of the target by its name, or else that of a `cfg(..)` which holds for it.
    fn find_runner(&self, config: &CargoConfig) -> Option<Setting> {
        config.get(&self.runner_key()).or_else(|| {
            let applies = |key: &[String]| match key {
                [table, platform, name] if table == "target" && name == "runner" => platform
                    .parse::<Platform>()
                    .is_ok_and(|platform| platform.matches(&self.triple, &self.cfg(config))),
                _ => false,
            };
            let found = config.settings.iter().find(|(key, _)| applies(key));
            found.map(|(_, setting)| setting.clone())
        })
    }

    /// The `cfg` options of the target. A compiler that fails here is left for Cargo to report.
    fn cfg(&self, config: &CargoConfig) -> Vec<Cfg> {
        let flags = (config.variable("RUSTFLAGS"))
            .or_else(|| config.get(&["target", &self.triple, "rustflags"]))
            .or_else(|| config.get(&["build", "rustflags"]));
        let mut command = Command::new(&self.rustc);
        command.arg("--print=cfg").current_dir(&config.folder);
        command.args(self.cross_target.iter().map(|it| format!("--target={it}")));
        process::log_start(command.args(flags.iter().flat_map(Setting::words)));
        let printed = command.output().map(|it| it.stdout).unwrap_or_default();
        let lines = String::from_utf8_lossy(&printed).into_owned();
        lines.lines().filter_map(|it| it.parse().ok()).collect()
    }
}

/// The program that `variable` names, or else the key `build.NAME`.
fn tool(config: &CargoConfig, variable: &str, name: &str) -> Option<PathBuf> {
    let setting = (config.variable(variable)).or_else(|| config.get(&["build", name]))?;
    let program = setting.text().filter(|program| !program.is_empty())?;
    Some(setting.program(program).into())
}

/// An audit is for one target. Of several, it takes the host, whose tests can surely run.
fn chosen_target(config: &CargoConfig, flag: Option<&str>, host: &str) -> Option<String> {
    let setting = config.get(&["build", "target"]);
    let (names, base) = match (flag, &setting) {
        (Some(name), _) => (vec![name.to_owned()], &config.folder),
        (None, Some(setting)) => (setting.words(), &setting.base),
        (None, None) => return None,
    };
    let resolved = |name: String| match name.as_str() {
        "host-tuple" => host.to_owned(),
        file if file.ends_with(".json") => base.join(file).into(),
        _ => name,
    };
    let targets: Vec<String> = names.into_iter().map(resolved).collect();
    let chosen = targets.iter().find(|it| *it == host).or(targets.first())?;
    if targets.len() > 1 {
        events::warning(&format!(
            "Cargo is set to build several targets, and this audit is for {chosen}; `--target` \
             chooses another"
        ));
    }
    Some(chosen.clone())
}

/// What the compiler says of itself, and its own target. It must be recent enough for an audit.
fn version_and_host(rustc: &Path, folder: &Utf8Path) -> Result<(String, String)> {
    let unusable =
        |cause: String| Exit::BadInput.error(format!("cannot use {}: {cause}", rustc.display()));
    let mut command = Command::new(rustc);
    process::log_start(command.arg("-vV").current_dir(folder));
    let output = command
        .output()
        .map_err(|error| unusable(error.to_string()))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let field = |name: &str| text.lines().find_map(|line| line.strip_prefix(name));
    let version: Option<Version> = field("release: ").and_then(|release| release.parse().ok());
    match (version, field("host: ")) {
        (Some(version), _) if (version.major, version.minor) < (1, OLDEST_RUST) => {
            Err(unusable(format!(
                "it is Rust {version}, and an audit needs 1.{OLDEST_RUST} or later; try `cargo +stable mantic`"
            )))
        }
        (Some(_), Some(host)) => Ok((text.to_string(), host.to_owned())),
        _ => Err(unusable(
            String::from_utf8_lossy(&output.stderr).into_owned(),
        )),
    }
}
