//! Maps the table before `main`, on each system.
//!
//! A `const fn` cannot open a file, so the probes cannot attach on first use.

use core::ffi::{c_char, c_int};

use crate::table::Table;

/// On Linux this runs before the program's own constructors, which each fork must run anew.
#[cfg(any(unix, windows))]
#[used]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(
    all(unix, not(target_vendor = "apple")),
    unsafe(link_section = ".init_array.00090")
)]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static BEFORE_MAIN: extern "C" fn(c_int, *mut *mut c_char) = attach;

/// The arguments mean something only under glibc.
#[cfg(any(unix, windows))]
extern "C" fn attach(_count: c_int, _arguments: *mut *mut c_char) {
    // Unset when this crate is built as a dependency of the command itself.
    let Some((start, length)) = option_env!("MANTIC_TABLE_VARIABLE").and_then(os::map_table) else {
        return;
    };
    // SAFETY: the mapping is page-aligned and kept, and the program has not started.
    unsafe {
        let Some(table) = Table::at(start, length) else {
            return;
        };
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        crate::server::offer(table, _count, _arguments);
        table.install();
        #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
        limit_file_size(table);
    }
}

/// The audit sets this limit too, but cannot do so for a server's fork.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn limit_file_size(table: Table) {
    const FILE_SIZE: c_int = 1;
    unsafe extern "C" {
        safe fn getrlimit(resource: c_int, soft_and_hard: &mut [u64; 2]) -> c_int;
        safe fn setrlimit(resource: c_int, soft_and_hard: &[u64; 2]) -> c_int;
    }
    let mut limits = [0; 2];
    if getrlimit(FILE_SIZE, &mut limits) == 0 && table.file_size() < limits[0] {
        setrlimit(FILE_SIZE, &[table.file_size(), limits[1]]);
    }
}

#[cfg(unix)]
mod os {
    use core::ffi::{c_char, c_int, c_long, c_void};

    const READ_WRITE: c_int = 2;
    const SEEK_END: c_int = 2;
    const PROT_READ_WRITE: c_int = 3;
    const MAP_SHARED: c_int = 1;

    #[link(name = "c")]
    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        fn open(path: *const c_char, flags: c_int, ...) -> c_int;
        fn close(file: c_int) -> c_int;
        fn read(file: c_int, buffer: *mut c_void, length: usize) -> isize;
        fn lseek(file: c_int, offset: c_long, whence: c_int) -> c_long;
        fn mmap(
            at: *mut c_void,
            length: usize,
            protection: c_int,
            flags: c_int,
            file: c_int,
            offset: c_long,
        ) -> *mut c_void;
        fn snprintf(buffer: *mut c_char, length: usize, format: *const c_char, ...) -> c_int;
        safe fn getpgrp() -> c_int;
        safe fn getppid() -> c_int;
    }

    pub(super) fn map_table(variable: &str) -> Option<(*mut u8, usize)> {
        let mut name = [0u8; 64];
        name.get_mut(..variable.len())?
            .copy_from_slice(variable.as_bytes());
        // SAFETY: `name` ends in a zero, and `getenv` returns null or a C string.
        unsafe {
            let path = getenv(name.as_ptr().cast());
            if !path.is_null() {
                return map(path);
            }
        }
        // A test may start a program with an emptied environment. The test leads the group.
        map_from_process(getpgrp(), variable).or_else(|| map_from_process(getppid(), variable))
    }

    /// Maps the table that another process was given. Finds nothing where there is no `/proc`.
    fn map_from_process(process: c_int, variable: &str) -> Option<(*mut u8, usize)> {
        let mut path = [0 as c_char; 32];
        // SAFETY: the format takes one integer, and the result is a C string within `path`.
        let file = unsafe {
            let format = c"/proc/%d/environ".as_ptr();
            snprintf(path.as_mut_ptr(), path.len(), format, process);
            open(path.as_ptr(), 0)
        };
        if file < 0 {
            return None;
        }
        let table = map_from_environment(file, variable);
        // SAFETY: this function opened the file.
        unsafe { close(file) };
        table
    }

    /// Looks through a file of zero-ended `NAME=VALUE` entries.
    fn map_from_environment(file: c_int, variable: &str) -> Option<(*mut u8, usize)> {
        let mut chunk = [0u8; 4096];
        let mut entry = [0u8; 4096];
        let mut length = 0;
        loop {
            // SAFETY: the length is the buffer's own.
            let count = unsafe { read(file, chunk.as_mut_ptr().cast(), chunk.len()) };
            if count <= 0 {
                return None;
            }
            for &byte in chunk.get(..count as usize)? {
                if let Some(place) = entry.get_mut(length) {
                    *place = byte;
                }
                length += 1;
                if byte != 0 {
                    continue;
                }
                let rest = entry
                    .get(..length)
                    .and_then(|entry| entry.strip_prefix(variable.as_bytes()));
                if let Some([b'=', path @ ..]) = rest {
                    // SAFETY: the entry ends in the zero that was just read.
                    return unsafe { map(path.as_ptr().cast()) };
                }
                length = 0;
            }
        }
    }

    /// # Safety
    /// `path` must be a C string.
    unsafe fn map(path: *const c_char) -> Option<(*mut u8, usize)> {
        // SAFETY: plain system calls, which fail harmlessly on a file that did not open.
        unsafe {
            let file = open(path, READ_WRITE);
            let length = usize::try_from(lseek(file, 0, SEEK_END)).ok()?;
            let anywhere = core::ptr::null_mut();
            let start = mmap(anywhere, length, PROT_READ_WRITE, MAP_SHARED, file, 0);
            close(file);
            (start as isize != -1).then_some((start.cast(), length))
        }
    }
}

