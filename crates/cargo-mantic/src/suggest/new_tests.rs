//! Puts new tests into the text of the project, and keeps those that do what they claim.
//!
//! What comes out has compiled, has passed again and again without a mutant, and has failed twice
//! under each mutant that it claims, or provably never ends.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;

use super::Context;
use super::calls::TestFile;
use super::changes::Changes;
use super::rerun::Reruns;
use crate::build::{BuildFailure, BuildKind, Builder};
use crate::cover::Cover;
use crate::events::{self, Stage};
use crate::model::{Executor, Launch, Limits, RunOutcome, RunSpec, Termination, TestId, WorkerIdx};
use crate::syntax::{SourceText, functions_with_attributes, on_large_stack, parse};
use crate::text::count;

/// Each build drops every test that has an error, so few are needed.
const MAX_BUILDS: usize = 5;
const UNMUTATED_RUNS: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct NewTest {
    pub id: TestId,
    pub file: String,
    pub place: Place,
    /// The whole function, with its attributes.
    pub code: String,
    /// Positions among the survivors.
    pub catches: BTreeSet<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Place {
    /// After the function with this path in its file. The code is indented to stand there.
    After(Vec<String>),
    /// In the [`TestFile`] of its package. The code needs these paths imported.
    InTestFile(crate::search::Imports),
}

/// Some changes with new tests on top.
#[derive(Debug)]
pub(super) struct Placed {
    pub changes: Changes,
    /// The lines of each test in its file.
    lines: Vec<Range<usize>>,
}

/// What a new test may use, with or without a mutant.
pub(super) fn limits() -> Limits {
    Limits {
        steps: Some(3_000_000),
        time: Some(Duration::from_secs(10)),
        deadlock_after: Some(Duration::from_millis(50)),
        memory: Some(1 << 30),
        file_size: Some(64 << 20),
        ..Limits::default()
    }
}

/// Whether a run shows that its test fails. One that was stopped may only have been slow.
pub(super) fn has_failed(outcome: &RunOutcome) -> bool {
    !outcome.passed
        && !matches!(
            outcome.termination,
            Termination::OverBudget | Termination::TimedOut
        )
}

pub(super) fn place(
    context: &Context<'_>,
    base: &Changes,
    test_files: &[TestFile],
    tests: &[NewTest],
) -> Result<Placed> {
    let (scratch, mut changes) = (&context.session.scratch, base.clone());
    let mut by_file: BTreeMap<&str, Vec<&NewTest>> = BTreeMap::new();
    tests
        .iter()
        .for_each(|test| by_file.entry(&test.file).or_default().push(test));
    for (file, mut tests) in by_file {
        if let Some(test_file) = test_files.iter().find(|it| it.file == file) {
            test_file.write(&tests, scratch, &mut changes)?;
            continue;
        }
        let before = base.text(scratch, file)?;
        let (source, mut after) = (SourceText::new(&before), before.clone());
        let ends = on_large_stack(|| ends_of_functions(&source))?;
        let offset = |test: &NewTest| match &test.place {
            Place::After(path) if let Some(&end) = ends.get(path) => end,
            _ => before.trim_end().len(),
        };
        tests.sort_by_key(|it| offset(it));
        for test in tests.into_iter().rev() {
            after.insert_str(
                offset(test),
                &source.with_own_line_ends(&format!("\n\n{}", test.code.trim_end())),
            );
        }
        changes.set(file, Some(&before), after);
    }
    let lines_of = |test: &NewTest| {
        let head = format!("fn {}(", test.id.path_segments().last().unwrap_or_default());
        let position = |text: &str| text.lines().position(|it| it.contains(&head)).unwrap_or(0);
        let first =
            (1 + position(&changes.0[&test.file].after)).saturating_sub(position(&test.code));
        first..first + test.code.lines().count()
    };
    Ok(Placed {
        lines: tests.iter().map(lines_of).collect(),
        changes,
    })
}

/// Where each function ends, with any comment after it. Call it inside [`on_large_stack`].
fn ends_of_functions(source: &SourceText<'_>) -> BTreeMap<Vec<String>, usize> {
    let syntax = parse(source, 2015).map(|it| it.file);
    let end_of_line = |end: usize| {
        end + source.text[end..]
            .find(['\r', '\n'])
            .filter(|&it| source.text[end..end + it].trim_start().starts_with("//"))
            .unwrap_or(0)
    };
    let functions = syntax.iter().flat_map(functions_with_attributes);
    functions
        .map(|(path, function)| (path, end_of_line(source.whole_range(function).end)))
        .collect()
}

/// Builds `tests` on top of `base` with only `mutants` in the code, drops those that do not compile,
/// and does `work` with the rest. `None` if no build has succeeded.
pub(super) fn with_built<T>(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
    (base, test_files): (&Changes, &[TestFile]),
    mut tests: Vec<NewTest>,
    mutants: &BTreeSet<String>,
    work: impl FnOnce(&Reruns<'_>, Vec<NewTest>) -> Result<T>,
) -> Result<Option<T>> {
    let kind = BuildKind::Focused {
        ids: mutants,
        observing: None,
    };
    let policy = context.session.scratch.policies.for_new_tests();
    for _ in 0..MAX_BUILDS {
        if tests.is_empty() {
            break;
        }
        let placed = place(context, base, test_files, &tests)?;
        let used = test_files
            .iter()
            .filter(|it| placed.changes.0.contains_key(&it.file));
        builder.set_added_tests(used.map(|it| it.target.clone()).collect());
        let failure = match placed
            .changes
            .in_place(&context.session.scratch, || builder.build(kind, None))?
        {
            Ok((build, programs)) => {
                return Reruns::with(context, &policy, &build, programs, |reruns| {
                    work(reruns, tests)
                })
                .map(Some);
            }
            Err(failure) => failure,
        };
        let places = if let BuildFailure::Rejected { places, .. } = &failure {
            &places[..]
        } else {
            &[]
        };
        let (before, mut lines) = (tests.len(), placed.lines.into_iter());
        tests.retain(|test| {
            let lines = lines.next().unwrap_or_default();
            !places
                .iter()
                .any(|(file, line)| *file == test.file && lines.contains(line))
        });
        tracing::debug!(
            "{} new tests do not compile: {failure}",
            before - tests.len()
        );
        if tests.len() == before {
            events::warning(
                "some new tests were dropped, since they do not build; debug.log has the errors",
            );
            break;
        }
    }
    Ok(None)
}

/// Few of `tests` that catch all that any of them is proven to.
pub(super) fn prove(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
    base: &Changes,
    test_files: &[TestFile],
    tests: Vec<NewTest>,
) -> Result<Vec<NewTest>> {
    let _progress =
        (!tests.is_empty()).then(|| Stage::begin("Proving", &count(tests.len(), "new test")));
    let claimed = tests
        .iter()
        .flat_map(|it| &it.catches)
        .map(|&it| context.survivors[it].mutant.id.clone())
        .collect();

    let proven = with_built(
        context,
        builder,
        (base, test_files),
        tests,
        &claimed,
        |reruns, tests| {
            reruns.pool.map(&tests, |worker, test| {
                Ok(NewTest {
                    catches: proven_catches(context, reruns, worker, test)?,
                    ..test.clone()
                })
            })
        },
    )?;
    Ok(fewest(proven.unwrap_or_default()))
}

fn proven_catches(
    context: &Context<'_>,
    reruns: &Reruns<'_>,
    worker: WorkerIdx,
    test: &NewTest,
) -> Result<BTreeSet<usize>> {
    let run = |mutant: Option<&str>, launch: Launch| {
        reruns.run_as(
            worker,
            &test.id,
            mutant,
            RunSpec {
                launch,
                ..RunSpec::within(limits())
            },
        )
    };
    let mut catches = BTreeSet::new();
    for _ in 0..UNMUTATED_RUNS {
        // Outside the sandbox, a test that changes files or uses a socket could do harm.
        if !run(None, Launch::NewProcess)?
            .is_some_and(|it| it.passed && it.refusals.is_empty() && !it.uses_shared_state)
        {
            tracing::debug!("this test does not always pass:\n{}", test.code);
            return Ok(catches);
        }
    }
    for &survivor in &test.catches {
        let failure = |launch: Launch| {
            anyhow::Ok(
                run(Some(&context.survivors[survivor].mutant.id), launch)?.filter(has_failed),
            )
        };
        // A mutant may read memory that it should not, and fail only now and then.
        if let Some(first) = failure(Launch::ForkServer)?
            && (first.termination == Termination::Hung || failure(Launch::AltForkServer)?.is_some())
        {
            catches.insert(survivor);
        }
    }
    Ok(catches)
}

/// Those of `tests`, in their order, that it takes to catch what they all do. Short ones go first.
pub(super) fn fewest(tests: Vec<NewTest>) -> Vec<NewTest> {
    let mut cover = Cover::new(tests.iter().map(|it| &it.catches).collect(), &[]);
    cover.complete(|index, gain| 1000 * tests[index].code.len() / gain.max(1));
    let chosen = BTreeSet::from_iter(cover.pruned(|_, _| true));
    tests
        .into_iter()
        .enumerate()
        .filter(|it| chosen.contains(&it.0))
        .map(|it| it.1)
        .collect()
}
