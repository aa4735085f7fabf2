//! The `.git` folders of the copy.
//!
//! Each is a repository of its own, with the original's branches and index. It borrows the
//! original's objects and settings, so it is small, holds no credentials, and nothing that git does
//! in it reaches the user's repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::files;

pub(super) const NAME: &str = ".git";

/// What all the work trees of a repository share.
const SHARED: [&str; 5] = [
    "info/attributes",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
];

/// What each has for itself, beside the parts of a split index.
const OWN: [&str; 4] = ["HEAD", "index", "info/sparse-checkout", "logs/HEAD"];

/// Ignore rules for the folders that are links in the copy, which a pattern such as `target/` does not match.
const LINKS: &str = "\ntarget\nnode_modules\n";

/// Where a work tree's repository is. The two differ for one made by `git worktree`.
struct Repository {
    own: PathBuf,
    shared: PathBuf,
}

/// Gives the folder `copy` a `.git` if the folder `original` has one, and brings it up to date.
pub(super) fn mirror(original: &Path, copy: &Path) -> Result<()> {
    let (from, to) = (original.join(NAME), copy.join(NAME));
    let Some(repository) = Repository::at(&from) else {
        // A test's fixture may have a `.git` that is no repository.
        return match fs::metadata(&from) {
            Ok(found) if found.is_dir() => files::copy_folder_itself(&found, &to),
            Ok(found) => files::copy_if_changed(&from, &found, &to),
            Err(_) => files::remove(to),
        };
    };
    files::copy_folder_itself(&fs::metadata(&repository.own)?, &to)?;
    let mut wanted: BTreeSet<PathBuf> = BTreeSet::new();
    for (folder, name) in repository.parts() {
        let entries = WalkDir::new(folder.join(name)).follow_links(true);
        for entry in entries.into_iter().flatten() {
            let place = to.join(entry.path().strip_prefix(folder)?);
            // A command of the user's may have removed it just now.
            let Ok(found) = entry.path().metadata() else {
                continue;
            };
            if found.is_dir() {
                files::copy_folder_itself(&found, &place)?;
            } else {
                files::create_folder(place.with_file_name(""))?;
                files::copy_if_changed(entry.path(), &found, &place)?;
            }
            wanted.extend(place.ancestors().map(Path::to_owned));
        }
    }
    for (name, text) in repository.made_files() {
        let place = to.join(name);
        files::write_if_changed(&place, text.as_bytes())?;
        wanted.extend(place.ancestors().map(Path::to_owned));
    }
    let present = WalkDir::new(&to).into_iter().flatten();
    let present: Vec<PathBuf> = present.map(walkdir::DirEntry::into_path).collect();
    let mut stale = present.iter().filter(|path| !wanted.contains(*path));
    stale.try_for_each(files::remove)
}

impl Repository {
    /// `entry` is a `.git`: a folder, or a file that names one.
    fn at(entry: &Path) -> Option<Repository> {
        let own = if entry.is_dir() {
            entry.to_owned()
        } else {
            let pointer = files::read(entry).ok()?;
            entry
                .with_file_name("")
                .join(pointer.strip_prefix("gitdir:")?.trim())
        };
        let shared = own.join(
            files::read(own.join("commondir"))
                .unwrap_or_default()
                .trim(),
        );
        own.join("HEAD").exists().then_some(Repository {
            shared: shared.canonicalize().ok()?,
            own,
        })
    }

    /// What is copied, as (the folder that it is in, its name there).
    fn parts(&self) -> Vec<(&Path, PathBuf)> {
        let entries = fs::read_dir(&self.own).into_iter().flatten().flatten();
        let names = entries.map(|entry| PathBuf::from(entry.file_name()));
        let split_index =
            names.filter(|name| name.file_stem().is_some_and(|it| it == "sharedindex"));
        let own = OWN.map(PathBuf::from).into_iter().chain(split_index);
        let shared = SHARED.map(|name| (self.shared.as_path(), PathBuf::from(name)));
        own.map(|name| (self.own.as_path(), name))
            .chain(shared)
            .collect()
    }

    /// The files that are not copies, as (name, text).
    fn made_files(&self) -> [(&'static str, String); 3] {
        let read = |name: &str| files::read_output(self.shared.join(name)).unwrap_or_default();
        let objects = self.shared.join("objects");
        [
            (
                "config",
                config(&self.shared.join("config"), &read("config")),
            ),
            ("info/exclude", read("info/exclude") + LINKS),
            (
                "objects/info/alternates",
                format!("{}\n", objects.display()),
            ),
        ]
    }
}

/// Settings that include those at `path`. Git takes the repository's format from the file itself, so
/// that part of the original's `text` is repeated.
fn config(path: &Path, text: &str) -> String {
    let mut extensions = String::new();
    let mut is_in_extensions = false;
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            is_in_extensions = line.eq_ignore_ascii_case("[extensions]");
        } else if is_in_extensions {
            extensions += &format!("\t{line}\n");
        }
    }
    let version = u8::from(!extensions.is_empty());
    let path = path
        .to_string_lossy()
        .replace('\\', r"\\")
        .replace('"', r#"\""#);
    format!(
        "[include]\n\tpath = \"{path}\"\n\
         [core]\n\trepositoryformatversion = {version}\n\tbare = false\n\tworktree = ..\n\
         [extensions]\n{extensions}"
    )
}
