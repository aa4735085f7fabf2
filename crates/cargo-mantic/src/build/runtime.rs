//! Compiles the runtime with the user's own compiler, once for each target, unless this program has it ready.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use mantic_runtime::TABLE_VARIABLE;

use super::plan::Plan;
use super::{runtime_flags, shared_files};
use crate::digest::digest;
use crate::instrument::RUNTIME_CRATE;
use crate::project::Layout;
use crate::{files, process};

/// What the build script has compiled: the runtime for the host, without features, and with the usual variable.
const PREBUILT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lib__mantic-prebuilt.rlib"));
const COMPILER_OF_PREBUILT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rustc-version"));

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
    let variable = &plan.table_variable;
    let key = digest(&[
        &version,
        format!("{target:?} {features:?} {variable}").as_bytes(),
    ]);
    let home = shared_files::runtimes(layout).join(&key[..12]);
    files::create_folder(&home)?;
    let _lock = files::lock(home.join("lock"))?;
    let (output_folder, draft) = (home.join("output"), home.join("draft"));
    if output_folder.exists() {
        return libraries_in(&output_folder);
    }

    let is_usual = target.is_none() && features.is_empty() && variable == TABLE_VARIABLE;
    if is_usual && version == COMPILER_OF_PREBUILT {
        files::write(
            draft.join(format!("lib{RUNTIME_CRATE}-prebuilt.rlib")),
            PREBUILT,
        )?;
    } else {
        let dynamic = [
            "--crate-type=dylib",
            "-Cprefer-dynamic",
            "-Cstrip=debuginfo",
        ];
        let mut command = rustc();
        runtime_flags::prepare(&mut command, home.as_ref(), variable)
            .with_context(|| format!("cannot write the runtime's sources in {home}"))?;
        command
            .args(["--out-dir", draft.as_str()])
            .arg(format!("-Cextra-filename=-{}", &key[..12]))
            .args(dynamic.iter().filter(|_| plan.has_dylibs))
            .args(target.map(|target| format!("--target={target}")))
            .args(features);
        compile(&mut command)?;
    }
    fs_err::rename(draft, &output_folder)?;
    libraries_in(&output_folder)
}

fn compile(rustc: &mut Command) -> Result<()> {
    process::log_start(rustc);
    let output = rustc.output().context("cannot run rustc")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "the runtime does not compile:\n{errors}"
    );
    Ok(())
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
