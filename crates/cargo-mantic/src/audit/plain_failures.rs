//! The failing tests in a build without probes, which alone can say that they really fail.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use camino::Utf8Path;

use super::mutant_runs::MutantRuns;
use crate::exec::{Pool, Suite};
use crate::model::{Executor, RunSpec, TestIdx};
use crate::verdict::{self, SourceLine, Symptom};

#[derive(Debug, Default)]
pub(super) struct PlainFailures {
    /// The tests that pass without probes.
    pub passing: BTreeSet<TestIdx>,
    pub symptoms: BTreeMap<TestIdx, Symptom>,
    /// The lines of production code on each panic's stack, the innermost first.
    pub stacks: BTreeMap<TestIdx, Vec<SourceLine>>,
}

impl PlainFailures {
    /// Runs each of `tests` once, with a backtrace.
    pub(super) fn run(
        runs: &MutantRuns<'_>,
        suite: &Suite<'_>,
        pool: &Pool<'_>,
        tests: &[TestIdx],
    ) -> Result<PlainFailures> {
        let (baselines, code) = (&runs.runner.baseline.tests, &runs.build.catalog.code);
        let spec = RunSpec {
            prints_backtrace: true,
            ..RunSpec::within(runs.session.measurements().limits.free())
        };
        let mut tests = tests.to_vec();
        tests.retain(|&test| suite.tests.contains_key(&baselines[test].id));
        let outcomes = pool.map(&tests, |worker, &test| {
            let test = &baselines[test];
            pool.run(worker, &test.id, spec.alone_if(test.uses_shared_state))
        })?;
        let mut plain = PlainFailures::default();
        for (test, outcome) in tests.into_iter().zip(outcomes) {
            if outcome.passed {
                plain.passing.insert(test);
                continue;
            }
            let id = &baselines[test].id;
            let stack = production_stack(runs, &suite.tests[id].program.folder, &outcome.output);
            plain.stacks.insert(test, stack);
            plain.symptoms.insert(test, Symptom::of(id, &outcome, code));
        }
        Ok(plain)
    }
}

/// The frames in `output` that are in production code, for a test that has run in `folder`.
fn production_stack(runs: &MutantRuns<'_>, folder: &Path, output: &str) -> Vec<SourceLine> {
    let in_workspace = |frame: SourceLine| {
        let path = folder.join(&frame.file);
        let path = Utf8Path::from_path(&path)?.strip_prefix(&runs.session.scratch.tree);
        Some(SourceLine::new(path.ok()?.as_str(), frame.line))
    };
    let frames = verdict::frames(output).filter_map(in_workspace);
    let code = &runs.build.catalog.code;
    frames
        .filter(|it| code.function_around(&it.file, it.line).is_some())
        .collect()
}
