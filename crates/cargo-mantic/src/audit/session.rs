//! The order of the work.

use std::collections::BTreeSet;

use anyhow::Result;
use mantic_runtime::table::Mark;

use super::{choice, entries, warnings};
use crate::build::{Builder, Built, Goal};
use crate::exit::Exit;
use crate::mutate::{Mutant, Obstacle};
use crate::process;
use crate::project::{Options, Packages, Scratch, Settings, Workspace};
use crate::report::Report;
use crate::run::{Baseline, Pool, Rebuilder, Suite, TestFilter, Trials};
use crate::terminal::{self, Progress, count};
use crate::verdict::Evidence;

/// A project, its settings, and its scratch copy.
#[derive(Debug)]
pub(crate) struct Session<'a> {
    pub workspace: &'a Workspace,
    settings: Settings,
    packages: Packages<'a>,
    pub scratch: Scratch,
}

/// What an audit has found, with more detail than its report keeps.
#[derive(Debug)]
pub(crate) struct Findings {
    pub report: Report,
    /// With their slots, in the order of the report.
    pub mutants: Vec<(u32, Mutant)>,
    pub baseline: Baseline,
}

impl<'a> Session<'a> {
    pub(crate) fn open(workspace: &'a Workspace, flags: Options) -> Result<Session<'a>> {
        let settings = Settings::load(workspace.root(), flags)?;
        settings
            .warnings
            .iter()
            .for_each(|warning| terminal::warning(warning));
        let packages = workspace.choose(&settings.options)?;
        Session::start(workspace, settings, packages)
    }

    /// A session in which only Cargo's own arguments choose what is built, and no settings do.
    pub(crate) fn for_cargo_test(workspace: &'a Workspace) -> Result<Session<'a>> {
        let packages = Packages {
            mutated: Vec::new(),
            tested: workspace.metadata.workspace_packages(),
            flags: Vec::new(),
        };
        Session::start(workspace, Settings::default(), packages)
    }

    fn start(
        workspace: &'a Workspace,
        settings: Settings,
        packages: Packages<'a>,
    ) -> Result<Session<'a>> {
        let selection = choice::selection(&settings.options)?;
        process::take_charge()?;
        let scratch = Scratch::open(workspace)?;
        choice::check_globs(&selection, &scratch.files)?;
        Ok(Session {
            workspace,
            settings,
            packages,
            scratch,
        })
    }

    pub(crate) fn options(&self) -> &Options {
        &self.settings.options
    }

    pub(crate) fn builder(&self) -> Result<Builder<'_>> {
        let selection = choice::selection(&self.settings.options)?;
        Builder::new(
            self.workspace,
            &self.packages,
            &self.settings,
            selection,
            &self.scratch,
        )
    }

    /// Builds `goal`. Its catalog has only the mutants that the user wants.
    pub(crate) fn build(&self, builder: &Builder<'_>, goal: Goal<'_>) -> Result<Built> {
        let progress = Progress::spinner("Building", "the tests, with every mutant in them");
        let built = builder.build(goal, None, Some(&progress))?;
        let mut built = built.map_err(|unbuilt| Exit::Baseline.error(unbuilt.to_string()))?;
        built
            .catalog
            .warnings
            .iter()
            .for_each(|warning| terminal::warning(warning));
        let is_whole =
            self.packages.mutated.len() == self.workspace.metadata.workspace_members.len();
        choice::narrow(&mut built.catalog, &self.settings.options, is_whole)?;
        Ok(built)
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

    pub(crate) fn audit(&self, builder: &Builder<'_>) -> Result<Findings> {
        let options = &self.settings.options;
        let filter = self.test_filter(builder);
        let rebuilder = Rebuilder {
            builder,
            scratch: &self.scratch,
            filter: &filter,
            jobs: options.job_count(),
            matrix: options.matrix,
        };
        let mut built = self.build(builder, Goal::Instrumented)?;
        let mut baseline = self.measure(&built, &filter, &BTreeSet::new())?;
        if !baseline.failing.is_empty() {
            let disturbed = self.excuse_failures(&baseline, &rebuilder)?;
            // That check has replaced the instrumented programs.
            built = self.build(builder, Goal::Instrumented)?;
            baseline = self.measure(&built, &filter, &disturbed)?;
            if !baseline.failing.is_empty() {
                return Err(warnings::failing_tests(&baseline.failing));
            }
        }
        let mut evidence = self.hold_trials(&built, &baseline)?;
        if options.compile_time {
            rebuild(&rebuilder, &built, &baseline, &mut evidence)?;
        }
        warnings::about_tests(&baseline);
        let mut report = entries::report(&built.catalog, &evidence, &baseline, options.matrix);
        report.workspace_path = self.workspace.path_in_repository();
        report.min_score = options.min_score;
        Ok(Findings {
            report,
            mutants: built.catalog.mutants,
            baseline,
        })
    }

    pub(crate) fn pool(&self, built: &Built) -> Result<Pool<'_>> {
        Pool::new(
            &self.scratch,
            self.settings.options.job_count(),
            built.slot_count,
        )
    }

