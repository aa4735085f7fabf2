//! What tells one build of this program from another.

use std::env;
use std::fs::File;

use anyhow::Result;
use object::{Object, ReadCache};

use crate::digest::digest;

/// The linker's id stays the same when the program is installed again, as it is in each job of a CI
/// server. Without one, the file's time has to do.
pub(super) fn of_this_program() -> Result<String> {
    let file = File::open(env::current_exe()?)?;
    let found = file.metadata()?;
    let bytes = ReadCache::new(file);
    let parsed = object::File::parse(&bytes).ok();
    let identity = match parsed.and_then(|parsed| parsed.build_id().ok()?) {
        Some(id) => format!("{id:?}"),
        None => format!("{:?}", found.modified()?),
    };
    Ok(digest(&[
        env!("CARGO_PKG_VERSION"),
        &found.len().to_string(),
        &identity,
    ]))
}
