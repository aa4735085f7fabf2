//! A published crate, unpacked as a project of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cargo_metadata::MetadataCommand;
use tempfile::TempDir;
use walkdir::WalkDir;

#[derive(Debug)]
pub(crate) struct Subject {
    /// Holds `root`, and what the tools write beside it.
    folder: TempDir,
    pub root: PathBuf,
}

impl Subject {
    /// Fetches `NAME@VERSION` and all that its tests need, so that no timing includes a download.
    pub(crate) fn download(spec: &str) -> Result<Subject> {
        let (name, version) = spec
            .split_once('@')
            .context("write a crate as NAME@VERSION")?;
        let folder = TempDir::new()?;
        let fetcher = folder.path().join("fetcher");
        fs::create_dir_all(fetcher.join("src"))?;
        fs::write(fetcher.join("src/lib.rs"), "")?;
        let manifest =
            format!("package.name = 'fetcher'\ndependencies.{name} = '={version}'\n[workspace]");
        fs::write(fetcher.join("Cargo.toml"), manifest)?;
        let metadata = MetadataCommand::new().current_dir(&fetcher).exec()?;
        let package = metadata
            .packages
            .iter()
            .find(|package| package.name == name);
        let unpacked = package
            .context("Cargo did not fetch it")?
            .manifest_path
            .with_file_name("");

        let root = folder.path().join(name);
        copy_folder(unpacked.as_std_path(), &root)?;
        let manifest = fs::read_to_string(root.join("Cargo.toml"))?;
        if !manifest.contains("\n[workspace") {
            fs::write(root.join("Cargo.toml"), manifest + "\n[workspace]\n")?;
        }
        let subject = Subject { folder, root };
        subject.time(Command::new("cargo").arg("fetch"), &[0])?;
        Ok(subject)
    }

    /// A path for a tool's results.
    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs `command` with nothing built, and times it. It must exit with one of `codes`.
    pub(crate) fn time(&self, command: &mut Command, codes: &[i32]) -> Result<Duration> {
        let target = self.root.join("target");
        if target.exists() {
            fs::remove_dir_all(target)?;
        }
        self.run(command, codes)
    }

    /// The same, with whatever has been built.
    pub(crate) fn run(&self, command: &mut Command, codes: &[i32]) -> Result<Duration> {
        command
            .current_dir(&self.root)
            .env_remove("CARGO_TARGET_DIR")
            .env("RUST_BACKTRACE", "0");
        let started = Instant::now();
        let output = command.stdin(Stdio::null()).output()?;
        let duration = started.elapsed();
        let has_finished = output
            .status
            .code()
            .is_some_and(|code| codes.contains(&code));
        ensure!(
            has_finished,
            "{command:?} failed:\n{}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        );
        Ok(duration)
    }
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let path = entry?.into_path();
        let copy = to.join(path.strip_prefix(from)?);
        if path.is_dir() {
            fs::create_dir_all(copy)?;
        } else if path.file_stem().is_none_or(|stem| stem != "rust-toolchain") {
            fs::copy(path, copy)?;
        }
    }
    Ok(())
}
