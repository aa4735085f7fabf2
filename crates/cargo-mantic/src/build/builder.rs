//! Runs Cargo on the scratch copy.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::capture::TestInvocation;
use super::collect::DamagedState;
use super::kind::{BuildFailure, BuildKind, BuildSubset, Effort};
use super::messages::{CargoOutput, last_step};
use super::plan::{Mode, Plan, SparedMacros};
use super::result::{Binaries, BuildInfo};
use super::roots::Roots;
use super::shared_files;
use super::slots::{MAX_SLOTS, Slots};
use super::targets::Targets;
use super::unit::is_library;
use super::{collect, declared, doctests, environment, plan_inputs, runtime, stamps, version};
use crate::events::Stage;
use crate::exit::Exit;
use crate::mutate::Selection;
use crate::process::{Finished, Group, Launcher, Output, ResourceLimits};
use crate::project::{
    Cargo, CargoConfig, Ignored, Options, Packages, Scratch, Settings, TestArguments, Tools,
    Workspace,
};
use crate::table::{Setting, Table};
use crate::{debug_log, files};

#[derive(Debug)]
pub(crate) struct Builder<'a> {
    scratch: &'a Scratch,
    cargo: Cargo,
    plan: Plan,
    roots: Roots,
    targets: Targets,
    /// What the doctests' harness must know, in order to compile the right ones.
    ignored: Ignored,

    mutated_crates: BTreeSet<String>,
    test_dependencies: BTreeSet<String>,
    /// What [`keep_macro_probes`](Self::keep_macro_probes) was last given.
    macro_mutants: (BTreeSet<String>, BTreeSet<String>),
    /// The Rust files of the packages that are tested.
    pub sources: Vec<Utf8PathBuf>,
}

/// The programs of the latest build. Each build overwrites the one before, so this borrows the
/// [`Builder`]: while the programs can be run, no other build can start.
#[derive(Debug)]
pub(crate) struct Programs<'b> {
    builder: &'b Builder<'b>,
    binaries: Binaries,
}

/// The programs of an optimised build.
#[derive(Debug)]
pub(crate) struct Optimised {
    /// The test programs, which replace those that were at these paths.
    pub made: Vec<PathBuf>,
    /// The doctests, whose first programs stay where they are.
    pub doctests: Vec<TestInvocation>,
}

pub(crate) type BuildResult<'b> = Result<(BuildInfo, Programs<'b>), BuildFailure>;

