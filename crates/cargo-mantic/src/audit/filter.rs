//! Applies the user's filters and accepted mutants, and says when one of them matches nothing.

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::build::Catalog;
use crate::diff;
use crate::events;
use crate::exit::Exit;
use crate::model::Exclusion;
use crate::mutate::{self, Operator, Selection};
use crate::project::{Options, Workspace};

pub(super) fn selection(workspace: &Workspace, options: &Options) -> Result<Selection> {
    let selection = Selection {
        files: options.file.clone(),
        excluded_files: options.exclude.clone(),
        names: options.re.clone(),
        excluded_names: options.exclude_re.clone(),
        operators: options.operators.clone(),
        lines: diff::touched_lines(workspace, options)?,
        ..Selection::default()
    };
    selection
        .compile()
        .map_err(|cause| Exit::BadInput.error(cause))?;
    Ok(selection)
}

/// Checks the globs against the workspace's files, before any time goes into a build.
pub(super) fn check_globs(selection: &Selection, files: &[Utf8PathBuf]) -> Result<()> {
    let matches_nothing = |pattern: &&String| {
        let glob = mutate::globs(std::slice::from_ref(pattern));
        glob.is_ok_and(|glob| !files.iter().any(|file| glob.is_match(file)))
    };
    if let Some(pattern) = selection.files.iter().find(matches_nothing) {
        return Err(Exit::BadInput.error(format!(
            "no file matches `{pattern}`; globs start at the workspace's root, and `*` stops at `/`"
        )));
    }
    for pattern in selection.excluded_files.iter().filter(matches_nothing) {
        events::warning(&format!("no file matches the excluded `{pattern}`"));
    }
    Ok(())
}

/// Leaves only the wanted mutants in `catalog`. `is_whole` says that it covers every package.
pub(super) fn apply(
    catalog: &mut Catalog,
    selection: &Selection,
    options: &Options,
    is_whole: bool,
) -> Result<()> {
    for accepted in &options.accept {
        match catalog
            .mutants
            .iter_mut()
            .find(|(_, mutant)| mutant.id == accepted.id)
        {
            Some((_, mutant)) => {
                mutant.exclusion = Some(Exclusion::Suppressed(accepted.reason.clone()))
            }
            None => {
                let scope = if is_whole {
                    "; remove it from .cargo/mantic.toml"
                } else {
                    " of these packages"
                };
                catalog.warnings.insert(format!(
                    "the accepted id `{}` matches no mutant{scope}",
                    accepted.id
                ));
            }
        }
    }
    // A filter that matches nothing is a mistake, but a diff may well miss every mutant.
    let everywhere = Selection {
        lines: None,
        ..selection.clone()
    };
    let filter = everywhere.compile().map_err(anyhow::Error::msg)?;
    let is_filtered = !(options.file.is_empty() && options.re.is_empty());
    let had_mutants = !catalog.mutants.is_empty();
    catalog.mutants.retain(|(_, mutant)| filter.keeps(mutant));
    let excludes = !(options.exclude.is_empty() && options.exclude_re.is_empty());
    // Outside a diff, stored values are never given their types, and so have no mutants.
    let is_complete = selection.lines.is_none() || !options.operators.contains(&Operator::Perturb);
    if catalog.mutants.is_empty() && is_complete && (is_filtered || excludes && had_mutants) {
        let advice = "`cargo mantic --list` without them shows what there is";
        return Err(Exit::BadInput.error(format!("no mutant matches the filters; {advice}")));
    }
    let filter = selection.compile().map_err(anyhow::Error::msg)?;
    catalog.mutants.retain(|(_, mutant)| filter.keeps(mutant));
    Ok(())
}
