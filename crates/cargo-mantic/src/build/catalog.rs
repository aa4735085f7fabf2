//! Every mutant of a build, gathered from the records of its crates.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use anyhow::Result;
use camino::Utf8Path;

use super::record::Record;
use crate::files;
use crate::inject::Point;
use crate::mutate::Mutant;

#[derive(Debug, Default)]
pub(crate) struct Catalog {
    /// With their slots, in the order of files and then of places.
    pub mutants: Vec<(u32, Mutant)>,
    /// The production files, by name.
    pub files: BTreeMap<String, SourceFile>,
    /// The names of the functions that a constant may call. Names alone can match by chance.
    pub called_by_constants: BTreeSet<String>,
    /// The packages that only tests depend on.
    pub test_dependencies: BTreeSet<String>,
    /// What an observed build can show, by id.
    pub points: HashMap<u64, Point>,
    pub warnings: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct SourceFile {
    pub text: String,
    /// The lines of the functions that are not test code.
    pub functions: Vec<RangeInclusive<usize>>,
}

impl Catalog {
    pub(super) fn gather(mut records: Vec<Record>, tree: &Utf8Path) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        let mut by_slot: BTreeMap<u32, Mutant> = BTreeMap::new();
        let mut uses: HashMap<Option<String>, Vec<String>> = HashMap::new();
        records.sort_by_key(|record| record.is_test_crate);
        for record in records {
            for file in record.files {
                for (slot, mutant) in file.mutants {
                    match by_slot.get_mut(&slot) {
                        // It can be run only if every crate that compiles it holds it.
                        Some(known) => {
                            known.exclusion = known.exclusion.take().max(mutant.exclusion)
                        }
                        None if record.is_test_crate => {}
                        None => drop(by_slot.insert(slot, mutant)),
                    }
                }
                if !record.is_test_crate && !catalog.files.contains_key(&file.name) {
                    let text = files::read(tree.join(&file.name))?;
                    let functions = file.functions;
                    catalog
                        .files
                        .insert(file.name, SourceFile { text, functions });
                }
            }
            for (user, name) in record.const_uses {
                uses.entry(user).or_default().push(name);
            }
            catalog
                .points
                .extend(record.points.into_iter().map(|point| (point.id, point)));
            catalog.warnings.extend(record.warnings);
        }
        let mut pending: Vec<String> = uses.remove(&None).unwrap_or_default();
        while let Some(name) = pending.pop() {
            pending.extend(uses.remove(&Some(name.clone())).unwrap_or_default());
            catalog.called_by_constants.insert(name);
        }
        catalog.mutants = by_slot.into_iter().collect();
        catalog
            .mutants
            .sort_by(|(_, a), (_, b)| (&a.file, a.start).cmp(&(&b.file, b.start)));
        Ok(catalog)
    }

    /// The production file that rustc calls `path`.
    pub(crate) fn file_at(&self, path: &str) -> Option<&SourceFile> {
        self.files.get(&files::without_dots(path.as_ref()))
    }

    /// Whether rustc's `path` is in the standard library or in a package that the code needs.
    pub(crate) fn is_production_dependency(&self, path: &str) -> bool {
        let is_in = |package: &String| {
            path.contains(&format!("/{package}-")) || path.contains(&format!("/{package}/"))
        };
        let is_outside = Utf8Path::new(path).is_absolute() || path.starts_with("library/");
        is_outside && !path.contains("doctest_bundle_") && !self.test_dependencies.iter().any(is_in)
    }
}
