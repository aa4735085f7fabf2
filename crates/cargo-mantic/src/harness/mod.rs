//! A scratch package that depends on the crate under test. Generated calls are built in it, and run
//! from it in the sandbox.

mod embedded;
mod manifest;
mod place;
mod plain_tests;
mod subject;

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

pub(crate) use manifest::{Dependencies, Origin};
pub(crate) use plain_tests::{PlainTest, TestResult, formatted, formatted_for};
pub(crate) use subject::Subject;

use crate::process::{
    Contained, Elsewhere, Group, Launcher, Mode, Output, Policy, ResourceLimits, Sandbox,
};
use crate::project::{Cargo, CargoConfig, ConfigPaths, Workspace};
use crate::{files, secrets};

pub(crate) const CALL_LIMITS: ResourceLimits = ResourceLimits {
    memory: Some(2 << 30),
    file_size: Some(64 << 20),
    stack: None,
};

#[derive(Debug)]
pub(crate) struct Harness<'a> {
    /// The package's name, and that of its folder.
    pub name: String,
    /// The folder of all harnesses, which share their builds.
    pub folder: Utf8PathBuf,
    pub cargo: Cargo,
    pub sandbox: &'a Sandbox,
    /// The user's folders that the calls may read.
    readable: Vec<PathBuf>,
}

/// The output of one run of Cargo or of the compiler.
#[derive(Debug)]
pub(crate) struct Build {
    /// The program or the test program, if the build has succeeded and made one.
    pub program: Option<Utf8PathBuf>,
    pub errors: Vec<Diagnostic>,
    pub log: String,
}

fn folder_of_harnesses(workspace: &Workspace) -> Result<Utf8PathBuf> {
    let folder = workspace.own_folder().join("discover");
    files::create_folder(&folder)?;
    Ok(folder.canonicalize_utf8()?)
}

/// The sandbox of a command that runs nothing but harnesses.
pub(crate) fn open_sandbox(workspace: &Workspace, mode: Mode) -> Result<Sandbox> {
    Sandbox::open(folder_of_harnesses(workspace)?.as_ref(), mode)
}

