//! A published crate or one of the examples, as a project of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::in_workspace;

/// A subject takes the place of the last one in its folder, and inherits what was built for that.
#[derive(Debug)]
pub struct Subject {
    /// Holds `root`, and what the tools write beside it.
    folder: PathBuf,
    pub root: PathBuf,
}

impl Subject {
    /// Fetches `NAME@VERSION` and all that its tests need, so that no timing includes a download.
    pub fn download(spec: &str, folder: &Path) -> Result<Subject> {
        let (name, version) = spec
            .split_once('@')
            .context("write a crate as NAME@VERSION")?;
        fs::create_dir_all(folder)?;
        // This unpacks the crate. A dependency on it would need a library.
        let info = Command::new("cargo")
            .args(["info", spec])
            .current_dir(folder)
            .output()?;
        ensure!(
            info.status.success(),
            "{}",
            String::from_utf8_lossy(&info.stderr)
        );
        let home = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cargo")))
            .context("Cargo has no home folder")?;
        let registries = fs::read_dir(home.join("registry/src"))?.flatten();
        let mut places = registries.map(|it| it.path().join(format!("{name}-{version}")));
        let unpacked = places
            .find(|it| it.is_dir())
            .context("Cargo did not fetch it")?;

        let subject = Subject::copy(&unpacked, folder)?;
        if !subject.read("Cargo.toml")?.contains("\n[workspace") {
            subject.append("Cargo.toml", "[workspace]")?;
        }
        subject.run(Command::new("cargo").arg("fetch"), &[0])?;
        Ok(subject)
    }

    /// Copies one of this workspace's examples that depend on nothing but the library.
    pub fn example(name: &str, folder: &Path) -> Result<Subject> {
        let subject = Subject::copy(&in_workspace("examples").join(name), folder)?;
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n");
        subject.write("Cargo.toml", &manifest)?;
        subject.add_library()?;
        Ok(subject)
    }

    fn copy(original: &Path, folder: &Path) -> Result<Subject> {
        let subject = Subject::empty(folder)?;
        copy_folder(original, &subject.root)?;
        Ok(subject)
    }

    pub fn empty(folder: &Path) -> Result<Subject> {
        let root = folder.join("project");
        fs::create_dir_all(&root)?;
        for entry in fs::read_dir(&root)? {
            match entry?.path() {
                path if path.ends_with("target") => {}
                path if path.is_dir() => fs::remove_dir_all(path)?,
                path => fs::remove_file(path)?,
            }
        }

        let folder = folder.to_owned();
        Ok(Subject { folder, root })
    }

    /// Adds this workspace's library with its driver, and the versions that they are locked to.
    pub fn add_library(&self) -> Result<()> {
        let library = in_workspace("crates/mantic");
        let table = format!("[dependencies.mantic]\npath = {library:?}\nfeatures = ['drive']");
        self.append("Cargo.toml", &table)?;
        fs::copy(in_workspace("Cargo.lock"), self.root.join("Cargo.lock"))?;
        Ok(())
    }

    pub fn read(&self, file: &str) -> Result<String> {
        fs::read_to_string(self.root.join(file)).with_context(|| format!("cannot read {file}"))
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        fs::write(self.root.join(file), text).with_context(|| format!("cannot write {file}"))
    }

    pub fn append(&self, file: &str, lines: &str) -> Result<()> {
        self.write(file, &format!("{}\n{lines}\n", self.read(file)?))
    }

    /// Replaces `old`, which must stand in the file exactly once.
    pub fn replace(&self, file: &str, old: &str, new: &str) -> Result<()> {
        let text = self.read(file)?;
        let count = text.matches(old).count();
        ensure!(count == 1, "{file} has `{old}` {count} times, and not once");
        self.write(file, &text.replace(old, new))
    }

    /// A path for a tool's results.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Runs `command` with nothing built, and times it. It must exit with one of `codes`.
    pub fn time(&self, command: &mut Command, codes: &[i32]) -> Result<Duration> {
        self.clean()?;
        self.run(command, codes)
    }

    /// The same, with whatever has been built.
    pub fn run(&self, command: &mut Command, codes: &[i32]) -> Result<Duration> {
        let started = Instant::now();
        let output = self.prepare(command).output()?;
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

    /// Removes all that has been built.
    pub fn clean(&self) -> Result<()> {
        let target = self.root.join("target");
        if target.exists() {
            fs::remove_dir_all(target)?;
        }
        Ok(())
    }

    /// Makes `command` run on this project.
    pub fn prepare<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .env_remove("CARGO_TARGET_DIR")
            // A subject's survivors are no news for the job that measures it.
            .env_remove("GITHUB_STEP_SUMMARY")
            .env("RUST_BACKTRACE", "0")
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
