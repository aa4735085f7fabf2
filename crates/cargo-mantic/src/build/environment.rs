//! The variables that make Cargo call this program, and how a test is rid of them again.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;

use super::capture::CAPTURES_VARIABLE;
use super::plan::{Mode, Plan, RUNNER, RUSTC, RUSTDOC, SCRATCH_VARIABLE};
use super::shared_files;
use super::variables::{self, INHERITED_VARIABLE};
use crate::files;
use crate::project::{Cargo, CargoConfig, Layout, Tools};

/// Lists the variables that the build sets, with their values before.
const DISPLACED_VARIABLE: &str = "MANTIC_DISPLACED";

type Displaced = Vec<(String, Option<OsString>)>;

/// The link by which this program is called as `name`.
pub(super) fn wrapper_path(layout: &Layout, name: &str) -> Utf8PathBuf {
    layout.temporary("bin").join(format!("{name}{EXE_SUFFIX}"))
}

/// The flags that Cargo needs beside [`install`], where its configuration would outrank that.
pub(super) fn flags(layout: &Layout, tools: &Tools, config: &CargoConfig) -> Vec<String> {
    tools.runner_flags(config, &layout.temporary("bin"), RUNNER)
}

/// Has `cargo` use this program as its tools.
pub(super) fn install(cargo: &mut Command, layout: &Layout, plan: &Plan) -> Result<()> {
    let folder = layout.temporary("bin");
    let wrapper_path = |name: &str| wrapper_path(layout, name);
    files::create_folder(&folder)?;
    for name in [RUSTC, RUSTDOC, RUNNER] {
        files::link(env::current_exe()?, wrapper_path(name))?;
    }
    let mut variables: Vec<(String, OsString)> = vec![
        ("RUSTC_WRAPPER".to_owned(), wrapper_path(RUSTC).into()),
        // Cargo splits a runner at spaces, so it is found by name and not by path.
        (plan.tools.runner_variable(), RUNNER.into()),
        (SCRATCH_VARIABLE.to_owned(), layout.folder.clone().into()),
        (
            INHERITED_VARIABLE.to_owned(),
            variables::fingerprints().into(),
        ),
    ];
    if plan.mode != Mode::Test {
        variables.push(("RUSTDOC".to_owned(), wrapper_path(RUSTDOC).into()));
        variables.push((
            CAPTURES_VARIABLE.to_owned(),
            shared_files::captures(layout).into(),
        ));
        variables.push((layout.table_variable(), layout.state("table").into()));
    }
    let names = variables
        .iter()
        .map(|(name, _)| name.as_str())
        .chain(Cargo::OWN_VARIABLES)
        .chain([DISPLACED_VARIABLE]);
    let displaced: Displaced = names
        .map(|name| (name.to_owned(), env::var_os(name)))
        .collect();
    cargo.env(DISPLACED_VARIABLE, serde_json::to_string(&displaced)?);

    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([folder.into()].into_iter().chain(env::split_paths(&path)));
    cargo.envs(variables).env(
        "PATH",
        path.context("the target directory cannot be put in PATH")?,
    );
    Ok(())
}

/// In the runner, the environment that plain Cargo would have given the test.
pub(super) fn for_test(layout: &Layout) -> Result<Vec<(OsString, OsString)>> {
    let displaced = env::var(DISPLACED_VARIABLE).context(DISPLACED_VARIABLE)?;
    let displaced: Displaced = serde_json::from_str(&displaced)?;
    let mut environment: Vec<(OsString, OsString)> = env::vars_os().collect();
    if let Some((_, path)) = environment.iter_mut().find(|(name, _)| name == "PATH") {
        let own = layout.temporary("bin");
        *path = env::join_paths(env::split_paths(path).filter(|folder| *folder != own))?;
    }
    for (name, before) in displaced {
        environment.retain(|(present, _)| *present != *name);
        environment.extend(before.map(|value| (name.into(), value)));
    }
    Ok(environment)
}
