//! What every compilation of the runtime has in common. The build script has this file too.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use mantic_runtime::{CRATE_NAME, SOURCES, TABLE_VARIABLE_SETTING};

/// Writes the sources into `folder`, and has `rustc` make a library of them that finds its table
/// in `table_variable`.
pub(super) fn prepare(rustc: &mut Command, folder: &Path, table_variable: &str) -> io::Result<()> {
    for (file, text) in SOURCES {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    let mut remapping = OsString::from(folder);
    remapping.push("=/mantic-runtime");
    rustc
        .arg(folder.join(SOURCES[0].0))
        .args(["--crate-name", CRATE_NAME])
        .args(["--crate-type=rlib", "--edition=2024", "--cap-lints=allow"])
        .args(["-Copt-level=2", "-Ccodegen-units=1", "--remap-path-prefix"])
        .arg(remapping)
        .env(TABLE_VARIABLE_SETTING, table_variable);
    Ok(())
}
