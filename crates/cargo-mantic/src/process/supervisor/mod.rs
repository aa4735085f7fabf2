//! Holds processes to a policy, with two of Linux's means that need no privileges.
//!
//! - [`landlock`] closes every folder that the policy has no use for.
//! - [`seccomp`] stops each call that names a path or a process, and the [`monitor`] answers it.
//!   That is finer than Landlock: it can allow `/tmp/name` and refuse the rest of `/tmp`, it covers
//!   modes and times, and it can save a file before its change. A thread could swap a path after
//!   the check, but only on purpose, and only within what Landlock has left open.
//!
//! Both apply to one thread, which starts the processes so that they inherit them. A second thread
//! answers the calls.

mod calls;
mod claims;
mod decode;
mod landlock;
mod monitor;
mod network;
mod paths;
mod request;
mod seccomp;
mod signals;

use std::io;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Context, Result};
use parking_lot::Mutex;

pub(super) use self::landlock::check_landlock;
use self::monitor::Monitor;
use self::seccomp::Listener;
use super::access::AccessLog;
use super::policy::Confinement;
use super::undo::{HEARTBEAT, UndoLog};
use super::usage::ResourceLimits;

pub(super) const CAN_TRACE: bool = true;

/// The thread that starts a command confines it, so the command stays as it is.
pub(super) fn contain(command: Command, _confinement: &Confinement) -> Command {
    command
}

/// A command to start, and where to send its child.
type SpawnRequest = (Command, Sender<io::Result<Child>>);

#[derive(Debug)]
pub(super) struct Supervisor {
    requests: Sender<SpawnRequest>,
    monitor: Arc<Mutex<Monitor>>,
}

impl Supervisor {
    pub(super) fn start(confinement: Arc<Confinement>, undo: UndoLog) -> Result<Supervisor> {
        let monitor = Arc::new(Mutex::new(Monitor::new(Arc::clone(&confinement), undo)));
        let (requests, received) = mpsc::channel();
        let (handover, listener) = mpsc::channel();
        thread::spawn(move || {
            let listener = confine_this_thread(&confinement);
            let is_confined = listener.is_ok();
            if handover.send(listener).is_ok() && is_confined {
                start_processes(&received);
            }
        });
        let listener = listener.recv().context("cannot start the sandbox")??;
        let answering = Arc::clone(&monitor);
        thread::spawn(move || answer_calls(&listener, &answering));
        Ok(Supervisor { requests, monitor })
    }

    pub(super) fn begin_run(&self, is_alone: bool) {
        self.monitor.lock().is_alone = is_alone;
    }

    pub(super) fn restart_interrupted_calls(&self) {
        self.monitor.lock().restarts_calls = true;
    }

    pub(super) fn spawn(&self, command: Command, limits: ResourceLimits) -> io::Result<Child> {
        self.monitor.lock().launch = Some(limits);
        let (reply, child) = mpsc::channel();
        let _ = self.requests.send((command, reply));
        let child = child.recv().map_err(io::Error::other);
        self.monitor.lock().launch = None;
        child?
    }

    pub(super) fn inspect<T>(&self, look: impl FnOnce(&AccessLog) -> T) -> T {
        look(&self.monitor.lock().log)
    }

    pub(super) fn end_run(&self) -> Result<AccessLog> {
        self.monitor.lock().end_run()
    }
}

fn confine_this_thread(confinement: &Confinement) -> Result<Listener> {
    if confinement.is_enforcing && confinement.policy.restricts() {
        landlock::restrict_this_thread(confinement)?;
    }
    let calls: Vec<libc::c_long> = calls::stopped_under(&confinement.policy).collect();
    Listener::filter_this_thread(&calls)
}

fn start_processes(requests: &Receiver<SpawnRequest>) {
    for (mut command, reply) in requests {
        let child = command.spawn();
        // The command holds this process's copies of the child's files.
        drop(command);
        let _ = reply.send(child);
    }
}

/// Goes on until the last process with the filter has ended. If it ends sooner, or this process
/// dies, the kernel makes every stopped call fail.
fn answer_calls(listener: &Listener, monitor: &Mutex<Monitor>) {
    let mut timeout = None;
    while let Ok(call) = listener.receive(timeout) {
        let decoded = call.as_ref().map(|call| (call, decode::decode(call)));
        let mut monitor = monitor.lock();
        if let Some((call, request)) = decoded
            && listener
                .answer(call, monitor.review(call.pid, request))
                .is_err()
        {
            return;
        }
        monitor.undo.heartbeat();
        timeout = (!monitor.undo.is_empty()).then_some(HEARTBEAT);
    }
}
