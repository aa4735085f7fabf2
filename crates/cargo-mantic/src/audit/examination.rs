//! The order of an audit's work.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::court::Court;
use super::session::Session;
use super::{entries, evidence, shard, warnings};
use crate::build::{Builder, Built, Focus, Goal};
use crate::cache::{Memory, Replay};
use crate::mutate::{Mutant, Operator};
use crate::project::Shard;
use crate::report::{Part, Report};
use crate::run::{Baseline, Rebuilder, Suite, TestFilter};
use crate::terminal::{self, Progress, count};

/// What an audit has found, with more detail than its report keeps.
#[derive(Debug)]
pub(crate) struct Findings {
    pub report: Report,
    /// With their slots, in the order of the report.
    pub mutants: Vec<(u32, Mutant)>,
    pub baseline: Baseline,
}

/// What is shown again if nothing has changed.
#[derive(Debug, Serialize, Deserialize)]
struct Account<R> {
    report: R,
    /// Those of the build and those about the tests.
    warnings: Vec<String>,
    /// What was built last, if it was not everything.
    focus: Option<Focus>,
}

struct Examination<'a> {
    session: &'a Session<'a>,
    builder: &'a Builder<'a>,
    filter: TestFilter,
    shard: Option<Shard>,
    /// Those that have been shown.
    warnings: Vec<String>,
}

impl Session<'_> {
    pub(crate) fn audit(&self, builder: &Builder<'_>) -> Result<Findings> {
        Examination::new(self, builder, None).run(None)
    }

    /// The mutants, without running any test.
    pub(crate) fn list(&self, shard: Option<Shard>) -> Result<Vec<Mutant>> {
        if self.has_empty_diff() {
            return Ok(Vec::new());
        }
        // Only a real build shows the types of stored values, and which mutants a shard must run.
        let needs_build = shard.is_some() || self.options().operators.contains(&Operator::Perturb);
        let goal = if needs_build {
            Goal::Compiled
        } else {
            Goal::List
        };
        let (built, warnings) = self.build(&self.builder()?, goal)?;
        warnings
            .iter()
            .for_each(|warning| terminal::warning(warning));
        let mutants = built.catalog.mutants;
        let places = shard::deal(&mutants, shard.unwrap_or(Shard { index: 0, count: 1 }));
        Ok(places
            .into_iter()
            .map(|place| mutants[place].1.clone())
            .collect())
    }

    /// The report alone, for which there may be nothing to run.
    pub(crate) fn report(&self, shard: Option<Shard>) -> Result<Report> {
        if self.has_empty_diff() {
            terminal::status(
                "Skipping",
                "the build, since the diff touches no Rust code in the workspace",
            );
            let mut report = self.described(Report::default());
            report.shard = shard.map(|shard| shard::part(shard, Vec::new(), self, &[], &[]));
            return Ok(report);
        }
        let builder = self.builder()?;
        let examination = Examination::new(self, &builder, shard);
        if self.options().no_cache {
            return Ok(examination.run(None)?.report);
        }
        let request = format!(
            "{:?} {:?} {shard:?} {}",
            self.options(),
            self.selection,
            self.workspace.folder
        );
        let replay = Replay::new(&self.scratch, builder.tools(), &request);
        let last: Option<Account<Report>> = replay.find(|last: &Account<Report>| {
            self.build_quietly(
                &builder,
                last.focus.as_ref().map_or(Goal::Compiled, Goal::Optimised),
            )
        })?;
        let Some(Account {
            report, warnings, ..
        }) = last
        else {
            return Ok(examination.run(Some(&replay))?.report);
        };
        terminal::status(
            "Reusing",
            "the last audit, since nothing that it used has changed",
        );
        warnings
            .iter()
            .for_each(|warning| terminal::warning(warning));
        Ok(self.described(report))
    }
}

