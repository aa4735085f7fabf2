//! `cargo mantic test`.

use anyhow::Result;

use crate::audit::Session;
use crate::cli::{Place, TestArgs};
use crate::exit::Exit;

pub(super) fn run(place: &Place, arguments: &TestArgs) -> Result<Exit> {
    let workspace = place.workspace()?;
    let session = Session::for_cargo_test(&workspace)?;
    let finished = session.builder()?.test(&arguments.arguments)?;
    Ok(match finished.status.and_then(|status| status.code()) {
        Some(0) => Exit::Clean,
        Some(1) => Exit::BadInput,
        _ => Exit::TestsFailed,
    })
}
