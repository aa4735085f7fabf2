//! Compiles the runtime for the projects that use the same compiler as this build. Each first audit
//! would otherwise wait for that before it could compile anything.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use mantic_runtime::TABLE_VARIABLE;

#[path = "src/build/runtime_flags.rs"]
mod runtime_flags;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let from_cargo = |name: &str| env::var_os(name).expect("Cargo sets the variable");
    let (rustc, folder) = (from_cargo("RUSTC"), PathBuf::from(from_cargo("OUT_DIR")));
    let version = Command::new(&rustc).arg("-vV").output()?.stdout;
    fs::write(folder.join("rustc-version"), version)?;

    let mut command = Command::new(&rustc);
    runtime_flags::prepare(&mut command, &folder, TABLE_VARIABLE)?;
    command
        .args(["-Cextra-filename=-prebuilt", "--out-dir"])
        .arg(&folder);
    match command.status()?.success() {
        true => Ok(()),
        false => Err(io::Error::other("the runtime does not compile")),
    }
}
