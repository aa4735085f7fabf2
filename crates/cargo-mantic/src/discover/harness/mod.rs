//! The scratch package in which the type is documented, driven, and its suspects' tests are tried.

mod manifest;
mod run;
mod source;
mod verify;

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message};
use mantic_discover::{Role, SOURCES};

pub(super) use manifest::Dependencies;
pub(super) use run::UnverifiedSuspect;
pub(super) use verify::formatted;

use super::plan::Plan;
use crate::digest::digest;
use crate::events;
use crate::exit::Exit;
use crate::process::{
    Contained, Elsewhere, Group, Launcher, Mode, Output, Policy, ResourceLimits, Sandbox,
};
use crate::project::{Cargo, CargoConfig, ConfigPaths, Workspace};
use crate::{files, secrets};

const CALL_LIMITS: ResourceLimits = ResourceLimits {
    memory: Some(2 << 30),
    file_size: Some(64 << 20),
    stack: None,
};

/// Each build drops every operation that has an error, so few are needed.
const MAX_BUILDS: usize = 12;

#[derive(Debug)]
pub(super) struct Harness {
    folder: Utf8PathBuf,
    cargo: Cargo,
    /// The libraries that have been built.
    libraries: Vec<Artifact>,
    /// The user's folders that the calls may read.
    readable: Vec<PathBuf>,
    sandbox: Sandbox,
}

/// The output of one run of Cargo.
struct Build {
    succeeded: bool,
    artifacts: Vec<Artifact>,
    errors: Vec<Diagnostic>,
    log: String,
}

impl Harness {
    /// Writes the package, and builds what it depends on.
    pub(super) fn create(
        workspace: &Workspace,
        dependencies: &Dependencies,
        mode: Mode,
    ) -> Result<Harness> {
        let folder = workspace.own_folder().join("discover");
        files::create_folder(&folder)?;
        let folder = folder.canonicalize_utf8()?;
        let sandbox = Sandbox::open(folder.as_ref(), mode)?;
        let package = folder.join("harness");
        write_embedded_crates(&package.join("embedded"))?;
        write(
            &package.join("Cargo.toml"),
            &dependencies.manifest(workspace)?,
        )?;
        write(&package.join("src/lib.rs"), "")?;
        write(&package.join("tests/suspects.rs"), "")?;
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
        let mut harness = Harness {
            cargo: Cargo {
                folder: workspace.folder.clone(),
                manifest: package.join("Cargo.toml"),
                target_folder: folder.join("build"),
                flags: Vec::from_iter(
                    paths
                        .lock_file()
                        .map(|_| ConfigPaths::lock_file_flag(&lock_file)),
                ),
            },
            folder,
            libraries: Vec::new(),
            readable: libraries.chain([workspace.root().into()]).collect(),
            sandbox,
        };
        let build = harness.run_cargo(harness.cargo.command_for_json("build"), &["--lib"])?;
        if !build.succeeded {
            return Err(
                Exit::Baseline.error(format!("the crate does not build:\n{}", build.report()))
            );
        }
        harness.libraries = build.artifacts;
        Ok(harness)
    }

    /// rustdoc's JSON for the built library that `is_it` accepts.
    pub(super) fn document(&self, is_it: &dyn Fn(&Artifact) -> bool) -> Result<serde_json::Value> {
        let is_library =
            |it: &&Artifact| !it.target.is_custom_build() && !it.target.is_proc_macro();
        let library = self
            .libraries
            .iter()
            .filter(is_library)
            .rfind(|it| is_it(it));
        let library = library
            .ok_or_else(|| Exit::BadInput.error("the type's package has no ordinary library"))?;
        let name = format!("{}.json", library.target.name.replace('-', "_"));
        let places = || {
            let entries = self
                .cargo
                .target_folder
                .read_dir_utf8()
                .into_iter()
                .flatten()
                .flatten();
            let folders = entries
                .map(|it| it.into_path())
                .chain([self.cargo.target_folder.clone()]);
            folders
                .map(|it| it.join("doc").join(&name))
                .filter(|it| it.is_file())
        };
        places().try_for_each(files::remove)?;
        let mut command = self.cargo.command_for_json("rustdoc");
        command.args(["--lib", "--package", &library.package_id.repr, "--"]);
        command.args([
            "-Zunstable-options",
            "--output-format=json",
            "--cap-lints=allow",
        ]);
        // Without this flag, rustdoc drops the traits of a type that is returned but not exported.
        command.arg("--document-private-items");
        // This names one crate, so that the others are built as on any stable compiler.
        command.env("RUSTC_BOOTSTRAP", library.target.name.replace('-', "_"));
        let build = self.run_cargo(command, &[])?;
        let Some(path) = places().next() else {
            return Err(Exit::Baseline.error(format!(
                "rustdoc cannot read the crate:\n{}",
                build.report()
            )));
        };
        let text = files::read(&path)?;
        let mut parser = serde_json::Deserializer::from_str(&text);
        parser.disable_recursion_limit();
        let json = serde::Deserialize::deserialize(&mut parser);
        json.map_err(|error| {
            Exit::BadInput.error(format!("cannot read rustdoc's output in {path}: {error}"))
        })
    }

