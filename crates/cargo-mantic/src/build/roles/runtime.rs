//! Compiles the runtime with the user's own compiler, once for each target.

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;

use super::call::Call;
use crate::digest::digest;
use crate::files;
use crate::instrument::RUNTIME_CRATE;
use crate::project::Layout;

/// Puts the runtime beside the crate that `call` compiles, where rustdoc and the crate's
/// dependents will find it too, and returns its path.
pub(super) fn provide(layout: &Layout, call: &Call) -> Result<Utf8PathBuf> {
    let target = call.value("--target=");
    let compiler = call.compiler().arg("-vV").output()?.stdout;
    let key = digest(&[
        &compiler,
        target.unwrap_or_default().as_bytes(),
        layout.folder.as_str().as_bytes(),
    ]);
    let folder = layout.state("runtime").join(&key[..12]);
    files::create_folder(&folder)?;
    let _lock = files::lock(folder.join("lock"))?;

    let name = format!("lib{RUNTIME_CRATE}-{}.rlib", &key[..12]);
    let library = folder.join(&name);
    if !library.exists() {
        for (file, text) in mantic_runtime::SOURCES {
            files::write(folder.join(file), text)?;
        }
        let mut command = call.compiler();
        command
            .current_dir(&folder)
            .arg(mantic_runtime::SOURCES[0].0);
        command.args([
            "--crate-name",
            RUNTIME_CRATE,
            "--crate-type=rlib",
            "--edition=2024",
            "--cap-lints=allow",
        ]);
        command.args(["-Copt-level=2", "-Ccodegen-units=1", "-o", "draft.rlib"]);
        command.args(target.map(|target| format!("--target={target}")));
        command.env(
            mantic_runtime::TABLE_VARIABLE_SETTING,
            layout.table_variable(),
        );
        let output = command.output().context("cannot run rustc")?;
        ensure!(
            output.status.success(),
            "the runtime does not compile:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        std::fs::rename(folder.join("draft.rlib"), &library)?;
    }
    let beside = call
        .out_dir()
        .context("rustc has no output folder")?
        .join(name);
    if !same_file::is_same_file(&library, &beside).unwrap_or(false) {
        files::share(&library, &beside)?;
    }
    Ok(beside)
}
