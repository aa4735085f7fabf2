//! Leaves a constant's mutant to a build of its own, if another file may use the constant.

use crate::build::Catalog;
use crate::files;
use crate::model::Exclusion;
use crate::mutate::{Mutant, mentions};
use crate::project::Scratch;

pub(super) fn exclude_shared(catalog: &mut Catalog, scratch: &Scratch) {
    let mutants = catalog.mutants.iter_mut().map(|(_, mutant)| mutant);
    let mut probed: Vec<&mut Mutant> = mutants.filter(|it| it.constant.is_some()).collect();
    // A Markdown file may have doctests.
    for file in scratch
        .files
        .iter()
        .filter(|it| matches!(it.extension(), Some("rs" | "md")))
    {
        probed.retain(|mutant| mutant.exclusion.is_none());
        if probed.is_empty() {
            return;
        }
        let text = files::read(scratch.tree.join(file)).unwrap_or_default();
        for mutant in probed.iter_mut().filter(|it| *file != it.file) {
            if mutant
                .constant
                .as_ref()
                .is_some_and(|name| mentions(&text, name) > 0)
            {
                mutant.exclusion = Some(Exclusion::CompileTime);
            }
        }
    }
}
