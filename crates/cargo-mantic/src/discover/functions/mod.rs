//! The search of a crate's functions: for panics, for laws, and for cases that break a law.

mod checks;
mod laws;

mod precision;

use anyhow::Result;

use super::Task;
use super::findings::{self, Candidate, Findings};
use super::format::Law;
use super::targets::{self, Allowance, CASES_PER_ROUND};
use crate::api::Scope;
use crate::events::Stage;
use crate::harness::Subject;
use crate::search::{self, CallTable, Explorer, Graph, Imports, Panics, Printer, Runner, Seeds};
use checks::Checks;

use precision::LostDigits;

/// The percentage of the budget that goes to exploring. Laws get the rest.
const EXPLORING: u32 = 65;
/// A harness's tests link the instrumented library, which calls into this crate.
pub(super) const HEAD_OF_TESTS: &str = "extern crate mantic_calls;";

pub(super) fn search(
    task: &Task<'_>,
    subject: &mut Subject<'_>,
    json: &serde_json::Value,
    scope: &Scope,
) -> Result<Findings> {
    let root = subject.dependencies.naming().root;
    let progress = Stage::begin("Compiling", &format!("a harness for `{root}`"));
    let krate = subject.whole_api(json)?;
    let mut planner = targets::plan(task, &krate, scope)?;
    let laws = laws::propose(&mut planner);
    let mut table = planner.table;
    let program = search::build_with_coverage(&subject.harness, &mut table, &subject.package.name)?;
    drop(progress);

    let graph = Graph::new(&table);
    let seeds = Seeds::of_files(&Seeds::files_of_package(subject.folder()))?;
    let mut explorer = Explorer::new(&graph, &seeds, task.budget.seed);
    targets::check(&explorer, &krate)?;
    let mut runner = Runner::new(&subject.harness, &table, &program, None)?;
    let (mut panics, mut lost_digits) = (Panics::new(&table), LostDigits::default());
    let progress = Stage::begin("Searching", "for laws and suspects");
    let allowance = Allowance::start(task.budget, &table);
    while allowance.is_left(&explorer, EXPLORING) {
        let cases = explorer.propose(CASES_PER_ROUND);
        for (case, record) in cases.iter().zip(runner.run(&cases)?) {
            explorer.learn(case, &record, 0);
            panics.note(case, &record.ending);
            lost_digits.note(&mut explorer, case, &record.ending);
        }
        progress.describe(&format!(
            "for laws and suspects: {} of {} calls",
            explorer.calls, allowance.calls
        ));
    }
    let mut checks = Checks::new(&graph, laws);
    // Each law is tried once, however small the budget.
    while checks.try_more(&mut explorer, &mut runner, &mut panics)?
        && allowance.is_left(&explorer, 100)
    {}
    let (driven, not_driven) = targets::outcome(&explorer, &runner);
    allowance.report(&explorer);

    progress.describe("for the simplest failing cases");
    let failing = panics.suspects(&graph, &mut runner, subject)?.into_iter();
    let of_each_oracle = [
        Vec::from_iter(failing.map(|it| Candidate {
            body: test_body(&table, |printer| printer.evaluate(&it.case)),
            cause: it.cause,
            text: it.text,
            tier: it.tier,
        })),
        checks.suspects(&mut runner)?,
        lost_digits.suspects(&graph, &mut runner)?,
    ];
    // The oracles take turns, so that one with many finds does not bury those of another.
    let turns = |candidates: Vec<Candidate>| {
        Vec::from_iter(
            candidates
                .chunk_by(|a, b| a.tier == b.tier)
                .flat_map(|it| 0..it.len()),
        )
        .into_iter()
        .zip(candidates)
    };
    let mut candidates = Vec::from_iter(of_each_oracle.into_iter().flat_map(turns));
    candidates.sort_by_key(|(turn, candidate)| (candidate.tier, *turn));
    let candidates = candidates.into_iter().map(|it| it.1).collect();
    drop(progress);
    Ok(Findings {
        laws: checks.holding().map(|text| Law { text }).collect(),
        suspects: findings::confirmed(task, &subject.harness, HEAD_OF_TESTS, &root, candidates)?,
        driven,
        not_driven,
        ..Findings::default()
    })
}

/// The statements of a test: its imports, and what `write` prints.
pub(super) fn test_body(table: &CallTable, write: impl FnOnce(&mut Printer<'_>)) -> String {
    let mut imports = Imports::default();
    let mut printer = Printer::new(table, &mut imports);
    write(&mut printer);
    let lines = printer.finish();
    [
        imports.declarations(),
        Vec::from_iter(imports.helpers),
        lines,
    ]
    .concat()
    .join("\n")
}