impl<'a> Harness<'a> {
    /// Writes the package, with nothing in it yet.
    pub(crate) fn create(
        workspace: &Workspace,
        sandbox: &'a Sandbox,
        name: &str,
        manifest: &str,
    ) -> Result<Harness<'a>> {
        let folder = folder_of_harnesses(workspace)?;
        let package = folder.join(name);
        embedded::write_crates(&folder.join("embedded"))?;
        write(&package.join("Cargo.toml"), manifest)?;
        write(&package.join("src/lib.rs"), "")?;
        // The project's lock file keeps the versions that its own tests get.
        let (paths, lock_file) = (
            ConfigPaths::of(&CargoConfig::load(&workspace.folder, &[])?),
            package.join("Cargo.lock"),
        );
        let usual_lock_file = workspace.root().join("Cargo.lock");
        files::remove(&lock_file)?;
        if let Ok(versions) = std::fs::read(paths.lock_file().unwrap_or(&usual_lock_file)) {
            files::write(&lock_file, versions)?;
        } else {
            tracing::debug!(
                "the project has no lock file, so Cargo resolves the harness's versions"
            );
        }
        let libraries = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let libraries = env::split_paths(&libraries).filter(|folder| folder.is_absolute());
        let lock_file_flag = paths
            .lock_file()
            .map(|_| ConfigPaths::lock_file_flag(&lock_file));
        Ok(Harness {
            name: name.to_owned(),
            cargo: Cargo {
                folder: workspace.folder.clone(),
                manifest: package.join("Cargo.toml"),
                target_folder: folder.join("build"),
                flags: Vec::from_iter(lock_file_flag),
            },
            folder,
            sandbox,
            readable: libraries.chain([workspace.root().into()]).collect(),
        })
    }

    /// Writes the file at `path` in the package.
    pub(crate) fn write(&self, path: &str, text: &str) -> Result<()> {
        write(&self.folder.join(&self.name).join(path), text)
    }

    /// A launcher for generated calls. The harness may also write in the folders `kept`.
    pub(crate) fn launcher(&self, kept: Vec<PathBuf>) -> Result<Launcher> {
        let policy = Policy {
            kept,
            undone: Vec::new(),
            is_offline: true,
            elsewhere: Elsewhere::Nothing {
                readable: self.readable.clone(),
            },
        };
        Launcher::new(self.sandbox, Arc::new(policy), &[])
    }

    pub(crate) fn run_cargo(&self, mut command: Command, arguments: &[&str]) -> Result<Build> {
        let (output, log) = (self.output()?, self.output()?);
        command
            .args(arguments)
            .stdout(output.stream()?)
            .stderr(log.stream()?);
        let succeeded = Group::spawn(command)?.wait(|_| false)?.succeeded();
        let (mut programs, mut errors) = (Vec::new(), Vec::new());
        for message in Message::parse_stream(output.whole()?.as_bytes()) {
            match message.context("cannot read Cargo's output")? {
                Message::CompilerArtifact(it) => {
                    programs.extend(it.executable.map(|path| (it.profile.test, path)))
                }
                Message::CompilerMessage(it) if it.message.level == DiagnosticLevel::Error => {
                    errors.push(it.message)
                }
                _ => {}
            }
        }
        let program = programs
            .into_iter()
            .max()
            .filter(|_| succeeded)
            .map(|it| it.1);
        Ok(Build {
            program,
            errors,
            log: log.whole()?,
        })
    }

    /// Runs a compiler, which is to make `output`.
    pub(crate) fn run_rustc(&self, mut command: Command, output: &Utf8Path) -> Result<Build> {
        let log = self.output()?;
        command
            .current_dir(&self.cargo.folder)
            .args(["--error-format=json", "-o", output.as_str()])
            .stderr(log.stream()?);
        let succeeded = Group::spawn(command)?.wait(|_| false)?.succeeded();
        let mut errors: Vec<Diagnostic> = log
            .whole()?
            .lines()
            .filter_map(|it| serde_json::from_str(it).ok())
            .collect();
        errors.retain(|it| it.level == DiagnosticLevel::Error);
        Ok(Build {
            program: succeeded.then(|| output.to_owned()),
            errors,
            log: String::new(),
        })
    }

    pub(crate) fn output(&self) -> Result<Output> {
        Output::new_in(self.folder.as_ref())
    }
}

/// A command that runs `program` in the launcher's own folder, and without the user's secrets.
pub(crate) fn command_for_calls(program: &Utf8Path, launcher: &Launcher) -> Contained {
    let mut command = Command::new(program);
    command
        .current_dir(launcher.temporary_folder())
        .envs(secrets::variables().map(|name| (name, secrets::MASK)))
        .env("TMPDIR", launcher.temporary_folder())
        .env("RUST_BACKTRACE", "0")
        // The test harness would look for the terminal's description in the user's home.
        .env_remove("TERM");
    let mut command = launcher.contain(command);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

impl Build {
    pub(crate) fn report(&self) -> String {
        let errors = self
            .errors
            .iter()
            .take(5)
            .filter_map(|it| it.rendered.as_deref());
        let is_not_progress = |line: &&str| {
            !["Compiling", "Checking", "Download", "Updating"]
                .iter()
                .any(|it| line.trim_start().starts_with(it))
        };
        let log = Vec::from_iter(self.log.lines().filter(is_not_progress)).join("\n");
        secrets::mask(&(String::from_iter(errors) + &log))
    }
}

/// The line of `file` that an error is about, or that of the macro call that led to it.
pub(crate) fn line_in(error: &Diagnostic, file: &str) -> Option<usize> {
    let notes = error.children.iter().flat_map(|it| &it.spans);
    let mut spans = Vec::from_iter(error.spans.iter().chain(notes));
    spans.sort_by_key(|it| !it.is_primary);
    spans.into_iter().find_map(|span| {
        let outermost =
            std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span)).last()?;
        outermost
            .file_name
            .ends_with(file)
            .then_some(outermost.line_start)
    })
}

fn write(path: &Utf8Path, text: &str) -> Result<()> {
    files::create_folder(path.parent().unwrap_or(path))?;
    files::write_if_changed(path, text.as_bytes())
}