/// How to run a build in the sandbox.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Confined<'a> {
    pub launcher: &'a Launcher,
    /// How long the build may take. One that loops in a macro never ends.
    pub timeout: Option<Duration>,
    pub limits: ResourceLimits,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        workspace: &Workspace,
        packages: &Packages<'_>,
        settings: &Settings,
        selection: Selection,
        scratch: &'a Scratch,
    ) -> Result<Builder<'a>> {
        let manifest = scratch.copy_of(&workspace.manifest).ok_or_else(|| {
            let root = workspace.root();
            Exit::BadInput.error(format!(
                "this package is outside its workspace's directory; run this in {root}"
            ))
        })?;
        let options = &settings.options;
        let config = CargoConfig::load(&workspace.folder, &options.config)?;
        let tools = Tools::load(&config, options.target.as_deref())?;
        let with_one_target = Options {
            target: tools.cross_target.clone(),
            ..options.clone()
        };
        let flags = [
            packages.flags.clone(),
            with_one_target.build_flags(),
            scratch.config_flags(&config)?,
            environment::flags(&scratch.layout, &tools, &config),
        ];
        let all_targets = workspace
            .metadata
            .packages
            .iter()
            .flat_map(|package| &package.targets);
        let libraries = all_targets.filter(|target| is_library(target));
        let dylib_count = libraries.clone().filter(|it| it.is_dylib()).count();
        let roots = Roots::of(workspace, packages, options);
        let builder = Builder {
            scratch,
            cargo: Cargo {
                folder: workspace.folder.clone(),
                manifest,
                target_folder: scratch.layout.build(),
                flags: flags.concat(),
            },
            plan: Plan {
                version: version::of_this_program()?,
                tools,
                tree: scratch.tree.clone(),
                table_variable: scratch.layout.table_variable(),
                mode: Mode::Mutants,
                roots: roots.files.clone(),
                libraries: libraries
                    .map(|target| target.name.replace('-', "_"))
                    .collect(),
                has_oracles: false,
                keeps_lints: options.foreign.keeps_lints,
                keeps_debug_information: false,
                has_dylibs: dylib_count > 1,
                observing: None,
                optimises: BTreeSet::new(),
                effort: Effort::default(),
                optimised_doctests: BTreeSet::new(),
                macro_packages: BTreeSet::new(),
                spared_macros: SparedMacros::Named(BTreeSet::new()),
                rules: settings.rules(),
                selection,
            },
            roots,
            targets: Targets {
                chosen: options.target_flags(),
                added_tests: Vec::new(),
                has_library: packages
                    .mutated
                    .iter()
                    .flat_map(|package| &package.targets)
                    .any(is_library),
            },
            ignored: TestArguments::parse(&options.test_args).ignored,
            macro_mutants: Default::default(),
            mutated_crates: packages.mutated_crates(),
            test_dependencies: packages.test_dependencies(),
            sources: packages.tested_sources(workspace, &scratch.files),
        };
        builder.drop_stale_state()?;
        Ok(builder)
    }

    fn drop_stale_state(&self) -> Result<()> {
        let layout = &self.scratch.layout;
        let earlier: Option<Plan> = files::read_json(Plan::path(layout)).ok();
        let is_usable = earlier.is_some_and(|earlier| earlier.version == self.plan.version)
            && Slots::load(layout).is_ok_and(|slots| slots.used < MAX_SLOTS / 4)
            && Table::is_whole(&layout.state("table"), MAX_SLOTS)
            && !stamps::show_damage(layout);
        if is_usable {
            Ok(())
        } else {
            self.start_afresh()
        }
    }

    fn start_afresh(&self) -> Result<()> {
        tracing::debug!("starting with an empty build folder and cache");
        let layout = &self.scratch.layout;
        stamps::forget(layout)?;
        for stale in [
            shared_files::plan,
            shared_files::plan_parts,
            shared_files::slots,
            shared_files::runtimes,
            shared_files::records,
        ] {
            files::remove(stale(layout))?;
        }
        files::empty_folder(layout.build())?;
        files::empty_folder(layout.cache(""))?;
        let recording = Setting {
            recording: true,
            ..Setting::default()
        };
        Table::create(&layout.state("table"), MAX_SLOTS)?.reset(recording)
    }

    pub(crate) fn tools(&self) -> &Tools {
        &self.plan.tools
    }

    /// Has later builds keep the debug information, which is otherwise left out to save time.
    pub(crate) fn keep_debug_information(&mut self) {
        self.plan.keeps_debug_information = true;
    }

    /// Has later plain builds fail on a denied lint, which they otherwise pass over.
    pub(crate) fn keep_lints(&mut self) {
        self.plan.keeps_lints = true;
    }

    /// Has later builds put no probes into the exported macros that may have caused `errors`. Returns
    /// whether that can make a difference.
    pub(crate) fn spare_exported_macros(&mut self, errors: &str) -> bool {
        let exports = |file: &Utf8PathBuf| {
            files::read(self.scratch.tree.join(file))
                .is_ok_and(|text| text.contains("macro_export"))
        };
        let before = self.plan.spared_macros.clone();
        if !self.plan.rules.like_cargo_mutants && self.sources.iter().any(exports) {
            self.plan.spared_macros.widen(errors);
        }
        self.plan.spared_macros != before
    }

    /// Has later plain builds keep the probes of these mutants in the libraries of `packages`, for
    /// [`Expansions`](super::Expansions) to activate.
    pub(crate) fn keep_macro_probes(&mut self, packages: BTreeSet<String>, ids: BTreeSet<String>) {
        self.macro_mutants = (packages, ids);
    }

    /// Has the next focused build make these integration tests too, whichever targets the user has chosen.
    pub(crate) fn set_added_tests(&mut self, names: Vec<String>) {
        self.targets.added_tests = names;
    }

    /// Runs `cargo test` with inner oracles injected. Its output is the user's to read.
    pub(crate) fn test(&self, arguments: &[OsString]) -> Result<Finished> {
        let mut command = self.cargo.command("test");
        self.publish(
            Plan {
                mode: Mode::Test,
                keeps_debug_information: true,
                ..self.plan.clone()
            },
            &mut command,
        )?;
        command.args(arguments);
        Group::spawn(command)?.wait(|_| false)
    }

    /// Builds `kind`. No mutant is active in the build's macros and build scripts.
    pub(crate) fn build(
        &mut self,
        kind: BuildKind<'_>,
        progress: Option<&Stage>,
    ) -> Result<BuildResult<'_>> {
        let is_whole = matches!(kind, BuildKind::Instrumented | BuildKind::Compiled);
        // This goes first, so that it replaces no program that the tests will run.
        let untested = (is_whole && self.roots.has_untested_crate)
            .then(|| self.build_or_repair(BuildKind::Production, progress))
            .transpose()?;
        let untested = untested.and_then(|built| Some(built.ok()?.0.catalog));
        let (mut info, binaries) = loop {
            let failure = match self.build_or_repair(kind, progress)? {
                Ok((info, Programs { binaries, .. })) => break (info, binaries),
                Err(failure) => failure,
            };
            if !is_whole || !self.spare_exported_macros(&failure.to_string()) {
                self.targets.added_tests.clear();
                return Ok(Err(failure));
            }
        };
        self.targets.added_tests.clear();
        if is_whole {
            info.catalog.add_missing(untested.unwrap_or_default());
            let gaps = self.roots.gaps(&info.catalog);
            info.catalog.gaps.extend(gaps);
        }
        let builder = self;
        Ok(Ok((info, Programs { builder, binaries })))
    }

    fn build_or_repair(
        &self,
        kind: BuildKind<'_>,
        progress: Option<&Stage>,
    ) -> Result<BuildResult<'_>> {
        match self.run_cargo(kind, None, progress) {
            Err(error) if error.is::<DamagedState>() => {
                tracing::debug!("building again, since {error:#}");
                self.start_afresh()?;
                self.run_cargo(kind, None, progress)
            }
            built => built,
        }
    }

    /// Builds the copy as it stands, which may be with a mutant in its text.
    pub(crate) fn build_confined(
        &mut self,
        doctests: bool,
        confined: Confined<'_>,
    ) -> Result<BuildResult<'_>> {
        self.run_cargo(BuildKind::Plain { doctests }, Some(confined), None)
    }

    fn run_cargo(
        &self,
        kind: BuildKind<'_>,
        confined: Option<Confined<'_>>,
        progress: Option<&Stage>,
    ) -> Result<BuildResult<'_>> {
        let layout = &self.scratch.layout;
        let (mut plan, mut command) = self.prepare(kind);
        if confined.is_some() {
            // A wrapper such as sccache has a daemon run the compiler, outside the sandbox.
            plan.tools.rustc_wrapper = None;
        }
        let plan = self.publish(plan, &mut command)?;
        match kind {
            // The doctests of the build before are still wanted.
            BuildKind::Compiled | BuildKind::Optimised(_) | BuildKind::OptimisedForDoctests(_) => {
                files::create_folder(shared_files::captures(layout))?;
                doctests::forget_optimised(layout)?
            }
            _ => files::empty_folder(shared_files::captures(layout))?,
        }
        let messages = Output::new_in(layout.temporary("").as_ref())?;
        let log = Output::new_in(layout.temporary("").as_ref())?;
        let streams = (messages.stream()?, log.stream()?);
        // Cargo may ask for a password, and a spinner would write over the question.
        progress.into_iter().for_each(Stage::hold_still);
        let give_up = |elapsed: Duration| {
            if let Some(progress) = progress
                && let Some(step) = log.whole().ok().as_deref().and_then(last_step)
            {
                progress.describe(&step);
            }
            confined
                .and_then(|it| it.timeout)
                .is_some_and(|timeout| elapsed > timeout)
        };
        let finished = thread::scope(|scope| {
            if matches!(kind, BuildKind::Instrumented | BuildKind::Focused { .. }) {
                // Only a head start, while Cargo gets going. The wrapper reports any failure.
                let Tools {
                    rustc,
                    cross_target,
                    ..
                } = self.tools();
                scope.spawn(|| {
                    runtime::compiled(
                        layout,
                        &plan,
                        rustc,
                        &self.cargo.folder,
                        cross_target.as_deref(),
                    )
                });
            }
            let group = match confined {
                Some(Confined {
                    launcher, limits, ..
                }) => {
                    command.env("TMPDIR", launcher.temporary_folder());
                    let mut command = launcher.contain(command);
                    command.stdout(streams.0).stderr(streams.1);
                    launcher.spawn(command, limits)
                }
                None => {
                    command.stdout(streams.0).stderr(streams.1);
                    Group::spawn(command)
                }
            };
            group?.wait(give_up)
        })?;
        debug_log::take_from(&layout.temporary(debug_log::WRAPPERS_FILE_NAME));
        if finished.status.is_none() {
            return Ok(Err(BuildFailure::TimedOut));
        }
        let output = CargoOutput::from_json(&messages.whole()?);
        if !finished.succeeded() {
            let log = log.whole()?;
            let has_started = !output.errors.is_empty()
                || log.contains("Compiling ")
                || log.contains("Doc-tests ");
            return collect::explain_failure(self.scratch, output, &log, has_started).map(Err);
        }
        let made = output
            .artifacts
            .iter()
            .chain(&output.others)
            .flat_map(|it| &it.filenames);
        let made: Vec<PathBuf> = made.map(PathBuf::from).collect();
        let (mut info, binaries) = collect::collect(self.scratch, output, finished.duration)?;
        stamps::save(layout, made.into_iter())?;
        info.catalog.code.test_dependencies = self.test_dependencies.clone();
        info.catalog.code.crates = self.mutated_crates.clone();
        let builder = self;
        Ok(Ok((info, Programs { builder, binaries })))
    }

    fn prepare(&self, kind: BuildKind<'_>) -> (Plan, Command) {
        let mut plan = self.plan.clone();
        match kind {
            BuildKind::Focused { ids, observing } => {
                plan.selection = Selection {
                    ids: ids.clone(),
                    ..Selection::default()
                };
                plan.observing = observing.cloned();
            }
            BuildKind::Optimised(subset) | BuildKind::OptimisedForDoctests(subset) => {
                plan.optimise(subset)
            }
            BuildKind::Plain { .. } => {
                plan.mode = Mode::Plain;
                (plan.macro_packages, plan.selection.ids) = self.macro_mutants.clone();
            }
            BuildKind::List
            | BuildKind::Production
            | BuildKind::Instrumented
            | BuildKind::Compiled => {}
        }
        let (verb, targets) = self.targets.cargo_arguments(kind);
        let mut command = self.cargo.command_for_json(verb);
        command.args(targets);
        if let ("test", Some(flag)) = (verb, self.ignored.flag()) {
            command.args(["--", flag]);
        }
        (plan, command)
    }

    /// Completes `plan`, and leaves it where the programs that `cargo` runs will find it.
    fn publish(&self, mut plan: Plan, cargo: &mut Command) -> Result<Plan> {
        let layout = &self.scratch.layout;
        stamps::forget(layout)?;
        plan.has_oracles = declared::publish(self.scratch, &self.sources, &plan.libraries)?;
        files::write_if_changed(Plan::path(layout), &serde_json::to_vec(&plan)?)?;
        plan_inputs::publish(layout, &plan)?;
        environment::install(cargo, layout, &plan)?;
        Ok(plan)
    }
}

