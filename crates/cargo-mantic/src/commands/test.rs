//! `cargo mantic test`.

use anyhow::Result;

use crate::audit::Session;
use crate::cli::{GlobalArgs, TestArgs};
use crate::exit::Exit;

pub(super) fn run(global: &GlobalArgs, arguments: &TestArgs) -> Result<Exit> {
    let workspace = global.workspace()?;
    let session = Session::for_cargo_test(&workspace)?;
    let finished = session.builder()?.test(&arguments.arguments)?;
    Ok(match finished.status.and_then(|status| status.code()) {
        Some(0) => Exit::Clean,
        Some(1) => Exit::BadInput,
        _ => Exit::TestsFailed,
    })
}
