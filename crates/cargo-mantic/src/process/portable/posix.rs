//! Limits and running processes, by the means that every Unix has.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{self as sys, Resource};

use crate::process::owner::Owner;
use crate::process::system::is_in_this_session;
use crate::process::usage::{Activity, ResourceLimits};

/// `ps` costs several milliseconds, so all workers share its answer for this long.
const AGE_OF_A_LISTING: Duration = Duration::from_millis(100);

/// The state in `ps` may be that of the first thread alone, so this share of a processor counts too.
const BUSY_PERCENTAGE: f64 = 10.0;

static LISTING: Mutex<Option<(Instant, Vec<Listed>)>> = Mutex::new(None);

/// One line of `ps`.
#[derive(Clone, Copy, Debug)]
struct Listed {
    id: u32,
    parent: u32,
    activity: Activity,
}

/// There are no tags here, so the child has no owner.
pub(in crate::process) fn spawn_owned(
    mut command: Command,
    _owner: Owner,
    limits: ResourceLimits,
) -> io::Result<Child> {
    let wanted = [
        (Resource::Data, limits.memory),
        (Resource::Fsize, limits.file_size),
        (Resource::Stack, limits.stack),
    ];
    let set_limits = move || {
        for (resource, value) in wanted {
            let mut limit = sys::getrlimit(resource);
            if let Some(value) = value {
                limit.current = Some(value.min(limit.maximum.unwrap_or(u64::MAX)));
                // macOS refuses some limits on data, and the child then does without.
                let _ = sys::setrlimit(resource, limit);
            }
        }
        Ok(())
    };
    // SAFETY: it only makes system calls.
    unsafe { command.pre_exec(set_limits) }.spawn()
}

pub(crate) fn total_memory() -> Option<u64> {
    // SAFETY: it takes and returns a number.
    let ask = |name: libc::c_int| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    Some(ask(libc::_SC_PHYS_PAGES)? * ask(libc::_SC_PAGESIZE)?)
}

/// `None` if the process has ended, or is too new to have been listed.
pub(crate) fn activity_of(root: u32) -> Option<Activity> {
    let mut listing = LISTING.lock();
    listing.take_if(|(made, _)| made.elapsed() > AGE_OF_A_LISTING);
    let (_, all) = listing.get_or_insert_with(|| (Instant::now(), list()));
    let family = family_of(root, all).into_iter();
    family.map(|it| it.activity).reduce(|a, b| Activity {
        cpu_time: a.cpu_time + b.cpu_time,
        memory: a.memory + b.memory,
        is_runnable: a.is_runnable || b.is_runnable,
    })
}

/// `root` and all that it has started, but for the daemons that have left this session.
pub(in crate::process) fn in_session_below(root: u32) -> Vec<u32> {
    let family = family_of(root, &list()).into_iter().map(|it| it.id);
    family.filter(|&id| is_in_this_session(id)).collect()
}

fn family_of(root: u32, all: &[Listed]) -> Vec<Listed> {
    let mut family: Vec<Listed> = all.iter().copied().filter(|it| it.id == root).collect();
    let mut next = 0;
    while let Some(&Listed { id, .. }) = family.get(next) {
        family.extend(all.iter().filter(|it| it.parent == id));
        next += 1;
    }
    family
}

fn list() -> Vec<Listed> {
    let mut ps = Command::new("ps");
    ps.env("LC_ALL", "C").args([
        "-A", "-opid=", "-oppid=", "-orss=", "-ostate=", "-opcpu=", "-otime=",
    ]);
    let printed = ps.output().map(|it| it.stdout).unwrap_or_default();
    let text = String::from_utf8_lossy(&printed);
    text.lines().filter_map(parse_line).collect()
}

fn parse_line(line: &str) -> Option<Listed> {
    let [id, parent, kib, state, share, time] = Vec::from_iter(line.split_whitespace())[..] else {
        return None;
    };
    let add_part = |sum: f64, part: &str| Some(60.0 * sum + part.parse::<f64>().ok()?);
    let activity = Activity {
        cpu_time: Duration::try_from_secs_f64(time.split(':').try_fold(0.0, add_part)?).ok()?,
        memory: kib.parse::<u64>().ok()? * 1024,
        is_runnable: state.starts_with(['R', 'D', 'U'])
            || share.parse::<f64>().ok()? >= BUSY_PERCENTAGE,
    };
    Some(Listed {
        id: id.parse().ok()?,
        parent: parent.parse().ok()?,
        activity,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_of_macos_and_of_linux_are_read_alike() {
        for line in [
            "  812   7  2048 R+   0.0   1:02.00",
            "812 7 2048 S 99.0 00:01:02",
        ] {
            let Listed { id, activity, .. } = parse_line(line).unwrap();
            assert_eq!((id, activity.memory), (812, 2 << 20));
            assert!(activity.is_runnable && activity.cpu_time.as_secs() == 62);
        }
    }
}
