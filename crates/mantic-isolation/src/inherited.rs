//! Cuts what a child still shares with its parent: open files and shared memory.

use std::ffi::c_void;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;

/// Gives each open file an offset of its own, and puts `/dev/null` in place of any other descriptor
/// but `output`. Returns those others: reading a pipe or a socket is an effect.
pub(crate) fn detach_descriptors(output: RawFd) -> io::Result<Vec<RawFd>> {
    let names = fs::read_dir("/proc/self/fd")?.flatten();
    let open = Vec::from_iter(names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()));
    let null = File::options().write(true).open("/dev/null")?;
    let mut streams = Vec::new();
    for descriptor in open {
        let path = format!("/proc/self/fd/{descriptor}");
        // The listing's own descriptor is closed by now, or has become `null`.
        let Ok(metadata) = fs::metadata(&path) else {
            continue;
        };
        if descriptor == output || descriptor == null.as_raw_fd() {
            continue;
        }
        let is_file = descriptor > libc::STDERR_FILENO && (metadata.is_file() || metadata.is_dir());
        let reopened = is_file.then(|| reopen(descriptor, &path).ok()).flatten();
        streams.extend(reopened.is_none().then_some(descriptor));
        // SAFETY: `descriptor` stays open, so whatever owns it can still use and close it.
        if unsafe { libc::dup2(reopened.as_ref().unwrap_or(&null).as_raw_fd(), descriptor) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(streams)
}

fn reopen(descriptor: RawFd, path: &str) -> io::Result<File> {
    // SAFETY: this only reads the offset.
    let offset = unsafe { libc::lseek(descriptor, 0, libc::SEEK_CUR) };
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset.try_into().map_err(io::Error::other)?))?;
    Ok(file)
}

/// Makes shared mappings read-only, since a write to one would reach a file or another process.
pub(crate) fn protect_shared_memory() -> io::Result<()> {
    let maps = fs::read("/proc/self/maps")?;
    let maps = String::from_utf8_lossy(&maps);
    let shared = maps.lines().filter_map(Mapping::if_shared_and_writable);
    for mapping in shared.filter(|mapping| !is_audit_table(mapping.inode)) {
        // SAFETY: the range is mapped. A later write to it ends the child.
        if unsafe { libc::mprotect(mapping.start as *mut c_void, mapping.len, libc::PROT_READ) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Under `cargo mantic`, probes write to a table that one of these variables names. The audit must
/// see what an alternative reaches.
fn is_audit_table(inode: u64) -> bool {
    std::env::vars_os().any(|(name, path)| {
        name.as_encoded_bytes().starts_with(b"MANTIC_TABLE_")
            && fs::metadata(path).is_ok_and(|table| table.ino() == inode)
    })
}

/// One line of `/proc/self/maps`.
struct Mapping {
    start: usize,
    len: usize,
    inode: u64,
}

impl Mapping {
    fn if_shared_and_writable(line: &str) -> Option<Mapping> {
        let (range, rest) = line.split_once(' ')?;
        let [_, b'w', _, b's', ..] = rest.as_bytes() else {
            return None;
        };
        let (start, end) = range.split_once('-')?;
        let start = usize::from_str_radix(start, 16).ok()?;
        Some(Mapping {
            start,
            len: usize::from_str_radix(end, 16).ok()? - start,
            inode: rest.split(' ').nth(3)?.parse().ok()?,
        })
    }
}
