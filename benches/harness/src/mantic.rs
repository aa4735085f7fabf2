//! The command under measurement.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use cargo_metadata::MetadataCommand;

use crate::in_workspace;
use crate::subject::Subject;

/// The path of a `cargo-mantic` program.
#[derive(Debug)]
pub struct Mantic(pub PathBuf);

impl Mantic {
    /// The exit codes of an audit that has reached its end.
    pub const FINISHED: &[i32] = &[0, 2, 3, 7];

    /// Makes a release build of this workspace's command.
    pub fn build() -> Result<Mantic> {
        let workspace = in_workspace("");
        let mut build = Command::new("cargo");
        build
            .current_dir(&workspace)
            .args(["build", "--release", "--package=cargo-mantic"]);
        ensure!(build.status()?.success(), "cargo-mantic does not build");
        let metadata = MetadataCommand::new()
            .current_dir(workspace)
            .no_deps()
            .exec()?;
        let program = metadata.target_directory.join("release/cargo-mantic");
        Ok(Mantic(program.into()))
    }

    /// The command, with its results going to `mantic` beside the subject.
    pub fn command(&self, subject: &Subject) -> Command {
        let mut command = Command::new(&self.0);
        command.arg("-o").arg(subject.beside("mantic"));
        command
    }
}
