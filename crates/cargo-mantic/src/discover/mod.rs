//! Discovery: laws and likely bugs from a type's API.
//!
//! ```text
//! api -> plan -> harness -> format, listing
//! ```

mod api;
mod budget;
mod format;
mod harness;
mod listing;
mod plan;

use anyhow::Result;
use cargo_metadata::Edition;

pub(crate) use budget::Budget;
pub(crate) use format::Discovered;
pub(crate) use listing::listing;

use crate::digest::digest;
use crate::events::{self, Stage};
use crate::exit::Exit;
use crate::process::{self, Mode};
use crate::project::{Options, Workspace};
use crate::text::count;
use api::{Crate, Naming, Request, Ty};
use format::{FORMAT, NotDriven, Suspect};
use harness::{Dependencies, Harness, UnverifiedSuspect, formatted};
use plan::{Operation, Plan};

/// Stands between tests while they are formatted together.
const SEPARATOR: &str = "\n// ----\n";

#[derive(Debug)]
pub(crate) struct Task<'a> {
    /// The type, as the user wrote it.
    pub subject: &'a str,
    pub skipped: &'a [String],
    pub budget: Budget,
    pub options: &'a Options,
    pub sandbox_mode: Mode,
}

#[derive(Debug)]
pub(crate) struct Discovery {
    pub discovered: Discovered,
    wrapper: String,
}

pub(crate) fn discover(workspace: &Workspace, task: &Task<'_>) -> Result<Discovery> {
    let request = Request::parse(task.subject)?;
    let dependencies = Dependencies::find(workspace, &request, task.options)?;
    let naming = dependencies.naming();
    let progress = Stage::begin("Building", &format!("`{}`", naming.root));
    process::catch_interrupts()?;
    let harness = Harness::create(workspace, &dependencies, task.sandbox_mode)?;
    drop(progress);

    let progress = Stage::begin("Reading", "its API");
    let mut krate = Crate::read(
        &harness.document(&|it| dependencies.is_subject(it))?,
        &naming,
    )?;
    if let Some((path, origin)) = request.origin(&krate) {
        tracing::debug!("`{path}` is a re-export, so the API is read from `{origin}`");
        // A crate that re-exports another mostly keeps that crate's names.
        let root = path.rsplit_once("::").map_or("", |it| it.0).to_owned();
        let json = harness.document(&|it| it.target.name.replace('-', "_") == *origin)?;
        krate = Crate::read(&json, &Naming { root, ..naming })?;
    }
    let (ty, subject) = krate.find(&request)?;
    let mut plan = Plan::new(&krate, &ty);
    if let Some(name) = task.skipped.iter().find(|name| !plan.knows(name)) {
        return Err(Exit::BadInput.error(format!("`--skip {name}` names no method of `{subject}`")));
    }
    plan.omit("it is skipped", |operation| {
        task.skipped.iter().any(|name| operation.involves(name))
    });
    drop(progress);

    let progress = Stage::begin("Compiling", &format!("a harness for `{subject}`"));
    let program = harness.build(&mut plan, &subject, &krate.words)?;
    drop(progress);
    check_constructors(&subject, &plan)?;
    let findings = harness.search(&program, &mut plan, task.budget)?;
    check_constructors(&subject, &plan)?;
    if findings.objects == 0 {
        return Err(no_constructor(
            &subject,
            &plan,
            "was refused by its constructors for all arguments that were tried",
        ));
    }
    events::status(
        "Tried",
        &format!(
            "{} on {}",
            count(findings.cases, "case"),
            count(findings.objects, "object")
        ),
    );

    let mut suspects = suspects(&ty, findings.suspects)?;
    drop_accepted(&mut suspects, &ty, task.options);
    let _progress =
        (!suspects.is_empty()).then(|| Stage::begin("Checking", "that each suspect's test fails"));
    harness.verify(&mut suspects)?;
    let functions = plan.operations.into_iter().filter(|it| it.is_function);
    let omissions = plan.omissions.into_iter();
    Ok(Discovery {
        discovered: Discovered {
            format: FORMAT,
            subject,
            laws: findings.laws,
            suspects,
            driven: functions.map(|it| it.name).collect(),
            not_driven: omissions
                .map(|it| NotDriven {
                    name: it.name,
                    reason: it.reason,
                })
                .collect(),
        },
        wrapper: for_edition(workspace, findings.wrapper),
    })
}

impl Discovery {
    /// The laws as an `#[oracle]` wrapper with a `drive` test.
    pub(crate) fn wrapper(&self) -> Result<String> {
        formatted(&self.wrapper)
    }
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

fn check_constructors(subject: &str, plan: &Plan) -> Result<()> {
    if plan.operations.iter().any(Operation::is_constructor) {
        return Ok(());
    }
    Err(no_constructor(
        subject,
        plan,
        "has no constructor that can be called",
    ))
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

/// The start of the id of each suspect of the type.
fn id_prefix(ty: &Ty) -> String {
    format!("{}-", ty.short_text().split('<').next().unwrap_or_default())
}

fn suspects(ty: &Ty, unverified: Vec<UnverifiedSuspect>) -> Result<Vec<Suspect>> {
    let mut suspects = Vec::new();
    for found in unverified {
        let mut suspect = Suspect {
            id: id_prefix(ty) + &digest(&[&found.cause])[..8],
            text: found.text,
            tier: found.tier,
            test: String::new(),
        };
        suspect.test = format!(
            "#[test]\n#[allow(unused, deprecated)]\nfn {}() {{\n{}\n}}\n",
            suspect.test_name(),
            found.body
        );
        if !suspects.iter().any(|it: &Suspect| it.id == suspect.id) {
            suspects.push(suspect);
        }
    }
    let all = Vec::from_iter(suspects.iter().map(|it| it.test.as_str())).join(SEPARATOR);
    for (suspect, test) in suspects.iter_mut().zip(formatted(&all)?.split(SEPARATOR)) {
        suspect.test = format!("{}\n", test.trim());
    }
    Ok(suspects)
}

fn drop_accepted(suspects: &mut Vec<Suspect>, ty: &Ty, options: &Options) {
    let own = options
        .accept_suspects
        .iter()
        .filter(|it| it.id.starts_with(&id_prefix(ty)) || !it.id.contains('-'));
    for entry in own {
        match suspects.iter().position(|it| it.id == entry.id) {
            Some(position) => events::status(
                "Accepted",
                &format!("{}: {}", suspects.remove(position).id, entry.reason),
            ),
            None => events::warning(&format!(
                "`{}` in `accept_suspects` matches no suspect",
                entry.id
            )),
        }
    }
}
