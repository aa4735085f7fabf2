//! Discovery: laws and likely bugs from a crate's API, and what has changed since another version.
//!
//! ```text
//! api -+-> functions, against  (on `search`)  -+-> findings -> format, listing
//!      +-> types  (on `plan` and `harness`)   -+
//! ```

mod accepted;
mod against;
mod budget;
mod findings;
mod format;
mod functions;
mod harness;
mod listing;
mod plan;
mod targets;
mod types;

use anyhow::Result;

pub(crate) use accepted::Acceptances;
pub(crate) use budget::Budget;
pub(crate) use format::Discovered;
pub(crate) use listing::listing;

use crate::api::{Crate, Request, Scope};
use crate::events::Stage;
use crate::exit::Exit;
use crate::harness::{Dependencies, Subject, formatted, open_sandbox};
use crate::process::{self, Mode, Sandbox};
use crate::project::{Options, Workspace};
use findings::Findings;
use format::FORMAT;
use types::Driven;

/// The package in which functions are called.
const HARNESS: &str = "mantic-search";

#[derive(Debug)]
pub(crate) struct Task<'a> {
    pub workspace: &'a Workspace,
    /// What to search, as the user wrote it. `None` for the project's library.
    pub path: Option<&'a str>,
    /// The version to compare with, as the user wrote it.
    pub base: Option<&'a str>,
    pub needs_wrapper: bool,
    pub skipped: &'a [String],
    pub accepted: Acceptances,
    pub budget: Budget,
    pub options: &'a Options,
    pub sandbox_mode: Mode,
}

#[derive(Debug)]
pub(crate) struct Discovery {
    pub discovered: Discovered,
    /// The laws as an `#[oracle]` wrapper with a `drive` test, if the task needs that.
    pub wrapper: Option<String>,
}

pub(crate) fn discover(task: &Task<'_>) -> Result<Discovery> {
    let request = task
        .path
        .map(Request::parse)
        .transpose()?
        .unwrap_or_default();
    let dependencies = Dependencies::find(task.workspace, &request, task.options);
    process::catch_interrupts()?;
    let sandbox = open_sandbox(task.workspace, task.sandbox_mode)?;
    let progress = Stage::begin("Reading", "the API");
    let Opened {
        mut subject,
        json,
        krate,
        scope,
    } = match dependencies.and_then(|it| open(task, &sandbox, it, &request)) {
        Err(error) if Exit::of(&error) == Exit::BadInput => {
            // The path may start with a library whose package has another name.
            let root = request.first().unwrap_or_default();
            let other = Subject::dependency_with_library(task.workspace, &sandbox, &root)
                .unwrap_or_default();
            open(task, &sandbox, other.ok_or(error)?, &request)?
        }
        opened => opened?,
    };
    drop(progress);

    let root = subject.dependencies.naming().root;
    let findings = match (&scope, task.base) {
        (_, Some(base)) => against::compare(task, &mut subject, &json, &scope, base)?,
        (Scope::Type(ty, code), None) => search_type(
            task,
            &mut subject,
            &json,
            Driven {
                krate: &krate,
                ty,
                code,
            },
        )?,
        _ if task.needs_wrapper => {
            return Err(Exit::BadInput.error("--save writes the laws of one type; name the type"));
        }
        _ => search_all(task, &mut subject, &json, &krate, &scope)?,
    };
    Ok(Discovery {
        wrapper: findings
            .wrapper
            .filter(|_| task.needs_wrapper)
            .map(|it| formatted(&it))
            .transpose()?,
        discovered: Discovered {
            format: FORMAT,
            subject: match scope {
                Scope::Crate => root,
                Scope::Type(_, code) => code,
                Scope::Path(names) => format!("{root}::{}", names.join("::")),
            },
            laws: findings.laws,
            suspects: findings.suspects,
            driven: findings.driven,
            not_driven: findings.not_driven,
            differences: findings.differences,
        },
    })
}

/// The crate, and what the request names in it.
struct Opened<'a> {
    subject: Subject<'a>,
    json: serde_json::Value,
    krate: Crate,
    scope: Scope,
}

fn open<'a>(
    task: &Task<'a>,
    sandbox: &'a Sandbox,
    dependencies: Dependencies,
    request: &Request,
) -> Result<Opened<'a>> {
    let subject = Subject::open(task.workspace, sandbox, dependencies, HARNESS)?;
    let json = subject.documentation()?;
    let krate = subject.api_for(&json, request)?;
    let scope = krate.scope(request, &subject.dependencies.naming().root)?;
    Ok(Opened {
        subject,
        json,
        krate,
        scope,
    })
}

/// A type that no constructor of its own can make is left to the search of functions.
fn search_type(
    task: &Task<'_>,
    subject: &mut Subject<'_>,
    json: &serde_json::Value,
    driven: Driven<'_>,
) -> Result<Findings> {
    let Driven { krate, ty, code } = driven;
    let plan = types::plan(krate, ty, task.skipped);
    if let Some(name) = task.skipped.iter().find(|name| !plan.knows(name)) {
        return Err(Exit::BadInput.error(format!("`--skip {name}` names no method of `{code}`")));
    }
    match types::search(task, subject, driven, plan, task.budget)? {
        Ok(findings) => {
            task.accepted.warn_of_the_rest(&types::id_prefix(ty));
            Ok(findings)
        }
        Err(problem) if task.needs_wrapper => Err(problem),
        Err(problem) => {
            let findings = functions::search(
                task,
                subject,
                json,
                &Scope::Type(ty.clone(), code.to_owned()),
            );
            findings.map_err(|error| {
                if Exit::of(&error) == Exit::BadInput {
                    problem
                } else {
                    error
                }
            })
        }
    }
}

/// Calls every function in `scope`, and then drives the types that most need sequences of calls.
fn search_all(
    task: &Task<'_>,
    subject: &mut Subject<'_>,
    json: &serde_json::Value,
    krate: &Crate,
    scope: &Scope,
) -> Result<Findings> {
    let mut findings = functions::search(task, subject, json, scope)?;
    if matches!(scope, Scope::Crate) {
        task.accepted
            .warn_of_the_rest(&subject.dependencies.naming().root);
    }
    for (ty, code) in types::with_state(krate, |path| scope.has(path)) {
        let (driven, plan) = (
            Driven {
                krate,
                ty: &ty,
                code: &code,
            },
            types::plan(krate, &ty, task.skipped),
        );
        match types::search(task, subject, driven, plan, task.budget)? {
            Ok(of_type) => findings.add(&types::id_prefix(&ty), of_type),
            Err(problem) => tracing::debug!("{problem}"),
        }
    }
    Ok(findings)
}