    /// Builds the program, and takes from the plan what does not compile.
    pub(super) fn build(
        &self,
        plan: &mut Plan,
        subject: &str,
        words: &[String],
    ) -> Result<Utf8PathBuf> {
        for attempt in 1..=MAX_BUILDS {
            tracing::debug!(
                attempt,
                operations = plan.operations.len(),
                "building the harness"
            );
            write(
                &self.package().join("src/main.rs"),
                &source::program(plan, subject, words),
            )?;
            let build = self.run_cargo(self.cargo.command_for_json("build"), &["--bins"])?;
            if let Some(program) = build.program() {
                return Ok(program);
            }
            let mut blamed = Vec::from_iter(build.errors.iter().filter_map(|error| {
                Some((
                    source::operation_at(line_in(error, "main.rs")?, plan)?,
                    error,
                ))
            }));
            let type_error = build
                .errors
                .iter()
                .find(|it| line_in(it, "main.rs") == Some(source::SUBJECT_LINE));
            if let Some(error) = type_error {
                return Err(Exit::BadInput.error(format!(
                    "`{subject}` is not a valid type: {}",
                    error.message
                )));
            }
            if blamed.is_empty() {
                anyhow::bail!("the harness does not build:\n{}", build.report());
            }
            blamed.sort_by_key(|it| std::cmp::Reverse(it.0));
            blamed.dedup_by_key(|it| it.0);
            for (position, error) in blamed {
                let operation = &mut plan.operations[position];
                let is_about_call = ["trait bound", "type annotations"]
                    .iter()
                    .any(|it| error.message.contains(it));
                if operation.observers.len() > 1 && !is_about_call {
                    tracing::debug!(
                        "`{}` falls back to another observer: {}",
                        operation.name,
                        error.message
                    );
                    operation.observers.remove(0);
                    operation.call = operation.observer().code.clone();
                } else {
                    if let Role::Contract(rule) = &operation.role {
                        events::warning(&format!("cannot check that {rule}: {}", error.message));
                    }
                    let name = operation.name.clone();
                    plan.omit(
                        &format!("its call does not compile: {}", error.message),
                        |it| it.name == name,
                    );
                }
            }
        }
        anyhow::bail!("the harness still does not build after {MAX_BUILDS} attempts")
    }

    fn package(&self) -> Utf8PathBuf {
        self.folder.join("harness")
    }

    /// A launcher for generated calls. The harness may also write in the folders `kept`.
    fn launcher(&self, kept: Vec<PathBuf>) -> Result<Launcher> {
        let policy = Policy {
            kept,
            undone: Vec::new(),
            elsewhere: Elsewhere::Nothing {
                readable: self.readable.clone(),
            },
        };
        Launcher::new(&self.sandbox, Arc::new(policy), &[])
    }

    fn run_cargo(&self, mut command: Command, arguments: &[&str]) -> Result<Build> {
        let (output, log) = (self.output()?, self.output()?);
        command
            .args(arguments)
            .stdout(output.stream()?)
            .stderr(log.stream()?);
        let mut build = Build {
            succeeded: Group::spawn(command)?.wait(|_| false)?.succeeded(),
            artifacts: Vec::new(),
            errors: Vec::new(),
            log: log.whole()?,
        };
        for message in Message::parse_stream(output.whole()?.as_bytes()) {
            match message.context("cannot read Cargo's output")? {
                Message::CompilerArtifact(artifact) => build.artifacts.push(artifact),
                Message::CompilerMessage(it) if it.message.level == DiagnosticLevel::Error => {
                    build.errors.push(it.message);
                }
                _ => {}
            }
        }
        Ok(build)
    }

    fn output(&self) -> Result<Output> {
        Output::new_in(self.folder.as_ref())
    }
}

/// A command that runs `program` in the launcher's own folder, and without the user's secrets.
fn command_for_calls(program: &Utf8Path, launcher: &Launcher) -> Contained {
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
    fn program(&self) -> Option<Utf8PathBuf> {
        let mut programs = self.artifacts.iter().filter(|_| self.succeeded);
        let tests = programs.clone().find(|it| it.profile.test);
        tests
            .or_else(|| programs.find(|it| it.executable.is_some()))?
            .executable
            .clone()
    }

    fn report(&self) -> String {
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
fn line_in(error: &Diagnostic, file: &str) -> Option<usize> {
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

/// Writes the source of `mantic-discover` and `mantic-core`, unless this version is there already.
fn write_embedded_crates(folder: &Utf8Path) -> Result<()> {
    let version = digest(&Vec::from_iter(SOURCES.iter().map(|it| it.1)));
    if files::read(folder.join("version")).is_ok_and(|it| it == version) {
        return Ok(());
    }
    tracing::debug!("writing the embedded crates to {folder}");
    files::empty_folder(folder)?;
    for (path, text) in SOURCES {
        write(&folder.join(path), text)?;
    }
    for (package, manifest) in manifest::EMBEDDED {
        write(&folder.join(package).join("Cargo.toml"), manifest)?;
    }
    write(&folder.join("version"), &version)
}

fn write(path: &Utf8Path, text: &str) -> Result<()> {
    files::create_folder(path.parent().unwrap_or(path))?;
    files::write_if_changed(path, text.as_bytes())
}
