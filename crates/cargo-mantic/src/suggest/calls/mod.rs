//! New tests that call a package's public API, on inputs that the search has found.

mod file;
mod names;
mod search;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cargo_metadata::Package;

pub(super) use file::TestFile;

use super::Context;
use super::new_tests::NewTest;
use crate::api::Ty;
use crate::build::{BuildKind, Builder};
use crate::events::{self, Stage};
use crate::exit::Exit;
use crate::harness::{Dependencies, Subject};
use crate::model::Slot;
use crate::search::{
    CallTable, Explorer, Expr, Function, Graph, Item, Kind, Linkage, Planner, Printer, Probes,
    Runner, Seeds, build_with_probes,
};
use crate::text::count;
use search::Search;

/// The package in which the API is read.
const HARNESS: &str = "mantic-suggest";
/// A function with one of these in its name gives what no test should pin.
const UNPINNED: [&str; 13] = [
    "addr",
    "capacity",
    "current",
    "elapsed",
    "env",
    "hint",
    "local",
    "now",
    "ptr",
    "rand",
    "random",
    "today",
    "unchecked",
];

/// What the search of the packages' APIs has found.
#[derive(Debug, Default)]
pub(super) struct Found {
    pub tests: Vec<NewTest>,
    pub files: Vec<TestFile>,
    /// By survivor: on how many inputs it has changed a value, and no result.
    pub tries: BTreeMap<usize, usize>,
    /// A sentence for each call on which the original seems to be wrong.
    pub suspects: Vec<String>,
}

/// A package whose API cannot be searched gets a warning, and costs the others nothing.
pub(super) fn find(context: &Context<'_>, builder: &mut Builder<'_>) -> Result<Found> {
    let mut found = Found::default();
    let members = context.session.workspace.metadata.workspace_packages();
    for package in members.into_iter().filter(|it| {
        context
            .survivors
            .iter()
            .any(|survivor| it.name == survivor.mutant.package)
    }) {
        match find_in(context, builder, package, &mut found) {
            Err(error) if matches!(Exit::of(&error), Exit::Baseline | Exit::BadInput) => {
                tracing::debug!("{error:#}");
                events::warning(&format!(
                    "the API of `{}` is not searched, since no harness builds for it; debug.log has the errors",
                    package.name
                ));
            }
            searched => searched?,
        }
    }
    Ok(found)
}

fn find_in(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
    package: &Package,
    found: &mut Found,
) -> Result<()> {
    let (workspace, scratch) = (context.session.workspace, &context.session.scratch);
    let Some(dependencies) = Dependencies::of_member(package, context.session.options()) else {
        return Ok(());
    };
    let progress = Stage::begin("Compiling", &format!("a harness for `{}`", package.name));
    let mut subject = Subject::open(workspace, &scratch.sandbox, dependencies, HARNESS)?;
    let krate = subject.whole_api(&subject.documentation()?)?;
    let mut planner = Planner::new(&krate);
    planner.add_field_updates();
    let mut table = planner.table;
    omit_unpinned(&mut table);
    if !table.items.iter().any(|it| it.is_target) {
        return Ok(());
    }
    let (build, programs) = builder
        .build(BuildKind::Production, None)?
        .map_err(|it| it.into_error())?;
    let naming = subject.dependencies.naming();
    let names = Vec::from_iter(naming.others.into_iter().chain([naming.root]));
    let linkage = Linkage {
        tools: programs.tools(),
        libraries: &programs.libraries,
        names,
    };
    let program = build_with_probes(&subject.harness, &mut table, &linkage)?;
    drop(progress);

    let slots: BTreeMap<&str, Slot> = build
        .catalog
        .mutants
        .iter()
        .filter(|it| it.1.exclusion.is_none())
        .map(|(slot, it)| (&*it.id, *slot))
        .collect();
    let own = context
        .survivors
        .iter()
        .enumerate()
        .filter(|it| package.name == it.1.mutant.package);
    let targets: BTreeMap<Slot, usize> = own
        .filter_map(|(index, it)| Some((*slots.get(&*it.mutant.id)?, index)))
        .collect();
    let progress = Stage::begin(
        "Searching",
        &format!(
            "the API for inputs that catch {}",
            count(targets.len(), "mutant")
        ),
    );
    let graph = Graph::new(&table);
    let explorer = Explorer::new(
        &graph,
        &Seeds::of_files(&Seeds::files_of_package(subject.folder()))?,
        0,
    );
    let probes = Probes {
        variable: scratch.layout.table_variable(),
        slot_count: programs.slot_count,
    };
    let runner = Runner::new(&subject.harness, &table, &program, Some(probes))?;
    let mutants = targets
        .iter()
        .map(|(slot, it)| (*slot, context.survivors[*it].mutant));
    let mut search = Search::new(explorer, runner, mutants);
    search.explore(&progress)?;
    progress.describe("for the simplest inputs");
    let pins = search.simplest_pins()?;
    found
        .tries
        .extend(search.tries().map(|(slot, tries)| (targets[&slot], tries)));
    let sets_a_field =
        |case: &Expr| case.any(&|it| table.functions[it.function].updated_field().is_some());
    let suspects = search.suspects(&subject)?.into_iter();
    let suspects = suspects.filter(|(_, case)| !sets_a_field(case));
    found.suspects.extend(
        suspects.map(|(text, case)| format!("{text}, in `{}`", Printer::text(&table, &case))),
    );

    let mut file = TestFile::of("edge_cases", package, context.session, linkage.names)?;
    for pin in pins {
        let catches = pin.catches.iter().map(|it| targets[it]).collect();
        found
            .tests
            .extend(file.test(&table, &pin.case, &pin.value, catches));
    }
    found.files.push(file);
    Ok(())
}

fn omit_unpinned(table: &mut CallTable) {
    let is_unpinned = |item: &Item| {
        item.is_deprecated
            || item.method != "with_capacity"
                && item.method.split('_').any(|it| UNPINNED.contains(&it))
    };
    let parsers = table.functions.iter().filter(|it| {
        it.item
            .is_some_and(|it| table.items[it].method == "from_str")
    });
    let parsed: BTreeSet<String> = parsers
        .filter_map(|it| table.types[it.output].ty.success()?.0.code())
        .collect();
    for function in 0..table.functions.len() {
        let Function {
            kind,
            inputs,
            output,
            written,
            ..
        } = &table.functions[function];
        // A literal with all its fields takes many lines to say what a constructor says in one.
        let is_long_literal = *kind == Kind::Build
            && written.ends_with('}')
            && parsed.contains(&table.types[*output].code);
        // A setter that gives back its receiver reads better as a statement.
        let is_chained = *kind == Kind::Call
            && inputs.first() == Some(output)
            && matches!(&table.types[*output].ty, Ty::RefMut(inner) if inner.local().is_some());
        if is_long_literal || is_chained || table.item_of(function).is_some_and(is_unpinned) {
            table.omit(function, "no test should call it");
        }
    }
}
