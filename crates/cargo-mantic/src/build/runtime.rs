//! Compiles the runtime with the user's own compiler, once for each target.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mantic_runtime::{SOURCES, TABLE_VARIABLE_SETTING};

use super::plan::Plan;
use super::shared_files;
use crate::digest::digest;
use crate::instrument::RUNTIME_CRATE;
use crate::project::Layout;
use crate::{files, process};

/// The runtime's files for `target`, compiled now unless that has been done. `folder` is where the
/// compiler is called, since that can choose the toolchain.
pub(super) fn compiled(
    layout: &Layout,
    plan: &Plan,
    compiler: &Path,
    folder: &Utf8Path,
    target: Option<&str>,
) -> Result<Vec<Utf8PathBuf>> {
    let rustc = || {
        let mut command = Command::new(compiler);
        command.current_dir(folder);
        command
    };
    let version = rustc()
        .arg("-vV")
        .output()
        .context("cannot run rustc")?
        .stdout;
    let is_injected = plan.has_oracles || plan.observing.is_some();
    let features = [
        ("inject", is_injected),
        ("perturb", plan.rules.perturb),
        ("dynamic", plan.has_dylibs),
    ];
    let features: Vec<String> = features
        .iter()
        .filter(|(_, is_on)| *is_on)
        .map(|(name, _)| format!("--cfg=feature={name:?}"))
        .collect();
    let key = digest(&[&version, format!("{target:?} {features:?}").as_bytes()]);
    let home = shared_files::runtimes(layout).join(&key[..12]);
    files::create_folder(&home)?;
    let _lock = files::lock(home.join("lock"))?;
    let (output_folder, draft) = (home.join("output"), home.join("draft"));
    if output_folder.exists() {
        return libraries_in(&output_folder);
    }

    for (file, text) in SOURCES {
        files::write(home.join(file), text)?;
    }
    let dynamic = [
        "--crate-type=dylib",
        "-Cprefer-dynamic",
        "-Cstrip=debuginfo",
    ];
    let mut command = rustc();
    command
        .arg(home.join(SOURCES[0].0))
        .args(["--out-dir", draft.as_str(), "--crate-name", RUNTIME_CRATE])
        .arg(format!("-Cextra-filename=-{}", &key[..12]))
        .args(dynamic.iter().filter(|_| plan.has_dylibs))
        .args(["--crate-type=rlib", "--edition=2024", "--cap-lints=allow"])
        .args(["-Copt-level=2", "-Ccodegen-units=1"])
        .args(target.map(|target| format!("--target={target}")))
        .args(features)
        .env(TABLE_VARIABLE_SETTING, layout.table_variable());
    process::log_start(&command);
    let output = command.output().context("cannot run rustc")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "the runtime does not compile:\n{errors}"
    );
    fs_err::rename(draft, &output_folder)?;
    libraries_in(&output_folder)
}

fn libraries_in(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let mut libraries = Vec::new();
    for entry in folder.read_dir_utf8()? {
        libraries.push(entry?.into_path());
    }
    libraries.retain(|file| matches!(file.extension(), Some("rlib" | "so" | "dylib" | "dll")));
    Ok(libraries)
}

/// Gives `library` a name in `folder`, where rustdoc and dependent crates look for it.
pub(super) fn put_in(folder: &Utf8Path, library: &Utf8Path) -> Result<Utf8PathBuf> {
    let _lock = files::lock(library.with_extension("lock"))?;
    let beside = folder.join(library.file_name().unwrap_or_default());
    if !same_file::is_same_file(library, &beside).unwrap_or(false) {
        files::share(library, &beside)?;
    }
    Ok(beside)
}
