//! `cargo mantic reduce`.

use anyhow::Result;

use crate::audit::{self, Session};
use crate::cli::GlobalArgs;
use crate::events;
use crate::exit::Exit;
use crate::project::{Options, Settings, TestArguments};
use crate::reduce::Reduction;
use crate::report;
use crate::terminal;
use crate::text::count;
use crate::verdict::Verdict;

pub(super) fn run(global: &GlobalArgs, options: Options) -> Result<Exit> {
    let workspace = global.workspace()?;
    let options = Options {
        matrix: true,
        ..options
    };
    let session = Session::open(
        &workspace,
        Settings::load(workspace.root(), options)?,
        global.sandbox_mode(),
        global.results_folder(&workspace),
    )?;
    let folder = global.prepare_output(&workspace)?;
    let audit = audit::run(&session, &mut session.builder()?, None)?;
    report::write_all(&audit.report, &folder)?;

    let tests = &audit.baseline.tests;
    let costs = tests.values().map(|test| (&test.id, test.duration));
    let varying = tests.values().filter(|test| !test.is_deterministic);
    let varying = varying.map(|test| test.id.name());
    let reduction = Reduction::new(&audit.report, &costs.collect(), &varying.collect());
    reduction.save(&folder)?;
    let options = session.options();
    let ignored = TestArguments::parse(&options.test_args).ignored;
    terminal::print_exactly(&reduction.commands(&options.build_flags(), ignored));

    let caught = audit.report.with_verdict(Verdict::Caught).count();
    let (kept, all) = (reduction.keep.len(), count(tests.len(), "test"));
    events::status(
        "Reduced",
        &format!(
            "to {kept} of {all}, which catch the same {}",
            count(caught, "mutant")
        ),
    );
    events::status(
        "Note",
        "the others are redundant for these mutants only; they may guard against other faults",
    );
    events::status(
        "Finished",
        &format!("nothing was deleted; both lists are in {folder}/reduced.json"),
    );
    Ok(Exit::Clean)
}