impl<'a> Examination<'a> {
    fn new(
        session: &'a Session<'a>,
        builder: &'a Builder<'a>,
        shard: Option<Shard>,
    ) -> Examination<'a> {
        Examination {
            session,
            builder,
            filter: session.test_filter(builder),
            shard,
            warnings: Vec::new(),
        }
    }

    /// The result goes into `replay`, if it is sure to stand.
    fn run(mut self, replay: Option<&Replay<'_>>) -> Result<Findings> {
        let options = self.session.options();
        let (mut built, mut baseline) = self.build_and_measure()?;
        let part: Option<Part> = self.shard.map(|shard| {
            let places = shard::deal(&built.catalog.mutants, shard);
            let part = shard::part(
                shard,
                places,
                self.session,
                &built.catalog.mutants,
                &baseline.profiles,
            );
            built.catalog.mutants = part
                .places
                .iter()
                .map(|&place| built.catalog.mutants[place].clone())
                .collect();
            part
        });

        let mut memory = None;
        if !options.no_cache {
            let conditions = format!("{:?} {:?}", options.timeout, self.builder.tools());
            memory = Memory::open(
                &built,
                &self.session.scratch,
                conditions,
                baseline.is_traced,
            )?;
        }
        if let Some(memory) = &mut memory {
            baseline.introduce(memory);
        }
        let (mut evidence, optimised) = evidence::gather(&Court {
            session: self.session,
            builder: self.builder,
            built: &built,
            baseline: &baseline,
            memory: memory.as_ref(),
        })?;
        let has_rebuilt =
            options.compile_time && evidence.iter().any(|found| found.wants_rebuild());
        if has_rebuilt {
            evidence::rebuild(&self.rebuilder(), &built, &baseline, &mut evidence)?;
        }
        self.warn(warnings::about_tests(&baseline));

        let mut report = self.session.described(entries::report(
            &built.catalog,
            &evidence,
            &baseline,
            options.matrix,
        ));
        report.shard = part;
        // Nothing has noted what the tests of a mutant's own build have read.
        let is_sure = report.tests.unstable.is_empty() && !has_rebuilt;
        if let (Some(replay), Some(memory), true) = (replay, &memory, is_sure) {
            let (focus, last) = optimised.map(|last| (last.focus, last.built)).unzip();
            let account = Account {
                report: &report,
                warnings: self.warnings,
                focus,
            };
            replay.keep(account, last.as_ref().unwrap_or(&built), memory)?;
        }
        drop(memory);
        Ok(Findings {
            report,
            mutants: built.catalog.mutants,
            baseline,
        })
    }

    fn build_and_measure(&mut self) -> Result<(Built, Baseline)> {
        let built = self.build()?;
        let baseline = self.measure(&built, &BTreeSet::new())?;
        if baseline.failing.is_empty() {
            return Ok((built, baseline));
        }
        let disturbed = self.excuse_failures(&baseline)?;
        // That check has replaced the instrumented programs.
        let built = self.build()?;
        let baseline = self.measure(&built, &disturbed)?;
        if !baseline.failing.is_empty() {
            return Err(warnings::failing_tests(&baseline.failing));
        }
        Ok((built, baseline))
    }

    fn build(&mut self) -> Result<Built> {
        let (built, warnings) = self.session.build(self.builder, Goal::Instrumented)?;
        self.warn(warnings);
        Ok(built)
    }

    /// Runs the tests without mutants.
    fn measure(&mut self, built: &Built, left_out: &BTreeSet<String>) -> Result<Baseline> {
        let options = self.session.options();
        let mut pool = self.session.pool(built)?;
        let mut suite = Suite::list(built, &self.filter, &pool)?;
        self.warn(warnings::about_suite(&suite));
        suite.tests.retain(|test| !left_out.contains(&test.name));
        let total = suite.tests.len();
        let progress = Progress::bar(
            "Running",
            &format!("{} without mutants", count(total, "test")),
            total,
        );
        // Few tests have to do with a diff, but any may catch a mutant that has a build of its own.
        let only_reaching = self.session.selection.lines.is_some() && !options.compile_time;
        let is_traced = !options.no_cache && pool.trace()?;
        let mut baseline = Baseline::measure(
            &pool,
            suite.tests,
            built.slot_count,
            options.timeout,
            only_reaching,
            &progress,
        )?;
        baseline.is_traced = is_traced;
        baseline.failing.extend(
            suite
                .broken
                .into_iter()
                .filter(|(name, _)| !left_out.contains(name)),
        );
        Ok(baseline)
    }

    /// Returns the failing tests if probes are the cause of them all. Any other ends the audit.
    fn excuse_failures(&mut self, baseline: &Baseline) -> Result<BTreeSet<String>> {
        let _progress =
            Progress::spinner("Checking", "whether the failing tests pass without probes");
        let mut failing = baseline.failing.clone();
        let names: BTreeSet<&str> = failing.iter().map(|(name, _)| name.as_str()).collect();
        let passing = self
            .rebuilder()
            .passing(&names, self.session.options().timeout)?;
        failing.retain(|(name, _)| !passing.contains(name));
        if !failing.is_empty() {
            return Err(warnings::failing_tests(&failing));
        }
        self.warn(warnings::about_disturbed_tests(&passing));
        Ok(passing)
    }

    fn rebuilder(&self) -> Rebuilder<'_> {
        let options = self.session.options();
        Rebuilder {
            builder: self.builder,
            scratch: &self.session.scratch,
            filter: &self.filter,
            jobs: options.job_count(),
            matrix: options.matrix,
        }
    }

    fn warn(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                terminal::warning(&warning);
                self.warnings.push(warning);
            }
        }
    }
}
