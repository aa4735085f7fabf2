//! Runs Cargo on the scratch copy, and collects what the build leaves.

use std::collections::{BTreeMap, BTreeSet};
use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::fmt;
use std::process::Command;
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, Message, Target};
use mantic_runtime::table::Mark;

use super::capture::{self, BrokenDoctest, CAPTURES_VARIABLE, Capture};
use super::catalog::Catalog;
use super::plan::{Plan, SCRATCH_VARIABLE};
use super::roles::{RUNNER, RUSTC, RUSTDOC};
use super::slots::{MAX_SLOTS, Slots};
use super::{record, runtime};
use crate::digest::digest;
use crate::exit::Exit;
use crate::files;
use crate::mutate::Selection;
use crate::process::Group;
use crate::project::{Cargo, Packages, Scratch, Settings, Tools, Workspace};
use crate::table::Table;
use crate::terminal::{self, Progress};

#[derive(Debug)]
pub(crate) struct Builder<'a> {
    scratch: &'a Scratch,
    cargo: Cargo,
    plan: Plan,
    has_library: bool,
    test_dependencies: BTreeSet<String>,
}

/// What to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Only enough to learn what the mutants are.
    List,
    /// Every test, with every mutant in it.
    Instrumented,
    /// The copy as it stands, without probes.
    Plain { doctests: bool },
}

#[derive(Debug)]
pub(crate) struct Built {
    pub catalog: Catalog,
    pub captures: Vec<Capture>,
    /// The test programs that Cargo built.
    pub artifacts: Vec<Artifact>,
    pub broken_doctests: Vec<BrokenDoctest>,
    pub slot_count: u32,
    /// The slots that ran inside the compiler or a build script.
    pub ran_while_building: BTreeMap<u32, Mark>,
    pub duration: Duration,
}

