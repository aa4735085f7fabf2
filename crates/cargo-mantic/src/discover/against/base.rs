//! Finds the version that `--against` names.

use anyhow::Result;
use cargo_metadata::semver::Version;

use crate::diff;
use crate::exit::Exit;
use crate::harness::{Origin, Subject};

/// `base` is `@VERSION`, or a revision of the repository that the crate is in.
pub(super) fn find(subject: &Subject<'_>, base: &str) -> Result<Origin> {
    let unusable =
        |cause: &str| Exit::BadInput.error(format!("cannot use --against {base}: {cause}"));
    // To git, `@` alone is HEAD, and `@~1` its parent.
    if let Some(version) = base
        .strip_prefix('@')
        .filter(|it| it.starts_with(|it: char| it.is_ascii_alphanumeric()))
    {
        return match version.parse::<Version>() {
            Ok(_) => Ok(Origin::Release(version.to_owned())),
            Err(_) => Err(unusable("a release has three numbers, as in @1.2.0")),
        };
    }
    if subject.package.source.is_some() {
        return Err(unusable(&format!(
            "`{}` is not in a repository of yours; name a release, as in @1.2.0",
            subject.package.name
        )));
    }
    let folder = diff::check_out(
        subject.folder(),
        base,
        &subject.harness.folder.join("revision"),
    )
    .map_err(|cause| unusable(&cause))?;
    if !folder.join("Cargo.toml").is_file() {
        return Err(unusable(&format!(
            "it does not have the package `{}` in the same directory",
            subject.package.name
        )));
    }
    Ok(Origin::Folder(folder))
}
