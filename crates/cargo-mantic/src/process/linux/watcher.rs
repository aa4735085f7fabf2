//! Watching folders for changes.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

/// Tells cheaply that nothing in some folders has changed.
#[derive(Debug)]
pub(crate) struct Watcher(OwnedFd);

impl Watcher {
    pub(crate) fn new() -> Option<Watcher> {
        inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)
            .ok()
            .map(Watcher)
    }

    /// Forgets what has changed so far. Returns false if the system will not watch every folder.
    pub(crate) fn watch_afresh(&self, folders: &[&Path]) -> bool {
        let changes = WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::MOVE;
        let mut events = [0u8; 4096];
        while rustix::io::read(&self.0, &mut events).is_ok() {}
        folders
            .iter()
            .all(|&folder| inotify::add_watch(&self.0, folder, changes).is_ok())
    }

    /// Whether anything has changed since the watch began.
    pub(crate) fn saw_change(&self) -> bool {
        let now = Timespec::default();
        poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&now)) != Ok(0)
    }
}