    /// Runs the tests without mutants.
    fn measure(
        &self,
        built: &Built,
        filter: &TestFilter,
        left_out: &BTreeSet<String>,
    ) -> Result<Baseline> {
        let pool = self.pool(built)?;
        let mut suite = Suite::list(built, filter, &pool)?;
        warnings::about_suite(&suite);
        suite.tests.retain(|test| !left_out.contains(&test.name));
        let total = suite.tests.len();
        let progress = Progress::bar(
            "Running",
            &format!("{} without mutants", count(total, "test")),
            total,
        );
        let timeout = self.settings.options.timeout;
        let mut baseline =
            Baseline::measure(&pool, suite.tests, built.slot_count, timeout, &progress)?;
        baseline.failing.extend(
            suite
                .broken
                .into_iter()
                .filter(|(name, _)| !left_out.contains(name)),
        );
        Ok(baseline)
    }

    /// Returns the failing tests if probes are the cause of them all. Any other ends the audit.
    fn excuse_failures(
        &self,
        baseline: &Baseline,
        rebuilder: &Rebuilder<'_>,
    ) -> Result<BTreeSet<String>> {
        let _progress =
            Progress::spinner("Checking", "whether the failing tests pass without probes");
        let mut failing = baseline.failing.clone();
        let names: BTreeSet<&str> = failing.iter().map(|(name, _)| name.as_str()).collect();
        let passing = rebuilder.passing(&names, self.settings.options.timeout)?;
        failing.retain(|(name, _)| !passing.contains(name));
        if !failing.is_empty() {
            return Err(warnings::failing_tests(&failing));
        }
        warnings::about_disturbed_tests(&passing);
        Ok(passing)
    }

    fn hold_trials(&self, built: &Built, baseline: &Baseline) -> Result<Vec<Evidence>> {
        let mutants = &built.catalog.mutants;
        let mut evidence: Vec<Evidence> = mutants
            .iter()
            .map(|(slot, mutant)| first_evidence(*slot, mutant, built, baseline))
            .collect();
        let is_infected =
            |found: &Evidence| found.obstacle.is_none() && found.in_tests > Some(Mark::Reached);
        let infected = mutants
            .iter()
            .zip(&evidence)
            .filter(|(_, found)| is_infected(found));
        let infected: Vec<&(u32, Mutant)> = infected.map(|(mutant, _)| mutant).collect();

        let pool = self.pool(built)?;
        let trials = Trials {
            pool: &pool,
            baseline,
            catalog: &built.catalog,
            matrix: self.settings.options.matrix,
        };
        let progress = Progress::bar("Testing", &count(infected.len(), "mutant"), infected.len());
        let held = trials.hold(&infected, &progress)?;
        for (found, trial) in evidence
            .iter_mut()
            .filter(|found| is_infected(found))
            .zip(held)
        {
            found.trial = trial;
        }
        Ok(evidence)
    }
}

/// What is known of a mutant before it has run.
fn first_evidence(slot: u32, mutant: &Mutant, built: &Built, baseline: &Baseline) -> Evidence {
    let name = mutant
        .function
        .as_deref()
        .and_then(|path| path.rsplit("::").next());
    let in_constant = mutant.in_const_fn
        && name.is_some_and(|name| built.catalog.called_by_constants.contains(name));
    let has_no_probe = mutant.in_const_fn && baseline.const_probes_fail;
    Evidence {
        obstacle: mutant
            .obstacle
            .clone()
            .max(has_no_probe.then_some(Obstacle::NoProbe)),
        in_tests: baseline.reach[slot as usize]
            .iter()
            .map(|(_, mark)| *mark)
            .max(),
        in_compiler: built
            .ran_while_building
            .get(&slot)
            .copied()
            .max(in_constant.then_some(Mark::Assumed)),
        in_const_fn: mutant.in_const_fn,
        ..Evidence::default()
    }
}

fn rebuild(
    rebuilder: &Rebuilder<'_>,
    built: &Built,
    baseline: &Baseline,
    evidence: &mut [Evidence],
) -> Result<()> {
    let total = evidence
        .iter()
        .filter(|found| found.wants_rebuild())
        .count();
    if total == 0 {
        return Ok(());
    }
    let progress = Progress::bar(
        "Rebuilding",
        &format!("for {}", count(total, "mutant")),
        total,
    );
    let control = rebuilder.control(baseline, built.duration)?;
    for ((_, mutant), found) in built.catalog.mutants.iter().zip(evidence) {
        if found.wants_rebuild() {
            progress.describe(&mutant.name());
            found.rebuilt = rebuilder.try_mutant(mutant, &built.catalog, &control)?;
            progress.advance();
        }
    }
    Ok(())
}
