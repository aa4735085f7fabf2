//! The tests of the latest build.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Artifact;
use parking_lot::Mutex;

use super::filter::TestFilter;
use super::list;
use super::pool::{Jobs, Pool};
use super::program::TestCommand;
use crate::build::{BuildFailure, BuildInfo, BuildSubset, Optimised, Programs, TestInvocation};
use crate::events::Stage;
use crate::model::{Executor, FailingTest, Termination, TestId};
use crate::process::Policy;

#[derive(Debug)]
pub(crate) struct Suite<'b> {
    pub programs: Programs<'b>,
    /// The single tests, and the groups of each program that has several.
    pub tests: BTreeMap<TestId, TestCommand>,
    /// How many tests are left out for being marked `#[ignore]`.
    pub ignored_count: usize,
    /// The doctests that fail without running.
    pub broken: Vec<FailingTest>,
    /// The entries of [`TestFilter::skip`] that have matched a test.
    pub used_skips: BTreeSet<String>,
    /// The paths that runs without a mutant have changed.
    changed_paths: Mutex<BTreeSet<PathBuf>>,
    filter: TestFilter,
    /// The first programs of the doctests that have been optimised.
    unoptimised_doctests: Vec<(TestId, TestCommand)>,
}

impl<'b> Suite<'b> {
    /// Asks each program for its tests, under `policy` and with `jobs` at once.
    pub(crate) fn list(
        programs: Programs<'b>,
        filter: &TestFilter,
        policy: &Policy,
        jobs: Jobs,
    ) -> Result<Suite<'b>> {
        let mut suite = Suite {
            programs,
            tests: BTreeMap::new(),
            ignored_count: 0,
            broken: Vec::new(),
            used_skips: BTreeSet::new(),
            changed_paths: Mutex::default(),
            filter: filter.clone(),
            unoptimised_doctests: Vec::new(),
        };
        for artifact in suite
            .programs
            .artifacts
            .iter()
            .filter(|it| it.executable.is_some())
        {
            ensure!(
                suite
                    .programs
                    .invocations
                    .iter()
                    .any(|it| is_program_of(artifact, it)),
                "Cargo has not handed over the tests of `{}`; its configuration may name a runner \
                 or a target in a way that Mantic does not know",
                artifact.target.name
            );
        }
        let mut invocations: Vec<&TestInvocation> = suite.programs.invocations.iter().collect();
        invocations.retain(|invocation| filter.packages.contains(&invocation.package));
        let pool = suite.start(policy, jobs)?;
        let listed = pool.map(&invocations, |worker, invocation| {
            let mut artifacts = suite.programs.artifacts.iter();
            let artifact = artifacts.find(|artifact| is_program_of(artifact, invocation));
            let artifact = artifact.with_context(|| {
                format!("Cargo has run {:?} without building it", invocation.program)
            })?;
            list::tests(invocation, artifact, filter, |command, spec| {
                pool.run_command(worker, command, spec)
            })
        })?;
        drop(pool);
        suite.ignored_count = listed.iter().map(|program| program.ignored_count).sum();
        let tests = listed.into_iter().flat_map(|program| program.tests);
        suite.add(tests.collect());
        suite.add_whole_groups();
        Ok(suite)
    }

    /// Adds the doctests, if they were compiled only after the build.
    pub(crate) fn add_doctests(&mut self, info: &mut BuildInfo) -> Result<()> {
        self.programs.read_doctests(info)?;
        self.add(Vec::new());
        Ok(())
    }

    /// Builds `subset` again, optimised. Returns the paths of the new programs.
    pub(crate) fn optimise(
        &mut self,
        subset: &BuildSubset,
        stage: &Stage,
    ) -> Result<Result<Vec<PathBuf>, BuildFailure>> {
        let Optimised { mut made, doctests } = match self.programs.optimise(subset, stage)? {
            Ok(built) => built,
            Err(failure) => return Ok(Err(failure)),
        };
        for (id, command) in doctests
            .iter()
            .flat_map(|it| list::doctests(it, &self.filter))
        {
            if let Some(first) = self.tests.get_mut(&id) {
                made.push(command.program.path.clone());
                self.unoptimised_doctests
                    .push((id, mem::replace(first, command)));
            }
        }
        Ok(Ok(made))
    }

    pub(crate) fn undo_optimising(&mut self, stage: &Stage) -> Result<Result<(), BuildFailure>> {
        self.tests.extend(self.unoptimised_doctests.drain(..).rev());
        self.programs.undo_optimising(stage)
    }

    /// Makes `id` the test that runs `members`, all of one program, in one process.
    pub(crate) fn add_group<'t>(&mut self, id: &TestId, members: impl Iterator<Item = &'t TestId>) {
        let members: Vec<&TestId> = members.collect();
        let group = list::together(&self.tests[members[0]].program, &members);
        self.tests.insert(id.clone(), group);
    }

    /// Starts workers whose runs are held to `policy`. No other build can start until they end.
    pub(crate) fn start(&self, policy: &Policy, jobs: Jobs) -> Result<Pool<'_>> {
        Pool::new(
            &self.programs,
            &self.tests,
            &self.changed_paths,
            policy,
            jobs,
        )
    }

    pub(crate) fn changed_paths(&self) -> BTreeSet<PathBuf> {
        self.changed_paths.lock().clone()
    }

    fn add_whole_groups(&mut self) {
        let ids: Vec<&TestId> = self.tests.keys().filter(|id| !id.is_doctest()).collect();
        let mut groups = Vec::new();
        for members in ids.chunk_by(|a, b| a.is_in_program_of(b)) {
            if let [first, _, ..] = members {
                let (package, program) = (&first.package, &self.tests[*first].program);
                groups.push((
                    TestId::together(package, first.target.clone()),
                    list::together(program, members),
                ));
                groups.push((
                    TestId::side_by_side(package, first.target.clone()),
                    list::side_by_side(program, members),
                ));
            }
        }
        self.tests.extend(groups);
    }

    /// Adds those of `tests`, and of the doctests compiled so far, that the filter keeps.
    fn add(&mut self, mut tests: Vec<(TestId, TestCommand)>) {
        let (doctests, filter) = (&self.programs.doctests, &self.filter);
        for invocation in &doctests.captures {
            if filter.packages.contains(&invocation.package) {
                tests.extend(list::doctests(invocation, filter));
            }
        }
        let broken = doctests.broken.iter().map(|doctest| FailingTest {
            id: TestId::doctest(&doctest.package, &doctest.name),
            output: doctest.output.clone(),
            termination: Termination::Exited,
            measured: None,
        });
        let mut broken: Vec<FailingTest> = broken.collect();
        broken.retain(|FailingTest { id, .. }| {
            filter.packages.contains(&id.package) && filter.arguments.selects(id.case_name())
        });

        let ids = (tests.iter().map(|(id, _)| id)).chain(broken.iter().map(|test| &test.id));
        let by_name: BTreeMap<&str, &TestId> = ids.map(|id| (id.name(), id)).collect();
        let mut skipped: BTreeSet<TestId> = BTreeSet::new();
        for part in &filter.skip {
            let matching: Vec<&TestId> = match by_name.get(part.as_str()) {
                Some(&named) => vec![named],
                None => (by_name
                    .values()
                    .copied()
                    .filter(|id| id.name().contains(part)))
                .collect(),
            };
            self.used_skips
                .extend(matching.first().map(|_| part.clone()));
            skipped.extend(matching.into_iter().cloned());
        }
        tests.retain(|(id, _)| !skipped.contains(id));
        broken.retain(|test| !skipped.contains(&test.id));
        self.tests.extend(tests);
        self.broken = broken;
    }
}

fn is_program_of(artifact: &Artifact, invocation: &TestInvocation) -> bool {
    let executable = artifact.executable.as_ref();
    executable.is_some_and(|path| path.as_std_path().file_name() == invocation.program.file_name())
}
