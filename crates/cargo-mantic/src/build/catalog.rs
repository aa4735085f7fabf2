//! Every mutant of a build, gathered from the records of its crates.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::record::Record;
use crate::files;
use crate::inject::Point;
use crate::model::{Exclusion, Gap, LogicLines, ProductionCode, ProductionFile, Slot};
use crate::mutate::Mutant;

#[derive(Debug, Default)]
pub(crate) struct Catalog {
    /// In the order of files, and then of positions.
    pub mutants: Vec<(Slot, Mutant)>,
    pub code: ProductionCode,
    /// The names of the functions that a constant may call. Names alone can match by chance.
    pub called_by_constants: BTreeSet<String>,
    /// What an observed build can show, by id.
    pub points: HashMap<u64, Point>,
    /// The root files of the crates that have been searched for mutants.
    pub roots: BTreeSet<Utf8PathBuf>,
    /// The audit fills this in, once it knows which lines are wanted.
    pub logic_lines: Vec<LogicLines>,
    pub gaps: BTreeSet<Gap>,
    pub warnings: BTreeSet<String>,
}

impl Catalog {
    pub(super) fn gather(mut records: Vec<Record>, tree: &Utf8Path) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        let mut by_slot: BTreeMap<Slot, Mutant> = BTreeMap::new();
        let mut uses: HashMap<Option<String>, Vec<String>> = HashMap::new();
        records.sort_by_key(|record| record.is_test_crate);
        for record in records {
            for file in record.files {
                for (slot, mutant) in file.mutants {
                    match by_slot.get_mut(&Slot(slot)) {
                        // A mutant can be run only if every crate that compiles it holds it.
                        Some(known) => {
                            known.exclusion = known.exclusion.take().max(mutant.exclusion)
                        }
                        None if record.is_test_crate => {}
                        None => drop(by_slot.insert(Slot(slot), mutant)),
                    }
                }
                if !record.is_test_crate && !catalog.code.files.contains_key(&file.name) {
                    let text = files::read(tree.join(&file.name))?;
                    let code = ProductionFile {
                        text,
                        functions: file.functions,
                        logic_lines: file.logic_lines,
                    };
                    catalog.code.files.insert(file.name, code);
                }
            }
            for (user, name) in record.const_uses {
                uses.entry(user).or_default().push(name);
            }
            catalog
                .points
                .extend(record.points.into_iter().map(|point| (point.id, point)));
            catalog.warnings.extend(record.warnings);
            if !record.is_test_crate {
                catalog.gaps.extend(record.gaps);
                catalog.roots.insert(record.root);
            }
        }
        let mut pending: Vec<String> = uses.remove(&None).unwrap_or_default();
        while let Some(name) = pending.pop() {
            pending.extend(uses.remove(&Some(name.clone())).unwrap_or_default());
            catalog.called_by_constants.insert(name);
        }
        by_slot.retain(|_, mutant| mutant.exclusion != Some(Exclusion::NotCode));
        catalog.mutants = by_slot.into_iter().collect();
        catalog.sort();
        Ok(catalog)
    }

    /// Takes from `other` the files that this build has not compiled.
    pub(super) fn add_missing(&mut self, other: Catalog) {
        let is_missing = |file: &String| !self.code.files.contains_key(file);
        let mutants = other.mutants.into_iter();
        self.mutants
            .extend(mutants.filter(|(_, mutant)| is_missing(&mutant.file)));
        for (name, file) in other.code.files {
            self.code.files.entry(name).or_insert(file);
        }
        self.roots.extend(other.roots);
        self.gaps.extend(other.gaps);
        self.warnings.extend(other.warnings);
        self.sort();
    }

    fn sort(&mut self) {
        (self.mutants).sort_by(|(_, a), (_, b)| (&a.file, a.start).cmp(&(&b.file, b.start)));
    }
}
