//! `discover --against`: another version of the crate as the oracle.
//!
//! Both versions get the same harness, so a function has the same number in each. One that does not
//! compile against both is left out.

mod base;
mod changes;
mod differences;

use anyhow::Result;

use super::Task;
use super::findings::{self, Findings, Written};
use super::format::Difference;
use super::functions::HEAD_OF_TESTS;
use super::targets::{self, Allowance, CASES_PER_ROUND};
use crate::api::Scope;
use crate::events::{self, Stage};
use crate::harness::{Subject, TestResult};
use crate::search::{self, Explorer, Graph, Kind, Runner, Seeds};
use differences::{Differences, Versions};

/// The package in which the other version is called.
const HARNESS: &str = "mantic-base";
/// How many times more likely a literal is as an input, if only one of the versions has it.
const WEIGHT_OF_CHANGED_LITERALS: usize = 4;

pub(super) fn compare(
    task: &Task<'_>,
    subject: &mut Subject<'_>,
    json: &serde_json::Value,
    scope: &Scope,
    base: &str,
) -> Result<Findings> {
    let progress = Stage::begin(
        "Compiling",
        &format!("a harness for this version and for {base}"),
    );
    let dependencies = subject.dependencies.in_version(&base::find(subject, base)?);
    let mut earlier = Subject::open(
        task.workspace,
        subject.harness.sandbox,
        dependencies,
        HARNESS,
    )?;
    let krate = subject.whole_api(json)?;
    earlier.add_dependencies(&Vec::from_iter(subject.dependencies.naming().others))?;
    let mut table = targets::plan(task, &krate, scope)?.table;
    for function in 0..table.functions.len() {
        let is_capacity = table
            .item_of(function)
            .is_some_and(|it| ["capacity", "size_hint"].contains(&&*it.method));
        if is_capacity || table.functions[function].kind == Kind::Debug {
            table.omit(function, "its result may change at any time");
        }
    }
    let program = search::build_with_coverage(&subject.harness, &mut table, &subject.package.name)?;
    let is_usable = Vec::from_iter(table.items.iter().map(|it| it.omission.is_none()));
    let earlier_program =
        search::build_with_coverage(&earlier.harness, &mut table, &earlier.package.name)
            .map_err(|error| error.context(format!("cannot build {base}")))?;
    for (item, _) in table
        .items
        .iter_mut()
        .zip(is_usable)
        .filter(|it| it.1 && it.0.omission.is_some())
    {
        item.omission = Some(format!(
            "{base} does not have it, or has it with other types"
        ));
    }
    drop(progress);

    let graph = Graph::new(&table);
    let [files, earlier_files] =
        [&*subject, &earlier].map(|it| Seeds::files_of_package(it.folder()));
    let (seeds, earlier_seeds) = (Seeds::of_files(&files)?, Seeds::of_files(&earlier_files)?);
    let mut explorer = Explorer::new(&graph, &seeds, task.budget.seed);
    targets::check(&explorer, &krate)?;
    let (changed_literals, changed) = (
        seeds.differing_from(&earlier_seeds),
        changes::affected_names(&files, &earlier_files)?,
    );
    (0..WEIGHT_OF_CHANGED_LITERALS).for_each(|_| explorer.literals.add(&changed_literals));
    explorer.prefer(|item| changed.contains(&item.method));
    let mut versions = Versions {
        earlier: Runner::new(&earlier.harness, &table, &earlier_program, None)?,
        present: Runner::new(&subject.harness, &table, &program, None)?,
    };
    let mut differences = Differences::new(&graph);
    let progress = Stage::begin("Searching", "for differences");
    let allowance = Allowance::start(task.budget, &table);
    while allowance.is_left(&explorer, 100) {
        let cases = explorer.propose(CASES_PER_ROUND);
        for (case, records) in cases.iter().zip(versions.run(&cases)?) {
            if explorer.learn(case, &records[1], 1) | explorer.learn(case, &records[0], 0) {
                explorer.queue_views(case);
            }
            differences
                .note(case, &records)
                .into_iter()
                .for_each(|it| explorer.queue(it));
        }
        progress.describe(&format!(
            "for differences: {} of {} calls",
            explorer.calls, allowance.calls
        ));
    }
    let (driven, not_driven) = targets::outcome(&explorer, &versions.present);
    allowance.report(&explorer);
    progress.describe("for the simplest differences");
    let candidates = differences.by_cause(&mut versions, base)?;
    drop(progress);

    let written = findings::written(task, "difference", "difference", candidates)?;
    let differences = Some(confirmed(written, [&earlier, subject], base)?);
    Ok(Findings {
        driven,
        not_driven,
        differences,
        ..Findings::default()
    })
}

/// Those whose tests pass on the earlier of `versions`, and fail on the present one.
fn confirmed(
    written: Vec<Written>,
    versions: [&Subject<'_>; 2],
    base: &str,
) -> Result<Vec<Difference>> {
    let _progress = (!written.is_empty())
        .then(|| Stage::begin("Checking", "that each test tells the versions apart"));
    let tests = Vec::from_iter(written.iter().map(Written::plain_test));
    let [earlier, present] = versions.map(|it| it.harness.run_tests(HEAD_OF_TESTS, &tests));
    let mut differences = Vec::new();
    for (Written { id, text, test, .. }, results) in
        written.into_iter().zip(earlier?.into_iter().zip(present?))
    {
        let reason = match results {
            (TestResult::Passes, TestResult::Fails) => {
                differences.push(Difference { id, text, test });
                continue;
            }
            (TestResult::Unusable(reason), _) | (_, TestResult::Unusable(reason)) => reason,
            (TestResult::Fails, _) => format!("fails alone on {base} too"),
            _ => "passes alone on both".to_owned(),
        };
        events::warning(&format!("left out, as its test {reason}: {text}"));
    }
    Ok(differences)
}
