//! The search of one type, by sequences of calls on one object.

use anyhow::Result;
use cargo_metadata::Edition;

use super::findings::{Candidate, Findings};
use super::format::NotDriven;
use super::harness::MANIFEST_HEAD;
use super::plan::{Operation, Plan};
use super::{Budget, Task};
use crate::api::{Crate, DefinitionKind, Request, Ty};
use crate::events::{self, Stage};
use crate::exit::Exit;
use crate::harness::{Harness, Subject};
use crate::project::Workspace;
use crate::text::count;

/// A search of a whole crate drives at most this many of its types in this way.
const MAX_TYPES: usize = 3;
/// A type with fewer methods that change it is left to the search of functions.
const MIN_MUTATORS: usize = 2;

/// The types that most need sequences of calls, as (type, path): those with most methods that
/// change them.
pub(super) fn with_state(krate: &Crate, is_wanted: impl Fn(&str) -> bool) -> Vec<(Ty, String)> {
    let is_mutator = |function: &&crate::api::Function| {
        matches!(function.inputs.first(), Some((name, Ty::RefMut(_))) if name == "self")
            && !function.is_unsafe
    };
    let mut counted = Vec::new();
    for (&id, definition) in &krate.types {
        let inherent = krate
            .impls
            .iter()
            .filter(|it| it.of_trait.is_none() && it.target.local() == Some(id));
        let mutators = inherent
            .flat_map(|it| &it.functions)
            .filter(is_mutator)
            .count();
        if let Some(path) = definition.name.path.as_ref().filter(|it| is_wanted(it))
            && mutators >= MIN_MUTATORS
            && !matches!(definition.body, DefinitionKind::Alias(_))
            && let Ok((ty, code)) = Request::parse(path).and_then(|it| krate.find(&it))
            && Plan::new(krate, &ty)
                .operations
                .iter()
                .any(Operation::is_constructor)
        {
            counted.push((mutators, ty, code));
        }
    }
    counted.sort_by_key(|it| std::cmp::Reverse(it.0));
    counted
        .into_iter()
        .take(MAX_TYPES)
        .map(|(_, ty, code)| (ty, code))
        .collect()
}

/// Plans the calls of a type, without those that are to be skipped.
pub(super) fn plan(krate: &Crate, ty: &Ty, skipped: &[String]) -> Plan {
    let mut plan = Plan::new(krate, ty);
    plan.omit("it is skipped", |operation| {
        skipped.iter().any(|name| operation.involves(name))
    });
    plan
}

/// What `search` needs to know of the type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Driven<'a> {
    pub krate: &'a Crate,
    pub ty: &'a Ty,
    /// The type as the user's tests will have it.
    pub code: &'a str,
}

/// The inner error says why no object of the type could be made.
pub(super) fn search(
    task: &Task<'_>,
    subject: &Subject<'_>,
    Driven { krate, ty, code }: Driven<'_>,
    mut plan: Plan,
    budget: Budget,
) -> Result<Result<Findings>> {
    let has_constructor = |plan: &Plan| plan.operations.iter().any(Operation::is_constructor);
    let progress = Stage::begin("Compiling", &format!("a harness for `{code}`"));
    let manifest = subject
        .dependencies
        .manifest(task.workspace, MANIFEST_HEAD)?;
    let harness = Harness::create(
        task.workspace,
        subject.harness.sandbox,
        "harness",
        &manifest,
    )?;
    let program = harness.build(&mut plan, code, &krate.words)?;
    drop(progress);
    let found = has_constructor(&plan)
        .then(|| harness.search(&program, &mut plan, budget))
        .transpose()?;
    let Some(found) = found.filter(|_| has_constructor(&plan)) else {
        return Ok(Err(no_constructor(
            code,
            &plan,
            "has no constructor that can be called",
        )));
    };
    if found.objects == 0 {
        return Ok(Err(no_constructor(
            code,
            &plan,
            "was refused by its constructors for all arguments that were tried",
        )));
    }
    events::status(
        "Tried",
        &format!(
            "{} on {}",
            count(found.cases, "case"),
            count(found.objects, "object")
        ),
    );

    let candidates = found.suspects.into_iter().map(|it| Candidate {
        cause: it.cause,
        text: match it
            .location
            .as_ref()
            .and_then(|it| subject.describe_place(it.rsplit_once(':')?.0))
        {
            Some(place) => format!("{} (in {place})", it.text),
            None => it.text,
        },
        tier: it.tier,
        body: it.body,
    });
    let functions = plan.operations.into_iter().filter(|it| it.is_function);
    let omissions = plan.omissions.into_iter().map(|it| NotDriven {
        name: it.name,
        reason: it.reason,
    });
    Ok(Ok(Findings {
        laws: found.laws,
        suspects: super::findings::confirmed(
            task,
            &harness,
            "",
            &id_prefix(ty),
            candidates.collect(),
        )?,
        driven: functions.map(|it| it.name).collect(),
        not_driven: omissions.collect(),
        wrapper: Some(for_edition(task.workspace, found.wrapper)),
        differences: None,
    }))
}

/// The edition of 2015 needs the crates declared that the wrapper's macro names.
fn for_edition(workspace: &Workspace, wrapper: String) -> String {
    let packages = workspace.metadata.workspace_default_packages();
    if packages.iter().all(|it| it.edition != Edition::E2015) {
        return wrapper;
    }
    let crates = ["core", "mantic"].map(|it| format!("extern crate {it};\n"));
    wrapper.replacen(
        "type Subject",
        &format!("{}\ntype Subject", crates.concat()),
        1,
    )
}

fn no_constructor(subject: &str, plan: &Plan, problem: &str) -> anyhow::Error {
    let omissions = plan
        .omissions
        .iter()
        .take(10)
        .map(|it| format!("\n  not driven: {}: {}", it.name, it.reason));
    Exit::BadInput.error(format!(
        "`{subject}` {problem}; try other type arguments, or write an `#[oracle]` wrapper that \
         makes one{}",
        String::from_iter(omissions)
    ))
}

/// The start of the id of each suspect of the type, before a dash.
pub(super) fn id_prefix(ty: &Ty) -> String {
    ty.short_text()
        .split('<')
        .next()
        .unwrap_or_default()
        .to_owned()
}
