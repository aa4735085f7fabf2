//! `cargo mantic reduce`.

use anyhow::Result;

use crate::audit::Session;
use crate::cli::GlobalArgs;
use crate::events;
use crate::exit::Exit;
use crate::project::{Cargo, Options};
use crate::reduce::Reduction;
use crate::report;
use crate::terminal;
use crate::text::count;
use crate::verdict::Verdict;

pub(super) fn run(global: &GlobalArgs, options: Options) -> Result<Exit> {
    let workspace = global.workspace()?;
    let session = Session::open(
        &workspace,
        Options {
            matrix: true,
            ..options
        },
        global.sandbox_mode(),
    )?;
    let folder = global.prepare_output(&workspace)?;
    let findings = session.audit(&session.builder()?)?;
    report::write_all(&findings.report, &folder)?;

    let profiles = &findings.baseline.profiles;
    let costs = profiles
        .iter()
        .map(|profile| (profile.test.name.as_str(), profile.duration));
    let varying = profiles
        .iter()
        .filter(|profile| !profile.is_steady)
        .map(|profile| profile.test.name.as_str());
    let reduction = Reduction::new(&findings.report, &costs.collect(), &varying.collect());
    reduction.save(&folder)?;
    terminal::print_exactly(&reduction.commands(&Cargo::build_flags(session.options())));

    let caught = findings
        .report
        .mutants
        .iter()
        .filter(|entry| entry.verdict == Verdict::Caught)
        .count();
    let (kept, all) = (reduction.keep.len(), count(profiles.len(), "test"));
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
