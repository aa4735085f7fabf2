//! Which module each file of a crate is.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::items::FileItems;
use crate::files::without_dots;

/// Sets each file's module, by following `mod` declarations from the root, which is first. A
/// file that only a macro declares is named after its path.
pub(super) fn assign(files: &mut [FileItems<'_>]) {
    let Some(root) = files.first() else {
        return;
    };
    let top = folder_of(&root.file);
    for items in &mut files[1..] {
        let path = Utf8Path::new(&items.file).with_extension("");
        let names = path.strip_prefix(&top).unwrap_or(&path).iter();
        items.module = names
            .filter(|name| *name != "mod")
            .map(str::to_owned)
            .collect();
    }

    let names = files.iter().map(|items| items.file.clone());
    let indexes: HashMap<String, usize> = names.zip(0..).collect();
    // Each entry is a file, and the folder in which its children lie.
    let mut pending: Vec<(usize, Utf8PathBuf)> = vec![(0, top)];
    let mut is_placed = vec![false; files.len()];
    while let Some((parent, folder)) = pending.pop() {
        is_placed[parent] = true;
        let mut found: Vec<(usize, Vec<String>)> = Vec::new();
        for child in &files[parent].children {
            let is_beside = child.has_path && child.steps.len() == 1;
            let base = if is_beside {
                folder_of(&files[parent].file)
            } else {
                folder.clone()
            };
            let path = base.join(child.steps.join("/"));
            let candidates = match child.has_path {
                true => vec![(path.clone(), folder_of(path.as_str()))],
                false => vec![
                    (format!("{path}.rs").into(), path.clone()),
                    (path.join("mod.rs"), path),
                ],
            };
            for (file, children_folder) in candidates {
                let index = indexes.get(&without_dots(&file)).copied();
                if let Some(index) = index.filter(|&index| !is_placed[index]) {
                    found.push((
                        index,
                        [files[parent].module.as_slice(), &child.names].concat(),
                    ));
                    pending.push((index, children_folder));
                }
            }
        }
        for (index, module) in found {
            files[index].module = module;
        }
    }
}

fn folder_of(file: &str) -> Utf8PathBuf {
    Utf8Path::new(file)
        .parent()
        .map(Utf8Path::to_owned)
        .unwrap_or_default()
}