/// Why there is no build.
#[derive(Debug)]
pub(crate) enum Unbuilt {
    /// The compiler or a build script refused the code, with this output.
    Rejected(String),
    TimedOut,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        workspace: &Workspace,
        packages: &Packages<'_>,
        settings: &Settings,
        selection: Selection,
        scratch: &'a Scratch,
    ) -> Result<Builder<'a>> {
        let mut roots: Vec<Utf8PathBuf> = Vec::new();
        let targets = packages.mutated.iter().flat_map(|package| &package.targets);
        for target in targets.clone().filter(|target| is_production(target)) {
            match target.src_path.strip_prefix(workspace.root()) {
                Ok(root) => roots.push(root.to_owned()),
                Err(_) => terminal::warning(&format!(
                    "{} has no mutants, because it is outside the workspace's folder",
                    target.src_path
                )),
            }
        }
        let manifest = scratch.copy_of(&workspace.manifest).ok_or_else(|| {
            Exit::BadInput.error(format!(
                "this package is outside its workspace's folder; run this in {}",
                workspace.root()
            ))
        })?;
        let cargo = Cargo {
            folder: workspace.folder.clone(),
            manifest,
            target_folder: scratch.layout.build(),
            flags: [
                packages.flags.clone(),
                Cargo::build_flags(&settings.options),
            ]
            .concat(),
        };
        let plan = Plan {
            version: own_version()?,
            tools: Tools::load(&workspace.folder)?,
            tree: scratch.tree.clone(),
            probes: true,
            roots,
            rules: settings.rules(),
            selection,
        };
        let has_library = targets
            .clone()
            .any(|target| is_production(target) && !target.is_bin());
        let test_dependencies = packages.test_dependencies();
        let builder = Builder {
            scratch,
            cargo,
            plan,
            has_library,
            test_dependencies,
        };
        builder.prepare()?;
        Ok(builder)
    }

    /// Drops a build that cannot be used again, and puts this program where Cargo will find it.
    fn prepare(&self) -> Result<()> {
        let layout = &self.scratch.layout;
        let earlier: Option<Plan> = files::read_json(Plan::path(layout)).ok();
        let has_room = Slots::load(layout).is_ok_and(|slots| slots.used < MAX_SLOTS / 4);
        if !has_room || earlier.is_none_or(|earlier| earlier.version != self.plan.version) {
            for stale in ["plan.json", "slots.json", "table", "runtime", "records"] {
                files::remove(layout.state(stale))?;
            }
        }
        if !layout.state("table").exists() {
            Table::create(&layout.state("table"), MAX_SLOTS)?.reset(None, true, u64::MAX)?;
        }
        files::create_folder(layout.temporary("bin"))?;
        for role in [RUSTC, RUSTDOC, RUNNER] {
            files::link(env::current_exe()?, self.role_path(role))?;
        }
        Ok(())
    }

    pub(crate) fn tools(&self) -> &Tools {
        &self.plan.tools
    }

    /// Builds `goal`, giving up after `patience`.
    pub(crate) fn build(
        &self,
        goal: Goal,
        patience: Option<Duration>,
        progress: Option<&Progress>,
    ) -> Result<Result<Built, Unbuilt>> {
        let layout = &self.scratch.layout;
        let plan = Plan {
            probes: !matches!(goal, Goal::Plain { .. }),
            ..self.plan.clone()
        };
        files::write_if_changed(Plan::path(layout), &serde_json::to_vec(&plan)?)?;
        files::empty_folder(layout.temporary("captures"))?;
        let (messages, log) = (
            layout.temporary("cargo.json"),
            layout.temporary("cargo.log"),
        );
        let mut command = self.command(goal)?;
        command
            .stdout(files::create(&messages)?)
            .stderr(files::create(&log)?);
        let give_up = |elapsed: Duration| {
            if let Some(progress) = progress
                && let Some(step) = files::read_output(&log).ok().as_deref().and_then(last_step)
            {
                progress.describe(step);
            }
            patience.is_some_and(|patience| elapsed > patience)
        };
        let finished = thread::scope(|scope| {
            if goal == Goal::Instrumented {
                // Only a head start, while Cargo gets going. The wrapper reports any failure.
                let Tools {
                    rustc,
                    cross_target,
                    ..
                } = self.tools();
                scope.spawn(|| {
                    runtime::compiled(layout, rustc, &self.cargo.folder, cross_target.as_deref())
                });
            }
            Group::spawn(&mut command)?.wait(give_up)
        })?;
        if finished.status.is_none() {
            return Ok(Err(Unbuilt::TimedOut));
        }
        let heard = Heard::from_messages(&files::read_output(&messages)?);
        if !finished.succeeded() {
            return self
                .explain_failure(heard.errors, &files::read_output(&log)?)
                .map(Err);
        }
        let records = heard
            .records
            .iter()
            .map(files::read_json)
            .collect::<Result<_>>()?;
        let slot_count = Slots::load(layout)?.used;
        let marks = Table::open(&layout.state("table"))?.marks(0..slot_count)?;
        let mut captures: Vec<Capture> =
            capture::read_all(&layout.temporary("captures"), "capture")?;
        for capture in &mut captures {
            self.give_back_environment(&mut capture.environment)?;
        }
        Ok(Ok(Built {
            catalog: Catalog {
                test_dependencies: self.test_dependencies.clone(),
                ..Catalog::gather(records, &self.scratch.tree)?
            },
            captures,
            artifacts: heard.artifacts,
            broken_doctests: capture::read_all(&layout.temporary("captures"), "broken")?,
            slot_count,
            ran_while_building: marks.into_iter().collect(),
            duration: finished.duration,
        }))
    }

    fn command(&self, goal: Goal) -> Result<Command> {
        let arguments: &[&str] = match goal {
            Goal::List if self.has_library => &["check", "--lib", "--bins", "--tests"],
            Goal::List => &["check", "--bins", "--tests"],
            Goal::Plain { doctests: false } => &["test", "--tests"],
            Goal::Instrumented | Goal::Plain { doctests: true } => &["test"],
        };
        let mut command = self.cargo.command(arguments);
        command.envs(self.own_variables()?);
        Ok(command)
    }

    fn own_variables(&self) -> Result<Vec<(String, OsString)>> {
        let layout = &self.scratch.layout;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [layout.temporary("bin").into()]
            .into_iter()
            .chain(env::split_paths(&inherited));
        let path = env::join_paths(folders).context("the target folder cannot be put in PATH")?;
        Ok(vec![
            ("RUSTC_WRAPPER".to_owned(), self.role_path(RUSTC).into()),
            ("RUSTDOC".to_owned(), self.role_path(RUSTDOC).into()),
            // Cargo splits a runner at spaces, so it is found by name and not by path.
            (self.plan.tools.runner_variable(), RUNNER.into()),
            ("PATH".to_owned(), path),
            (SCRATCH_VARIABLE.to_owned(), layout.folder.clone().into()),
            (
                CAPTURES_VARIABLE.to_owned(),
                layout.temporary("captures").into(),
            ),
            (layout.table_variable(), layout.state("table").into()),
        ])
    }

    /// Takes out of a test's environment what only the build needed, and turns the paths that
    /// Cargo's configuration has made from the user's tree into paths in the copy.
    fn give_back_environment(&self, environment: &mut Vec<(OsString, OsString)>) -> Result<()> {
        for (name, value) in environment.iter_mut() {
            if name == "PATH" {
                let own = self.scratch.layout.temporary("bin");
                *value = env::join_paths(env::split_paths(value).filter(|folder| *folder != own))?;
            } else if env::var_os(&name).as_ref() != Some(value)
                && let Some(path) = value.to_str().map(Utf8PathBuf::from)
                && !path.starts_with(&self.scratch.layout.folder)
                && let Some(copy) = self.scratch.copy_of(&path)
            {
                *value = copy.into();
            }
        }
        let own = self.own_variables()?.into_iter().map(|(name, _)| name);
        for name in own
            .chain(Cargo::OWN_VARIABLES.map(String::from))
            .filter(|name| name != "PATH")
        {
            environment.retain(|(present, _)| *present != *name);
            environment.extend(env::var_os(&name).map(|value| (name.into(), value)));
        }
        Ok(())
    }

    fn explain_failure(&self, errors: String, log: &str) -> Result<Unbuilt> {
        let layout = &self.scratch.layout;
        let from_cargo = log.find("error").map_or(log, |start| &log[start..]);
        let output = format!("{errors}{from_cargo}");
        let output = output
            .trim_end()
            .replace(self.scratch.tree.as_str(), self.scratch.original.as_str());
        let is_out_of_resources = ["No space left on device", "Disk quota exceeded", "SIGKILL"];
        if let Ok(cause) = files::read(layout.temporary(super::roles::FAILURE)) {
            return Err(Exit::Internal.error(cause));
        } else if is_out_of_resources.iter().any(|sign| output.contains(sign)) {
            return Err(Exit::Internal.error(format!(
                "the build ran out of disk space or memory:\n\n{output}"
            )));
        } else if errors.is_empty()
            && !log.contains("failed to run custom build command")
            && !log.contains("Doc-tests")
        {
            return Err(Exit::BadInput.error(format!("Cargo cannot start the build:\n\n{output}")));
        }
        Ok(Unbuilt::Rejected(output))
    }

    fn role_path(&self, role: &str) -> Utf8PathBuf {
        self.scratch
            .layout
            .temporary("bin")
            .join(format!("{role}{EXE_SUFFIX}"))
    }
}

