//! Tests the mutants that run inside procedural macros.
//!
//! The macros are built once with all of them. For each mutant, only the crates whose expansions it
//! infects are compiled again.

use std::collections::BTreeSet;

use anyhow::Result;
use cargo_metadata::{DependencyKind, Package};

use super::mutant_runs::MutantRuns;
use super::rebuilds::PlainBaseline;
use crate::build::{Builder, Expansions};
use crate::events::Stage;
use crate::exec::TestFilter;
use crate::model::{Slot, TestIdx};
use crate::mutate::Mutant;
use crate::text::count;
use crate::verdict::{MutantFacts, OwnBuild};

pub(super) fn run(
    runs: &MutantRuns<'_>,
    builder: &mut Builder<'_>,
    filter: &TestFilter,
    facts: &mut [MutantFacts],
) -> Result<()> {
    let session = runs.session;
    let packages = macro_packages(&session.workspace.metadata.workspace_packages());
    let mut mutants: Vec<(&(Slot, Mutant), &mut MutantFacts)> =
        runs.build.catalog.mutants.iter().zip(facts).collect();
    mutants.retain(|((_, mutant), facts)| {
        packages.contains(&mutant.package) && facts.needs_expansion()
    });
    // Only a build of its own shows which lints a mutant breaks, and cargo-mutants counts those.
    if mutants.is_empty() || session.options().foreign.has_their_mutants {
        return Ok(());
    }
    let text = format!("the macros with {}", count(mutants.len(), "mutant"));
    let stage = Stage::counted("Expanding", &text, mutants.len());
    let each = || mutants.iter().map(|((_, mutant), _)| mutant);
    builder.keep_macro_probes(
        each().map(|it| it.package.clone()).collect(),
        each().map(|it| it.id.clone()).collect(),
    );
    // A test that compiles the macros itself does so without probes.
    let builds_nothing = |&test: &TestIdx| !runs.runner.baseline.tests[test].deps.runs_a_build();
    let tests: Vec<TestIdx> = runs.runner.sound_tests().filter(builds_nothing).collect();

    Expansions::forget(&session.scratch.layout)?;
    let plain = PlainBaseline::measure(runs, builder, filter, &tests.iter().copied().collect())?;
    let expansions = Expansions::read(&session.scratch.layout)?;
    for ((slot, mutant), facts) in &mut mutants {
        stage.describe(&mutant.name());
        let products = expansions.activate(Some(*slot))?;
        if !products.is_empty() && plain.probed.contains(slot) {
            match plain.test_in_macro(builder, (*slot, &products), &tests, &mut facts.result)? {
                OwnBuild::Tested => facts.is_expanded = true,
                // With no test at all, none can be said to fail.
                OwnBuild::Unviable => {}
                other => facts.own_build = Some(other),
            }
        }
        stage.advance();
    }
    expansions.activate(None)?;
    plain.confirm(builder, mutants.into_iter().map(|(_, facts)| facts))?;
    builder.keep_macro_probes(BTreeSet::new(), BTreeSet::new());
    Ok(())
}

/// The `members` whose mutants can be activated in a macro. That leaves out what a build script
/// runs too, and what is itself made by a macro of the workspace.
fn macro_packages(members: &[&Package]) -> BTreeSet<String> {
    let macros = members
        .iter()
        .filter(|it| it.targets.iter().any(|target| target.is_proc_macro()));
    let macros: Vec<&str> = macros.map(|it| it.name.as_str()).collect();
    let in_scripts = members
        .iter()
        .flat_map(|it| dependencies(it, DependencyKind::Build));
    let mut packages = &with_dependencies(members, macros.clone())
        - &with_dependencies(members, in_scripts.collect());
    packages.retain(|name| {
        let used = with_dependencies(members, vec![name]);
        !macros
            .iter()
            .any(|other| other != name && used.contains(*other))
    });
    packages
}

/// The `members` among `pending`, and those that they depend on.
fn with_dependencies<'a>(members: &[&'a Package], mut pending: Vec<&'a str>) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    while let Some(name) = pending.pop() {
        let member = members.iter().find(|it| it.name == name);
        if let Some(member) = member.filter(|_| found.insert(name.to_owned())) {
            pending.extend(dependencies(member, DependencyKind::Normal));
        }
    }
    found
}

fn dependencies(package: &Package, kind: DependencyKind) -> impl Iterator<Item = &str> {
    let of_kind = package
        .dependencies
        .iter()
        .filter(move |it| it.kind == kind);
    of_kind.map(|it| it.name.as_str())
}
