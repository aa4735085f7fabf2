//! Applies the user's filters, and says when one of them matches nothing.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::logic_lines;
use crate::build::{BuildInfo, Catalog};
use crate::diff;
use crate::events;
use crate::exit::Exit;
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
pub(super) fn check_globs(options: &Options, files: &[Utf8PathBuf]) -> Result<()> {
    let matches_nothing = |pattern: &&String| {
        let glob = mutate::globs(std::slice::from_ref(pattern));
        glob.is_ok_and(|glob| !files.iter().any(|file| glob.is_match(file)))
    };
    for pattern in options.file.iter().filter(matches_nothing) {
        if options.foreign.optional_globs.contains(pattern) {
            events::warning(&format!("no file matches `{pattern}` of `examine_globs`"));
            continue;
        }
        return Err(Exit::BadInput.error(format!(
            "no file matches `{pattern}`; globs start at the workspace's root, and `*` stops at `/`"
        )));
    }
    for pattern in options.exclude.iter().filter(matches_nothing) {
        events::warning(&format!("no file matches the excluded `{pattern}`"));
    }
    Ok(())
}

/// Leaves only the wanted mutants in `catalog`.
pub(super) fn apply(catalog: &mut Catalog, selection: &Selection, options: &Options) -> Result<()> {
    // A filter that matches nothing is a mistake, but a diff may well miss every mutant.
    let everywhere = Selection {
        lines: None,
        ..selection.clone()
    };
    let filter = everywhere.compile().map_err(anyhow::Error::msg)?;
    let in_diff = selection.compile().map_err(anyhow::Error::msg)?;
    if !options.foreign.has_their_mutants {
        catalog.logic_lines = logic_lines::by_file(catalog, &in_diff);
    }
    let is_filtered = !(options.file.is_empty() && options.re.is_empty());
    let had_mutants = !catalog.mutants.is_empty();
    catalog.mutants.retain(|(_, mutant)| filter.keeps(mutant));
    let excludes = !(options.exclude.is_empty() && options.exclude_re.is_empty());
    // Outside a diff, stored values are never given their types, and so have no mutants.
    let is_complete = selection.lines.is_none() || !options.operators.contains(&Operator::Perturb);
    let must_have_mutants = is_complete && !options.foreign.has_their_mutants;
    if catalog.mutants.is_empty() && must_have_mutants && (is_filtered || excludes && had_mutants) {
        let advice = "`cargo mantic --list` without them shows what there is";
        return Err(Exit::BadInput.error(format!("no mutant matches the filters; {advice}")));
    }
    catalog.mutants.retain(|(_, mutant)| in_diff.keeps(mutant));
    catalog.gaps.retain(|gap| in_diff.keeps_gap(gap));
    Ok(())
}

/// Names the changed files that lie beside production code, and that no crate of the build has.
pub(super) fn about_uncompiled_changes(
    build: &BuildInfo,
    selection: &Selection,
    tree: &Utf8Path,
) -> Vec<String> {
    let (Some(lines), Some(units), Ok(filter)) =
        (&selection.lines, &build.units, selection.compile())
    else {
        return Vec::new();
    };
    let is_uncompiled = |file: &&String| {
        let mut folders = build.catalog.roots.iter().filter_map(|root| root.parent());
        filter.keeps_file(file)
            && folders.any(|folder| Utf8Path::new(file).starts_with(folder))
            && !build.catalog.code.files.contains_key(*file)
            && !units
                .iter()
                .any(|unit| unit.files.contains_key(&tree.join(file)))
    };
    let warning = |file: &String| {
        format!(
            "{file} has changed, and has no mutants: it is not compiled with these features and for this system"
        )
    };
    lines.keys().filter(is_uncompiled).map(warning).collect()
}
