//! All that a file has but its content, and putting that back.

use std::ffi::OsString;
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::{self as sys, AtFlags, CWD, FileType, Mode, Timespec, Timestamps};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::process) struct Attributes {
    /// The device and the inode.
    identity: (u64, u64),
    mode: u32,
    /// The device that a device file stands for.
    device: u64,
    owner: (u32, u32),
    /// In seconds and nanoseconds.
    modified: (i64, i64),
    extended: Vec<(OsString, Vec<u8>)>,
}

impl Attributes {
    pub(in crate::process) fn of(path: &Path, found: &Metadata) -> Attributes {
        let with_value = |name: OsString| Some((name.clone(), xattr::get(path, name).ok()??));
        let names = xattr::list(path).into_iter().flatten();
        Attributes {
            identity: (found.dev(), found.ino()),
            mode: found.mode(),
            device: found.rdev(),
            owner: (found.uid(), found.gid()),
            modified: (found.mtime(), found.mtime_nsec()),
            extended: names.filter_map(with_value).collect(),
        }
    }

    pub(in crate::process) fn is_of_same_file(&self, present: &Metadata) -> bool {
        // The inode of a removed file may have been given to something else.
        self.identity == (present.dev(), present.ino())
            && FileType::from_raw_mode(self.mode) == FileType::from_raw_mode(present.mode())
    }

    /// Only the mode must succeed. A user may be able to write or replace a file, and yet not to
    /// give it its owner or its time.
    pub(in crate::process) fn apply(&self, path: &Path) -> io::Result<()> {
        let present = Attributes::of(path, &fs::symlink_metadata(path)?);
        if present.owner != self.owner {
            let _ = lchown(path, Some(self.owner.0), Some(self.owner.1));
        }
        if present.extended != self.extended {
            for (name, _) in &present.extended {
                let _ = xattr::remove(path, name);
            }
            for (name, value) in &self.extended {
                let _ = xattr::set(path, name, value);
            }
        }
        // Both of those can change the mode.
        if fs::symlink_metadata(path)?.mode() != self.mode {
            fs::set_permissions(path, Permissions::from_mode(self.mode))?;
        }
        if present.modified != self.modified {
            let time = |(tv_sec, tv_nsec): (i64, i64)| Timespec {
                tv_sec,
                tv_nsec: tv_nsec as _,
            };
            let times = Timestamps {
                last_access: time((0, sys::UTIME_OMIT as _)),
                last_modification: time(self.modified),
            };
            let _ = sys::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW);
        }
        Ok(())
    }

    pub(in crate::process) fn make_special_file(&self, path: &Path) -> io::Result<()> {
        let (kind, mode) = (
            FileType::from_raw_mode(self.mode),
            Mode::from_raw_mode(self.mode),
        );
        Ok(sys::mknodat(CWD, path, kind, mode, self.device)?)
    }
}

/// When the file's content or attributes last changed. No program can set this time.
pub(in crate::process) fn last_change(found: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(found.ctime() as u64, found.ctime_nsec() as u32)
}
