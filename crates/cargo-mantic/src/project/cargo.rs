//! How Cargo is called to build.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Metadata, MetadataCommand};

use crate::exit::Exit;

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

pub(super) fn program() -> PathBuf {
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

    /// The package with all that it depends on for `triple`. This may write its lock file.
    pub(crate) fn resolve(&self, triple: &str) -> Result<Metadata> {
        let flags = [
            self.flags.clone(),
            vec![format!("--filter-platform={triple}")],
        ];
        let mut command = MetadataCommand::new();
        command
            .cargo_path(program())
            .current_dir(&self.folder)
            .manifest_path(&self.manifest);
        command
            .other_options(flags.concat())
            .exec()
            .map_err(|error| match error {
                cargo_metadata::Error::CargoMetadata { stderr } => Exit::BadInput.error(format!(
                    "Cargo cannot get the crate:\n{}",
                    stderr.trim_end()
                )),
                other => Exit::BadInput.error(format!("cannot run Cargo: {other}")),
            })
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

/// Cargo's own folder, `~/.cargo` by default.
pub(super) fn home(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    home::cargo_home_with_cwd(folder.as_std_path())
        .ok()?
        .try_into()
        .ok()
}
