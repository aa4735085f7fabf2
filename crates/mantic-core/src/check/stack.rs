//! Tells whether a call is nested in an earlier one that is still running on the same thread.
//!
//! On a plain thread it always is. But loom and shuttle run each of their threads as a coroutine,
//! with a stack of its own, on one thread of the system. There the earlier call may belong to a
//! suspended coroutine, and must not switch off the checks of the one that runs.

use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::ops::Range;

/// Two stacks have at least a guard page between them.
const GUARD_PAGE_BYTES: usize = 4096;

thread_local! {
    /// The start and the end of the stack that the system gave this thread, once they are known.
    static THREAD_STACK: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// An address in the caller's stack frame, or just below it.
#[inline(always)]
pub(super) fn position() -> usize {
    let local = 0_u8;
    (&raw const local) as usize
}

/// Whether code at the position `inner` was called by the running code at the position `outer`.
#[inline]
pub(super) fn is_nested(outer: usize, inner: usize) -> bool {
    outer.abs_diff(inner) < GUARD_PAGE_BYTES || is_nested_from_afar(outer, inner)
}

#[cold]
fn is_nested_from_afar(outer: usize, inner: usize) -> bool {
    // Code on the thread's own stack is never suspended, except for what it has called.
    let (start, end) = THREAD_STACK.get();
    if (start..end).contains(&outer) {
        return true;
    }
    let Some(mapping) = Mapping::around(outer) else {
        THREAD_STACK.set((0, usize::MAX));
        return true;
    };
    // The C library keeps a spawned thread's variables at the top of its stack.
    let variables = THREAD_STACK.with(|cell| (&raw const *cell) as usize);
    if mapping.is_main_stack || mapping.range.contains(&variables) {
        THREAD_STACK.set((mapping.range.start, mapping.range.end));
        return true;
    }
    mapping.range.contains(&inner)
}

/// One line of `/proc/self/maps`.
struct Mapping {
    range: Range<usize>,
    is_main_stack: bool,
}

impl Mapping {
    /// This allocates nothing, since the allocator may have contracts of its own. Its buffers are
    /// small, since a coroutine's stack is.
    fn around(address: usize) -> Option<Mapping> {
        if cfg!(any(miri, not(target_os = "linux"))) {
            return None;
        }
        let mut file = File::open("/proc/self/maps").ok()?;
        let (mut chunk, mut line, mut len) = ([0; 1024], [0; 128], 0);
        loop {
            let count = file.read(&mut chunk).ok().filter(|count| *count > 0)?;
            for &byte in &chunk[..count] {
                if byte == b'\n' {
                    let mapping = Mapping::parse(&line[..len])?;
                    if mapping.range.contains(&address) {
                        return Some(mapping);
                    }
                    len = 0;
                } else if len < line.len() {
                    line[len] = byte;
                    len += 1;
                }
            }
        }
    }

    fn parse(line: &[u8]) -> Option<Mapping> {
        let mut words = line.split(|byte| matches!(byte, b'-' | b' '));
        let mut address = || usize::from_str_radix(str::from_utf8(words.next()?).ok()?, 16).ok();
        Some(Mapping {
            range: address()?..address()?,
            is_main_stack: line.ends_with(b"[stack]"),
        })
    }
}
