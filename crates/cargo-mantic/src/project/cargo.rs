//! The only place that knows how to call Cargo.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::semver::Version;
use cargo_metadata::{Metadata, MetadataCommand};
use serde::{Deserialize, Serialize};

use super::options::Options;
use crate::exit::Exit;
use crate::process;

/// The oldest compiler that builds the runtime and hands doctests to a runner, as 1.x.
const OLDEST_RUST: u64 = 89;

/// How to build the scratch copy as the user would build the original.
#[derive(Debug)]
pub(crate) struct Cargo {
    /// The user's own folder, so that Cargo and rustup find the user's settings, and only once.
    pub folder: Utf8PathBuf,
    pub manifest: Utf8PathBuf,
    pub target_folder: Utf8PathBuf,
    /// The flags that choose packages, features and the profile.
    pub flags: Vec<String>,
}

/// The programs that the user has told Cargo to use, which ours must go on calling.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tools {
    pub rustc: PathBuf,
    /// The output of `rustc -vV`.
    pub rustc_version: String,
    pub rustc_wrapper: Option<PathBuf>,
    pub rustdoc: PathBuf,
    /// The target that tests are built for.
    pub triple: String,
    /// The target again, but only if the user has named one.
    pub cross_target: Option<String>,
    /// The program and arguments that go before a test's own.
    pub runner: Vec<PathBuf>,
    /// Where Cargo looks for its settings.
    pub config_files: Vec<Utf8PathBuf>,
}

fn program() -> PathBuf {
    env::var_os("CARGO").map_or("cargo".into(), PathBuf::from)
}

pub(super) fn metadata(folder: &Utf8Path, manifest: &Utf8Path) -> Result<Metadata> {
    let mut command = MetadataCommand::new();
    command
        .cargo_path(program())
        .current_dir(folder)
        .manifest_path(manifest);
    // Without dependencies, Cargo writes no Cargo.lock into the user's tree.
    command.no_deps().exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => Exit::BadInput.error(format!(
            "Cargo cannot read {manifest}:\n{}",
            stderr.trim_end()
        )),
        other => Exit::BadInput.error(format!("cannot run Cargo: {other}")),
    })
}

impl Cargo {
    /// The variables that these commands set.
    pub(crate) const OWN_VARIABLES: [&str; 2] = ["CARGO_BUILD_BUILD_DIR", "CARGO_TERM_QUIET"];

    pub(crate) fn build_flags(options: &Options) -> Vec<String> {
        let mut flags: Vec<String> = Vec::new();
        flags.extend(
            options
                .features
                .iter()
                .map(|list| format!("--features={list}")),
        );
        flags.extend(options.all_features.then(|| "--all-features".to_owned()));
        flags.extend(
            options
                .no_default_features
                .then(|| "--no-default-features".to_owned()),
        );
        flags.extend(
            options
                .profile
                .iter()
                .map(|name| format!("--profile={name}")),
        );
        flags
    }

    pub(crate) fn command(&self, verb: &str) -> Command {
        let mut command = Command::new(program());
        command
            .current_dir(&self.folder)
            .arg(verb)
            .args(&self.flags);
        command.arg("--manifest-path").arg(&self.manifest);
        command.arg("--target-dir").arg(&self.target_folder);
        command.env("CARGO_BUILD_BUILD_DIR", &self.target_folder);
        command
    }

    /// A command that prints its messages as JSON.
    pub(crate) fn command_for_json(&self, verb: &str) -> Command {
        let mut command = self.command(verb);
        command.args(["--message-format=json", "--color=never"]);
        // A quiet Cargo makes the test harness quiet too, and that drops the doctests' names.
        command.env("CARGO_TERM_QUIET", "false");
        command
    }
}

impl Tools {
    pub(crate) fn load(folder: &Utf8Path) -> Result<Tools> {
        let unreadable = |error: cargo_config2::Error| {
            let cause = anyhow::Error::new(error);
            Exit::BadInput.error(format!("cannot read Cargo's configuration: {cause:#}"))
        };
        let config = cargo_config2::Config::load_with_cwd(folder).map_err(unreadable)?;
        let beside_cargo = program().with_file_name(format!("rustc{}", env::consts::EXE_SUFFIX));
        let usual = if beside_cargo.is_file() {
            beside_cargo
        } else {
            "rustc".into()
        };
        let rustc = config.build.rustc.clone().unwrap_or(usual);
        let (rustc_version, host) = version_and_host(&rustc, folder)?;
        let cross_target = match config.build.target.as_deref() {
            None | Some([]) => None,
            Some([target]) if target.triple() == "host-tuple" => Some(host.clone()),
            Some([target]) => Some(target.triple().to_owned()),
            Some(_) => {
                let advice =
                    "Cargo is set to build several targets; choose one with CARGO_BUILD_TARGET";
                return Err(Exit::BadInput.error(advice));
            }
        };
        let triple = cross_target.clone().unwrap_or(host);
        let mut runner = Vec::new();
        if let Some(found) = config.runner(triple.as_str()).map_err(unreadable)? {
            runner.push(found.path);
            runner.extend(found.args.into_iter().map(PathBuf::from));
        }
        Ok(Tools {
            rustc_wrapper: config.build.rustc_wrapper.clone().filter(|path| path != ""),
            rustdoc: config.build.rustdoc.clone().unwrap_or("rustdoc".into()),
            rustc,
            rustc_version,
            triple,
            cross_target,
            runner,
            config_files: config_files(folder),
        })
    }

    /// The variable that sets the runner of the tests' target.
    pub(crate) fn runner_variable(&self) -> String {
        let triple = self.triple.to_uppercase().replace(['-', '.'], "_");
        format!("CARGO_TARGET_{triple}_RUNNER")
    }
}

/// Cargo's own folder, `~/.cargo` by default.
pub(super) fn home(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    home::cargo_home_with_cwd(folder.as_std_path())
        .ok()?
        .try_into()
        .ok()
}

/// The nearest comes first.
pub(super) fn config_files(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let folders = folder
        .ancestors()
        .map(|folder| folder.join(".cargo"))
        .chain(home(folder));
    folders
        .flat_map(|folder| [folder.join("config"), folder.join("config.toml")])
        .collect()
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
