//! The order of an audit's work.

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::thread;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::court::Court;
use super::session::Session;
use super::{entries, evidence, shard, warnings};
use crate::build::{BuildFailure, BuildKind, BuildSubset, Builder, Built};
use crate::cache::{Memory, Replay};
use crate::events::{self, Stage};
use crate::mutate::Mutant;
use crate::project::Shard;
use crate::report::Report;
use crate::run::{Baseline, Measurements, Pool, Rebuilder, Suite, TestFilter};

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
pub(super) struct Account<R> {
    pub report: R,
    /// Those of the build and those about the tests.
    pub warnings: Vec<String>,
    /// What was built last, if it was not everything.
    pub focus: Option<BuildSubset>,
}

pub(super) struct Examination<'a> {
    session: &'a Session<'a>,
    builder: &'a Builder<'a>,
    filter: TestFilter,
    shard: Option<Shard>,
    /// Those that have been shown.
    warnings: Vec<String>,
}

impl<'a> Examination<'a> {
    pub(super) fn new(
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
    pub(super) fn run(mut self, replay: Option<&Replay<'_>>) -> Result<Findings> {
        let options = self.session.options();
        let (mut built, mut baseline) = self.build_and_measure()?;
        let mutants = &mut built.catalog.mutants;
        let part = self
            .shard
            .map(|shard| shard::take_part(shard, self.session, mutants, &baseline.profiles));

        let mut memory = None;
        if !options.no_cache {
            let conditions = format!("{:?} {:?}", options.timeout, self.builder.tools());
            memory = Memory::open(&built, &self.session.scratch, conditions)?;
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
        let has_rebuilt = options.compile_time
            && evidence::rebuild(&self.rebuilder(), &built, &baseline, &mut evidence)?;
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
        let mut built = self.build()?;
        let baseline = self.measure(&mut built)?;
        if baseline.failing.is_empty() {
            return Ok((built, baseline));
        }
        let disturbed = self.excuse_failures(&baseline)?;
        self.filter.skip.extend(disturbed);
        // That check has replaced the instrumented programs.
        let mut built = self.build()?;
        let baseline = self.measure(&mut built)?;
        if !baseline.failing.is_empty() {
            return Err(warnings::failing_tests(&baseline.failing));
        }
        Ok((built, baseline))
    }

    fn build(&mut self) -> Result<Built> {
        let (built, warnings) = self.session.build(self.builder, BuildKind::Instrumented)?;
        self.warn(warnings);
        Ok(built)
    }

    /// Runs the tests without mutants, and meanwhile compiles the doctests.
    fn measure(&mut self, built: &mut Built) -> Result<Baseline> {
        let options = self.session.options();
        let scratch = &self.session.scratch;
        let policy = scratch.policies.for_unmutated_code();
        let pool = Pool::new(scratch, policy, options.job_count(), built.slot_count)?;
        // Few tests have to do with a diff, but any may catch a mutant that has a build of its own.
        let only_reaching = self.session.selection.lines.is_some() && !options.compile_time;
        let mut measurements = Measurements::new(options.timeout, only_reaching);
        thread::scope(|scope| -> Result<()> {
            let doctests = scope.spawn(|| self.builder.compile_doctests());
            measurements.take(&pool, Suite::list(built, &self.filter, &pool)?, "test")?;
            let _progress =
                (!doctests.is_finished()).then(|| Stage::begin("Building", "the doctests"));
            let compiled = doctests
                .join()
                .unwrap_or_else(|panic| resume_unwind(panic))?;
            compiled.map_err(BuildFailure::into_error)
        })?;
        self.builder.add_doctests(built)?;
        let doctests = Suite::of_doctests(&built.doctests, &self.filter);
        measurements.take(&pool, doctests, "doctest")?;

        self.warn(warnings::about_skips(
            &options.skip,
            &measurements.used_skips,
        ));
        let policy = scratch.policies.for_mutants(&pool.into_changed_paths());
        let baseline = measurements.into_baseline(policy, built.slot_count);
        if baseline.profiles.is_empty() && baseline.failing.is_empty() {
            self.warn(vec![warnings::NO_TESTS.to_owned()]);
        }
        Ok(baseline)
    }

    /// Returns the failing tests if probes are the cause of them all. Any other ends the audit.
    fn excuse_failures(&mut self, baseline: &Baseline) -> Result<BTreeSet<String>> {
        let _progress = Stage::begin("Checking", "whether the failing tests pass without probes");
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
                events::warning(&warning);
                self.warnings.push(warning);
            }
        }
    }
}
