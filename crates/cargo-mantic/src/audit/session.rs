//! A project that is ready to be built and run.

use anyhow::Result;

use super::choice;
use crate::build::{BuildFailure, BuildKind, Builder, Built};
use crate::events::{self, Stage};
use crate::exec::{self, Mode};
use crate::mutate::Selection;
use crate::project::{Options, Packages, Scratch, Settings, Workspace};
use crate::report::Report;
use crate::run::TestFilter;

/// A project, its settings, and its scratch copy.
#[derive(Debug)]
pub(crate) struct Session<'a> {
    pub workspace: &'a Workspace,
    settings: Settings,
    packages: Packages<'a>,
    pub(super) selection: Selection,
    pub scratch: Scratch,
}

impl<'a> Session<'a> {
    pub(crate) fn open(
        workspace: &'a Workspace,
        flags: Options,
        mode: Mode,
    ) -> Result<Session<'a>> {
        let settings = Settings::load(workspace.root(), flags)?;
        settings
            .warnings
            .iter()
            .for_each(|warning| events::warning(warning));
        let packages = workspace.choose(&settings.options)?;
        let mode = match mode {
            // With nothing to refuse and nothing to cache, tests are left quite untraced.
            Mode::Permissive if settings.options.no_cache => Mode::Off,
            mode => mode,
        };
        Session::start(workspace, settings, packages, mode)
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
        let selection = choice::selection(workspace, &settings.options)?;
        exec::catch_interrupts()?;
        let scratch = Scratch::open(workspace, mode)?;
        choice::check_globs(&selection, &scratch.files)?;
        Ok(Session {
            workspace,
            settings,
            packages,
            selection,
            scratch,
        })
    }

    pub(crate) fn options(&self) -> &Options {
        &self.settings.options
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

    /// Builds `goal`, with only the mutants that the user wants in its catalog. Warnings come with it.
    pub(super) fn build(
        &self,
        builder: &Builder<'_>,
        goal: BuildKind<'_>,
    ) -> Result<(Built, Vec<String>)> {
        let mut built = self.build_quietly(builder, goal)?;

        let is_whole =
            self.packages.mutated.len() == self.workspace.metadata.workspace_members.len();
        choice::narrow(
            &mut built.catalog,
            &self.selection,
            &self.settings.options,
            is_whole,
        )?;
        let warnings = built.catalog.warnings.iter().cloned().collect();
        Ok((built, warnings))
    }

    /// The same with every mutant in its catalog.
    pub(super) fn build_quietly(
        &self,
        builder: &Builder<'_>,
        goal: BuildKind<'_>,
    ) -> Result<Built> {
        let progress = Stage::begin("Building", "the tests, with every mutant in them");
        let built = builder.build(goal, Some(&progress))?;
        built.map_err(BuildFailure::into_error)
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
            runner: builder.tools().runner.clone(),
        }
    }

    pub(super) fn has_empty_diff(&self) -> bool {
        self.selection
            .lines
            .as_ref()
            .is_some_and(|lines| lines.is_empty())
    }

    /// Adds what a report says about the project and the settings.
    pub(super) fn described(&self, mut report: Report) -> Report {
        report.workspace_path = self.workspace.path_in_repository();
        report.min_score = self.settings.options.min_score;
        report
    }
}
