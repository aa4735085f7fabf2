//! A project that is ready to be built and run.

use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use cargo_metadata::Package;

use super::warnings::Warnings;
use super::{accept, constants, filter};
use crate::build::{BuildFailure, BuildInfo, BuildKind, Builder, Programs};
use crate::cache;
use crate::events::{self, Stage};
use crate::exec::{Jobs, TestFilter};
use crate::mutate::Selection;
use crate::process::{self, Mode};
use crate::project::{Options, Packages, Scratch, Settings, TestArguments, Workspace};
use crate::report::Report;
use crate::schedule::{LimitSettings, Measurements, RunawayLimits};

/// A mutant may fill this much memory, which takes longer than a run may that is no hang. It gets
/// less, down to the least, if the runs of all jobs could otherwise fill half of the machine.
const SPARE_MEMORY: u64 = 1 << 30;
const LEAST_SPARE_MEMORY: u64 = 256 << 20;

/// Where failures are expected, an unmutated run that takes longer or more than this has failed.
const RUNAWAY_TIME: Duration = Duration::from_secs(20);
const RUNAWAY_MEMORY: u64 = 4 << 30;

/// A project, its settings, and its scratch copy.
#[derive(Debug)]
pub(crate) struct Session<'a> {
    pub workspace: &'a Workspace,
    settings: Settings,
    packages: Packages<'a>,
    pub(super) selection: Selection,
    pub scratch: Scratch,
    results_folder: Utf8PathBuf,
    /// Whether failing tests are what is asked about, and so do not end the work.
    pub(super) expects_failures: bool,
}

impl<'a> Session<'a> {
    pub(crate) fn open(
        workspace: &'a Workspace,
        settings: Settings,
        mode: Mode,
        results_folder: Utf8PathBuf,
    ) -> Result<Session<'a>> {
        settings
            .warnings
            .iter()
            .for_each(|warning| events::warning(warning));
        let packages = workspace.choose(&settings.options)?;
        let mode = match mode {
            // With nothing to refuse and nothing to cache, tests are not even traced.
            Mode::Permissive if settings.options.no_cache => Mode::Off,
            mode => mode,
        };
        let session = Session::start(workspace, settings, packages, mode)?;
        Ok(Session {
            results_folder,
            ..session
        })
    }

    /// A session in which only Cargo's own arguments choose what is built, and no settings do.
    pub(crate) fn for_cargo_test(workspace: &'a Workspace) -> Result<Session<'a>> {
        let packages = Packages {
            mutated: Vec::new(),
            tested: workspace.metadata.workspace_packages(),
            flags: Vec::new(),
        };
        Session::start(workspace, Settings::default(), packages, Mode::Off)
    }

    fn start(
        workspace: &'a Workspace,
        settings: Settings,
        packages: Packages<'a>,
        mode: Mode,
    ) -> Result<Session<'a>> {
        let selection = filter::selection(workspace, &settings.options)?;
        process::catch_interrupts()?;
        let scratch = Scratch::open(workspace, mode)?;
        filter::check_globs(&settings.options, &scratch.files)?;
        Ok(Session {
            workspace,
            settings,
            packages,
            selection,
            scratch,
            results_folder: workspace.report_folder(),
            expects_failures: false,
        })
    }

    pub(crate) fn expecting_failures(self) -> Session<'a> {
        Session {
            expects_failures: true,
            ..self
        }
    }

    pub(crate) fn options(&self) -> &Options {
        &self.settings.options
    }

    pub(crate) fn tested_packages(&self) -> &[&'a Package] {
        &self.packages.tested
    }

    pub(crate) fn jobs(&self) -> Jobs {
        Jobs {
            count: self.options().job_count(),
            is_chosen: self.options().jobs.is_some(),
        }
    }

    pub(super) fn measurements(&self) -> Measurements {
        let share = process::total_memory().map(|total| total / 2 / self.jobs().count as u64);
        let limits = LimitSettings {
            timeout: self.options().timeout,
            least_timeout: self.options().foreign.least_timeout,
            spare_memory: share
                .unwrap_or(u64::MAX)
                .clamp(LEAST_SPARE_MEMORY, SPARE_MEMORY),
            runaway: self.expects_failures.then(|| RunawayLimits {
                time: RUNAWAY_TIME,
                memory: share.map(|share| share.clamp(LEAST_SPARE_MEMORY, RUNAWAY_MEMORY)),
            }),
        };
        Measurements {
            limits,
            ..Measurements::default()
        }
    }

    pub(crate) fn builder(&self) -> Result<Builder<'_>> {
        Builder::new(
            self.workspace,
            &self.packages,
            &self.settings,
            self.selection.clone(),
            &self.scratch,
        )
    }

    /// Builds `kind`, with only the mutants that the user wants in its catalog.
    pub(super) fn build<'b>(
        &self,
        builder: &'b mut Builder<'_>,
        kind: BuildKind<'_>,
        warnings: &mut Warnings,
    ) -> Result<(BuildInfo, Programs<'b>)> {
        let stage = Stage::begin("Building", "the tests, with every mutant in them");
        let built = builder.build(kind, Some(&stage))?;
        let (mut build, programs) = built.map_err(BuildFailure::into_error)?;
        drop(stage);
        let is_whole =
            self.packages.mutated.len() == self.workspace.metadata.workspace_members.len();
        let (catalog, options) = (&mut build.catalog, self.options());
        constants::exclude_shared(catalog, &self.scratch);
        accept::apply(catalog, &options.accept, &self.scratch.layout, is_whole)?;
        filter::apply(catalog, &self.selection, options)?;
        warnings.extend(filter::about_uncompiled_changes(
            &build,
            &self.selection,
            &self.scratch.tree,
        ));
        warnings.extend(build.catalog.warnings.iter().cloned());
        Ok((build, programs))
    }

    /// The files of the copy that a build or a test could depend on.
    pub(super) fn input_files(&self) -> Vec<Utf8PathBuf> {
        cache::workspace_files(&self.scratch, &self.results_folder)
    }

    pub(crate) fn test_filter(&self, builder: &Builder<'_>) -> TestFilter {
        TestFilter {
            packages: self
                .packages
                .tested
                .iter()
                .map(|package| package.name.to_string())
                .collect(),
            skip: self.settings.options.skip.clone(),
            arguments: TestArguments::parse(&self.settings.options.test_args),
            runner: builder.tools().runner.clone(),
        }
    }

    pub(super) fn untested_dependents(&self) -> Vec<String> {
        self.packages.untested_dependents(self.workspace)
    }

    pub(super) fn has_own_macros(&self) -> bool {
        let members = self.workspace.metadata.workspace_packages();
        members
            .iter()
            .flat_map(|it| &it.targets)
            .any(|it| it.is_proc_macro())
    }

    pub(crate) fn has_empty_diff(&self) -> bool {
        self.selection
            .lines
            .as_ref()
            .is_some_and(|lines| lines.is_empty())
    }

    /// Adds what a report says about the project and the settings.
    pub(super) fn described(&self, mut report: Report) -> Report {
        report.workspace_path = self.workspace.path_in_repository();
        report.is_for_diff = self.selection.lines.is_some();
        report.selection = Some(self.options().selection_digest(&self.packages.mutated));
        report.min_score = self.settings.options.min_score;
        report
    }
}
