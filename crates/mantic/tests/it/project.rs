//! A user's package around one file of `tests/fixtures`, built by Cargo in the release profile.
//!
//! All share a target folder, and switch debug assertions for the package alone, so that the
//! macros are compiled once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub(crate) const CRATE: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) const DEBUG_ASSERTIONS: &str = "-Cdebug-assertions=on";

pub(crate) struct Project {
    name: &'static str,
    folder: PathBuf,
}

impl Project {
    /// `name` must be unique among the tests. `source` becomes `src/{target}`.
    pub(crate) fn new(name: &'static str, source: impl AsRef<Path>, target: &str) -> Project {
        let path = Path::new(CRATE).join("tests/fixtures").join(source);
        // Edition 2021 shows that generated code does not depend on the user's edition.
        Project::with_text(name, &fs::read_to_string(path).unwrap(), target, 2021)
    }

    pub(crate) fn with_text(name: &'static str, text: &str, target: &str, edition: u16) -> Project {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("projects")
            .join(name);
        let manifest = format!(
            r#"
            [package]
            name = "{name}"
            edition = "{edition}"

            [features]
            default = ["std"]
            alloc = ["mantic/alloc"]
            std = ["mantic/std"]
            drive = ["mantic/drive"]

            [dependencies]
            mantic = {{ path = '{CRATE}', default-features = false }}

            [profile.release]
            overflow-checks = true

            [workspace]
            "#
        );
        let root = Path::new(CRATE);
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(root.join("../../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        fs::write(folder.join("src").join(target), text).unwrap();
        Project { name, folder }
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub(crate) fn target(&self) -> PathBuf {
        self.folder.with_file_name("target")
    }

    pub(crate) fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([subcommand, "--release", "--offline", "--quiet"])
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", self.target())
            .env_remove("MANTIC_ORACLES");
        cargo
    }

    /// The program that was last built.
    pub(crate) fn program(&self) -> Command {
        let mut program = Command::new(self.target().join("release").join(self.name));
        program.env_remove("MANTIC_ORACLES");
        program
    }
}

#[track_caller]
pub(crate) fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}\n{}",
        text(&output.stderr)
    );
    output
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().to_owned()
}
