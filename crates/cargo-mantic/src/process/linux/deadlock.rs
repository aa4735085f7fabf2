//! Tells when a process waits for something that cannot come, so that its timeout need not run out.

use std::ffi::{c_int, c_long};
use std::fs;
use std::path::{Path, PathBuf};

use super::ownership::children_of;

/// What a thread waits for, without any time limit.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Wait {
    /// A lock, a channel or a thread.
    Futex,
    /// The files that this one watches, as in an async runtime.
    Events(u64),
}

/// Whether every thread of `process` waits for another. The caller must know that the process has
/// not taken a socket, a lock or a file through which something outside could wake it.
pub(crate) fn is_deadlocked(process: u32) -> bool {
    let folder = PathBuf::from(format!("/proc/{process}"));
    let Some(before) = waiting_threads(&folder) else {
        return false;
    };
    let has_news = |(wait, _): &(Wait, String)| match wait {
        Wait::Futex => false,
        Wait::Events(file) => !is_silent(&folder, *file),
    };
    let can_be_woken = before.iter().any(has_news) || !children_of(process).is_empty();
    // The threads are read one by one, so one may have woken another in between.
    !can_be_woken && waiting_threads(&folder) == Some(before)
}

/// Each thread's wait, and a count of its turns on a processor. `None` if one can go on.
fn waiting_threads(process: &Path) -> Option<Vec<(Wait, String)>> {
    let mut threads = Vec::new();
    for thread in fs::read_dir(process.join("task")).ok()? {
        let thread = thread.ok()?.path();
        let read = |name: &str| fs::read_to_string(thread.join(name)).ok();
        let wait = endless_wait(&read("syscall")?)?;
        let status = read("status")?;
        let turns = status.lines().filter(|line| line.contains("ctxt_switches"));
        threads.push((wait, turns.collect()));
    }
    Some(threads).filter(|threads| !threads.is_empty())
}

/// `call` is a number and then the arguments in hexadecimal, or else the word `running`.
fn endless_wait(call: &str) -> Option<Wait> {
    let mut words = call.split_whitespace();
    let number: c_long = words.next()?.parse().ok()?;
    let hexadecimal = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
    let arguments: Vec<u64> = words.map(hexadecimal).collect::<Option<_>>()?;
    let [first, second, _, fourth, ..] = arguments[..] else {
        return None;
    };
    let is_waiting = matches!(
        second as c_int & libc::FUTEX_CMD_MASK,
        libc::FUTEX_WAIT | libc::FUTEX_WAIT_BITSET
    );
    match number {
        libc::SYS_futex if is_waiting && fourth == 0 => Some(Wait::Futex),
        libc::SYS_epoll_pwait if (fourth as c_int) < 0 => Some(Wait::Events(first)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait if (fourth as c_int) < 0 => Some(Wait::Events(first)),
        _ => None,
    }
}

/// Whether only the process itself can make this open file of its ready.
fn is_silent(process: &Path, file: u64) -> bool {
    let number = file.to_string();
    let target = fs::read_link(process.join("fd").join(&number)).unwrap_or_default();
    let details = fs::read_to_string(process.join("fdinfo").join(&number)).unwrap_or_default();
    match target.to_str().unwrap_or_default() {
        "anon_inode:[eventfd]" => true,
        "anon_inode:[timerfd]" => details.contains("it_value: (0, 0)"),
        "anon_inode:[eventpoll]" => {
            let mut watched = details.lines().filter_map(|line| line.strip_prefix("tfd:"));
            let number = |line: &str| line.split_whitespace().next()?.parse().ok();
            watched.all(|line| number(line).is_some_and(|file| is_silent(process, file)))
        }
        name => name.starts_with("socket:"),
    }
}
