//! Finds the lines of logic that no mutant looks at.

use std::collections::BTreeSet;

use crate::build::Catalog;
use crate::model::{Exclusion, LogicLines};
use crate::mutate::{Filter, Operator};

/// For each file, within the files and lines that `filter` keeps. `catalog` must still have the
/// mutants that the user has left out, since those lines are not Mantic's omission.
pub(super) fn by_file(catalog: &Catalog, filter: &Filter) -> Vec<LogicLines> {
    let mut mutated: BTreeSet<(&str, usize)> = BTreeSet::new();
    for (_, mutant) in &catalog.mutants {
        let last = match mutant.operator {
            Operator::Body => continue,
            _ if mutant.exclusion == Some(Exclusion::Unviable) => continue,
            // That a whole arm or branch is missed says nothing of the lines in it.
            Operator::Match | Operator::Flow => mutant.start.line,
            _ => mutant.end.line,
        };
        mutated.extend((mutant.start.line..=last).map(|line| (&*mutant.file, line)));
    }
    let mut files = Vec::new();
    for (name, file) in &catalog.code.files {
        let mut lines = Vec::from_iter(file.logic_lines.iter().copied());
        lines.retain(|&line| filter.keeps_lines(name, line..=line));
        let count = lines.len();
        lines.retain(|&line| !mutated.contains(&(name.as_str(), line)));
        if count > 0 {
            files.push(LogicLines {
                file: name.clone(),
                count,
                without_mutants: lines,
            });
        }
    }
    files
}