#[cfg(windows)]
mod os {
    use core::ffi::c_void;
    use core::ptr::{null, null_mut};

    type Handle = *mut c_void;

    const READ_WRITE: u32 = 0xC000_0000;
    const SHARE_ALL: u32 = 7;
    const OPEN_EXISTING: u32 = 3;
    const PAGE_READWRITE: u32 = 4;
    const MAP_WRITE: u32 = 2;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetEnvironmentVariableW(name: *const u16, value: *mut u16, length: u32) -> u32;
        fn CreateFileW(
            path: *const u16,
            access: u32,
            sharing: u32,
            security: *const c_void,
            creation: u32,
            flags: u32,
            template: Handle,
        ) -> Handle;
        fn GetFileSize(file: Handle, high: *mut u32) -> u32;
        fn CreateFileMappingW(
            file: Handle,
            security: *const c_void,
            protection: u32,
            high: u32,
            low: u32,
            name: *const u16,
        ) -> Handle;
        fn MapViewOfFile(map: Handle, access: u32, high: u32, low: u32, length: usize) -> *mut u8;
    }

    pub(super) fn map_table(variable: &str) -> Option<(*mut u8, usize)> {
        let mut name = [0u16; 64];
        for (place, unit) in name.iter_mut().zip(variable.encode_utf16()) {
            *place = unit;
        }
        let mut path = [0u16; 1024];
        // SAFETY: both strings end in a zero, and each call fails harmlessly on a bad handle.
        unsafe {
            if GetEnvironmentVariableW(name.as_ptr(), path.as_mut_ptr(), 1023) == 0 {
                return None;
            }
            let path = path.as_ptr();
            let file = CreateFileW(
                path,
                READ_WRITE,
                SHARE_ALL,
                null(),
                OPEN_EXISTING,
                0,
                null_mut(),
            );
            let map = CreateFileMappingW(file, null(), PAGE_READWRITE, 0, 0, null());
            let start = MapViewOfFile(map, MAP_WRITE, 0, 0, 0);
            (!start.is_null()).then(|| (start, GetFileSize(file, null_mut()) as usize))
        }
    }
}