impl<'b> Programs<'b> {
    pub(crate) fn tools(&self) -> &'b Tools {
        self.builder.tools()
    }

    pub(crate) fn scratch(&self) -> &'b Scratch {
        self.builder.scratch
    }

    /// Takes in what [`compile_doctests`](super::compile_doctests) has made.
    pub(crate) fn read_doctests(&mut self, info: &mut BuildInfo) -> Result<()> {
        collect::read_doctests(&self.scratch().layout, info, &mut self.binaries)
    }

    /// Builds `subset` again, optimised.
    pub(crate) fn optimise(
        &mut self,
        subset: &BuildSubset,
        stage: &Stage,
    ) -> Result<Result<Optimised, BuildFailure>> {
        self.binaries.mutants.retain(|it| subset.slots.contains(it));
        self.binaries.is_partial = true;
        let (mut made, mut doctests) = (Vec::new(), Vec::new());
        if !subset.targets.is_empty() {
            match self.rebuild(BuildKind::Optimised(subset), stage)? {
                Ok(programs) => made = programs,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        if !subset.doctests.is_empty() {
            if let Err(failure) = self.rebuild(BuildKind::OptimisedForDoctests(subset), stage)? {
                return Ok(Err(failure));
            }
            doctests = doctests::compile_optimised(&self.scratch().layout)?;
        }
        Ok(Ok(Optimised { made, doctests }))
    }

    /// Builds the test programs again as they were at first.
    pub(crate) fn undo_optimising(&mut self, stage: &Stage) -> Result<Result<(), BuildFailure>> {
        self.binaries.mutants.clear();
        self.binaries.is_partial = false;
        Ok(self.rebuild(BuildKind::Compiled, stage)?.map(drop))
    }

    /// Returns the paths of the programs that it has made.
    fn rebuild(
        &mut self,
        kind: BuildKind<'_>,
        stage: &Stage,
    ) -> Result<Result<Vec<PathBuf>, BuildFailure>> {
        let built = self.builder.run_cargo(kind, None, Some(stage))?;
        Ok(built.map(|(info, Programs { binaries, .. })| {
            // The crates that were not built again still have their mutants.
            for (slot, _) in &info.catalog.mutants {
                self.binaries.mutants.remove(slot);
            }
            self.binaries.mutants.extend(binaries.mutants);
            let made = binaries
                .artifacts
                .into_iter()
                .filter_map(|it| it.executable);
            made.map(PathBuf::from).collect()
        }))
    }
}

impl Deref for Programs<'_> {
    type Target = Binaries;

    fn deref(&self) -> &Binaries {
        &self.binaries
    }
}
