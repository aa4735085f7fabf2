//! The variables that make Cargo call this program, and how a test is rid of them again.

use std::collections::BTreeSet;
use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::capture::CAPTURES_VARIABLE;
use super::plan::{Mode, Plan, RUNNER, RUSTC, RUSTDOC, SCRATCH_VARIABLE};
use crate::files;
use crate::project::{Cargo, Layout};

/// What the audit's own environment was, as far as the runner needs to know.
#[derive(Debug, Serialize, Deserialize)]
struct Inherited {
    names: BTreeSet<OsString>,
    /// The variables that the build sets, with their values before.
    displaced: Vec<(String, Option<OsString>)>,
    /// The root of the user's own workspace.
    original: Utf8PathBuf,
}

/// The link by which this program is called as `name`.
pub(super) fn role(layout: &Layout, name: &str) -> Utf8PathBuf {
    layout.temporary("bin").join(format!("{name}{EXE_SUFFIX}"))
}

/// Has `cargo` use this program as its tools.
pub(super) fn install(
    cargo: &mut Command,
    layout: &Layout,
    plan: &Plan,
    original: &Utf8Path,
) -> Result<()> {
    let folder = layout.temporary("bin");
    let role = |name: &str| role(layout, name);
    files::create_folder(&folder)?;
    for name in [RUSTC, RUSTDOC, RUNNER] {
        files::link(env::current_exe()?, role(name))?;
    }
    let mut variables: Vec<(String, OsString)> = vec![
        ("RUSTC_WRAPPER".to_owned(), role(RUSTC).into()),
        // Cargo splits a runner at spaces, so it is found by name and not by path.
        (plan.tools.runner_variable(), RUNNER.into()),
        (SCRATCH_VARIABLE.to_owned(), layout.folder.clone().into()),
    ];
    if plan.mode != Mode::Test {
        variables.push(("RUSTDOC".to_owned(), role(RUSTDOC).into()));
        variables.push((
            CAPTURES_VARIABLE.to_owned(),
            layout.temporary("captures").into(),
        ));
        variables.push((layout.table_variable(), layout.state("table").into()));
    }
    let names = variables
        .iter()
        .map(|(name, _)| name.as_str())
        .chain(Cargo::OWN_VARIABLES);
    let inherited = Inherited {
        names: env::vars_os().map(|(name, _)| name).collect(),
        displaced: names
            .map(|name| (name.to_owned(), env::var_os(name)))
            .collect(),
        original: original.to_owned(),
    };
    files::write_json(layout.temporary("environment.json"), &inherited)?;

    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([folder.into()].into_iter().chain(env::split_paths(&path)));
    cargo.envs(variables).env(
        "PATH",
        path.context("the target folder cannot be put in PATH")?,
    );
    Ok(())
}

/// In the runner, the environment that plain Cargo would have given the test. Paths that Cargo's
/// configuration has made from the user's tree lead into the copy instead.
pub(super) fn for_test(layout: &Layout, plan: &Plan) -> Result<Vec<(OsString, OsString)>> {
    let inherited: Inherited = files::read_json(layout.temporary("environment.json"))?;
    let mut environment: Vec<(OsString, OsString)> = env::vars_os().collect();
    for (name, value) in &mut environment {
        if name == "PATH" {
            let own = layout.temporary("bin");
            *value = env::join_paths(env::split_paths(value).filter(|folder| *folder != own))?;
        } else if !inherited.names.contains(name)
            && let Some(path) = value.to_str().map(Utf8Path::new)
            && !path.starts_with(&layout.folder)
            && let Ok(relative) = path.strip_prefix(&inherited.original)
        {
            *value = plan.tree.join(relative).into();
        }
    }
    for (name, before) in inherited.displaced {
        environment.retain(|(present, _)| *present != *name);
        environment.extend(before.map(|value| (name.into(), value)));
    }
    Ok(environment)
}