/// What Cargo's JSON messages say.
#[derive(Debug, Default)]
struct Heard {
    records: BTreeSet<String>,
    artifacts: Vec<Artifact>,
    errors: String,
}

impl Heard {
    fn from_messages(messages: &str) -> Heard {
        let mut heard = Heard::default();
        for message in Message::parse_stream(messages.as_bytes()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) if artifact.profile.test => {
                    heard.artifacts.push(artifact)
                }
                Message::CompilerMessage(message) => {
                    let diagnostic = message.message;
                    heard
                        .records
                        .extend(record::announced_path(&diagnostic.message).map(str::to_owned));
                    let rendered = diagnostic.rendered.unwrap_or_default();
                    let is_error = matches!(
                        diagnostic.level,
                        DiagnosticLevel::Error | DiagnosticLevel::Ice
                    );
                    if is_error && !heard.errors.contains(&rendered) {
                        heard.errors.push_str(&rendered);
                    }
                }
                _ => {}
            }
        }
        heard
    }
}

fn is_production(target: &Target) -> bool {
    !(target.is_test() || target.is_bench() || target.is_example() || target.is_custom_build())
}

/// The last thing that Cargo has said it is doing, without the path after it.
fn last_step(log: &str) -> Option<&str> {
    let verbs = [
        "Compiling ",
        "Checking ",
        "Doc-tests ",
        "Downloading ",
        "Updating ",
        "Blocking ",
    ];
    let line = log
        .lines()
        .map(str::trim)
        .rfind(|line| verbs.iter().any(|verb| line.starts_with(verb)))?;
    line.split(" (").next()
}

fn own_version() -> Result<String> {
    let program = env::current_exe()?.metadata()?;
    let time = program
        .modified()?
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    Ok(digest(&[
        env!("CARGO_PKG_VERSION"),
        &format!("{} {time:?}", program.len()),
    ]))
}

impl fmt::Display for Unbuilt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unbuilt::Rejected(output) => {
                write!(
                    formatter,
                    "the project does not build, even without mutants:\n\n{output}"
                )
            }
            Unbuilt::TimedOut => formatter.write_str("the build took too long"),
        }
    }
}
