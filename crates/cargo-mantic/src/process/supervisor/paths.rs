//! What a path means to the process that has named it.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, accessat};

use super::request::ChangeKind;

/// Linux follows no more links than this in one path.
const MOST_LINKS: usize = 40;

/// Writing to these changes no file.
pub(super) const STREAMS: [&str; 8] = [
    "/dev/full",
    "/dev/null",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/random",
    "/dev/tty",
    "/dev/urandom",
    "/dev/zero",
];

/// Where the absolute `path` leads for `process`, whether or not anything is there.
pub(super) fn resolve(path: &Path, follows: bool, process: u32) -> PathBuf {
    let text = path.as_os_str().as_bytes();
    let follows = follows || text.ends_with(b"/") || text.ends_with(b"/.");
    let mut rest = names_in_reverse(path);
    let mut real = PathBuf::from("/");
    let mut links = 0;
    while let Some(name) = rest.pop() {
        if name == ".." {
            real.pop();
            continue;
        }
        real.push(name);
        if real == Path::new("/proc/self") || real == Path::new("/proc/thread-self") {
            real.set_file_name(process.to_string());
        } else if (follows || !rest.is_empty())
            && links < MOST_LINKS
            && let Ok(target) = fs::read_link(&real)
            && !is_unnamed_file(&real, &target)
        {
            links += 1;
            real.pop();
            if target.is_absolute() {
                real = PathBuf::from("/");
            }
            rest.extend(names_in_reverse(&target));
        }
    }
    real
}

fn names_in_reverse(path: &Path) -> Vec<OsString> {
    let is_name =
        |part: &Component<'_>| matches!(part, Component::Normal(_) | Component::ParentDir);
    let parts = path.components().rev().filter(is_name);
    parts.map(|part| part.as_os_str().to_owned()).collect()
}

/// The link of an open file that has no name any more leads to no path.
fn is_unnamed_file(link: &Path, target: &Path) -> bool {
    link.starts_with("/proc") && target.as_os_str().as_bytes().ends_with(b" (deleted)")
}

/// The process that a path in `/proc` is about.
pub(super) fn process_in(real: &Path) -> Option<u32> {
    let name = real.strip_prefix("/proc").ok()?.iter().next()?;
    name.to_str()?.parse().ok()
}

/// Whether what is at `path` says nothing about a later run, as in `/proc`.
pub(super) fn is_transient(path: &Path) -> bool {
    let folders = ["/dev", "/proc", "/sys"];
    folders.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/dev/shm")
}

/// Whether `path` stays in `folder`, judged by its text alone.
pub(super) fn is_within(path: &Path, folder: &Path) -> bool {
    let Ok(rest) = path.strip_prefix(folder) else {
        return false;
    };
    let step = |depth: usize, part: Component<'_>| match part {
        Component::ParentDir => depth.checked_sub(1),
        _ => Some(depth + 1),
    };
    rest.components().try_fold(0, step).is_some()
}

/// Whether a change fails even without a sandbox. Tests try such changes on purpose, to see an error.
pub(super) fn would_fail(real: &Path, kind: ChangeKind, present: Option<&Metadata>) -> bool {
    let may_write = |path: &Path| accessat(CWD, path, Access::WRITE_OK, AtFlags::EACCESS).is_ok();
    let may_change_folder = || real.parent().is_some_and(|it| it.is_dir() && may_write(it));
    match (kind, present) {
        (ChangeKind::Create, Some(_)) => true,
        (ChangeKind::Write | ChangeKind::WriteOrCreate, Some(found)) => {
            found.is_dir() || !may_write(real)
        }
        (ChangeKind::Attributes, Some(_)) => false,
        (ChangeKind::Remove | ChangeKind::MoveAway | ChangeKind::Replace, Some(_))
        | (ChangeKind::Create | ChangeKind::WriteOrCreate | ChangeKind::Replace, None) => {
            !may_change_folder()
        }
        (_, None) => true,
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_path_may_lead_out_of_its_folder() {
        let is_within_own = |path: &str| is_within(Path::new(path), Path::new("/own"));
        assert!(is_within_own("/own") && is_within_own("/own/a/../b"));
        assert!(!is_within_own("/own/a/../../b") && !is_within_own("/owner"));
    }

    #[test]
    fn links_are_resolved_as_the_kernel_would() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        fs::create_dir_all(top.join("far/deep")).unwrap();
        symlink("far/deep", top.join("near")).unwrap();
        symlink(top.join("missing"), top.join("dangling")).unwrap();
        symlink("loop", top.join("loop")).unwrap();
        let resolved = |path: &str, follows: bool| resolve(&top.join(path), follows, 7);
        assert_eq!(resolved("near/../new", false), top.join("far/new"));
        assert_eq!(resolved("near", false), top.join("near"));
        assert_eq!(resolved("near/", false), top.join("far/deep"));
        assert_eq!(resolved("dangling", true), top.join("missing"));
        assert_eq!(resolved("loop", true), top.join("loop"));
        let own = resolve(Path::new("/proc/self/comm"), true, 7);
        assert_eq!(process_in(&own), Some(7));
    }
}
