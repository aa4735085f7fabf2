//! Answers the stopped calls of one launcher: logs each, refuses what the policy does, and saves
//! what is about to change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, mem};

use anyhow::Result;
use rustix::io::Errno;
use walkdir::WalkDir;

use super::network::BoundSockets;
use super::request::{Address, Answer, Change, ChangeKind, Request};
use super::{claims, landlock, paths, signals};
use crate::model::{PathAccess, Refusal};
use crate::process::access::AccessLog;
use crate::process::os;
use crate::process::policy::{Confinement, Elsewhere, Ruling};
use crate::process::undo::UndoLog;
use crate::process::usage::ResourceLimits;

#[derive(Debug)]
pub(super) struct Monitor {
    confinement: Arc<Confinement>,
    pub log: AccessLog,
    pub undo: UndoLog,
    pub is_alone: bool,
    /// Whether the open run's signal handlers get `SA_RESTART`.
    pub restarts_calls: bool,
    sockets: BoundSockets,
    /// The limits of a process that the launcher is starting, until it executes its program.
    pub launch: Option<ResourceLimits>,
    /// The process that the launcher has started last.
    launched: u32,
}

/// Why a call is not made.
enum Objection {
    Refused(Refusal),
    NeedsToRunAlone,
}

/// Whether a change that has been allowed will happen.
#[derive(Debug, PartialEq)]
enum Effect {
    /// At this resolved path.
    Happens(PathBuf),
    Fails,
}

impl Monitor {
    pub(super) fn new(confinement: Arc<Confinement>, undo: UndoLog) -> Monitor {
        Monitor {
            confinement,
            log: AccessLog::default(),
            undo,
            is_alone: true,
            restarts_calls: false,
            sockets: BoundSockets::default(),
            launch: None,
            launched: 0,
        }
    }

    pub(super) fn end_run(&mut self) -> Result<AccessLog> {
        self.undo.roll_back()?;
        claims::release_all(self.confinement.owner);
        self.restarts_calls = false;
        self.sockets = BoundSockets::default();
        Ok(mem::take(&mut self.log))
    }

    pub(super) fn review(&mut self, thread: u32, request: io::Result<Request>) -> Answer {
        let decided = match request {
            Ok(request) => self.decide(thread, request),
            Err(_) => {
                self.log.is_opaque = true;
                self.refuse_if_restricted(Refusal::Unreadable)
            }
        };
        match decided {
            Ok(answer) => answer,
            Err(Objection::NeedsToRunAlone) => {
                self.log.needs_to_run_alone = true;
                Answer::Fail(Errno::ACCESS)
            }
            Err(Objection::Refused(refusal)) => {
                let errno = match refusal {
                    Refusal::Change(_) | Refusal::Read(_) => Errno::ACCESS,
                    // A program that can do without it then does.
                    Refusal::IoUring => Errno::NOSYS,
                    _ => Errno::PERM,
                };
                if self.confinement.policy.is_for_generated_calls() {
                    signals::abort(thread);
                }
                self.log.note_refusal(refusal);
                Answer::Fail(errno)
            }
        }
    }

    fn decide(&mut self, thread: u32, request: Request) -> Result<Answer, Objection> {
        match request {
            Request::Harmless => {}
            Request::Look(path) => self.touch(thread, path, false),
            Request::Read { path, is_listing } => {
                self.check_readable(thread, &path)?;
                self.touch(thread, path, is_listing);
            }
            Request::Execute(path) => {
                match self.launch.take() {
                    // The process is stopped, so it cannot have started another without its tag.
                    Some(limits) => {
                        os::adopt(thread, self.confinement.owner, limits);
                        self.launched = thread;
                    }
                    None => self.refuse_if_generated(Refusal::Program)?,
                }
                self.log.has_started_processes = true;
                self.touch(thread, path, false);
            }
            Request::Change(change) => drop(self.change(thread, change)?),
            Request::Link { from, to } => {
                if self.change(thread, from)? != Effect::Fails {
                    self.change(thread, to)?;
                }
            }
            Request::Rename { from, to } => self.rename(thread, from, to)?,
            Request::Signal { target, number } => {
                if signals::reaches_others(target, self.confinement.owner) {
                    // Signal 0 only asks whether the process exists, and Landlock would refuse it.
                    return match number {
                        0 => Ok(Answer::Succeed),
                        _ => self.refuse_if_restricted(Refusal::Signal),
                    };
                }
            }
            Request::Share => self.log.shares = true,
            Request::Bind { socket, port } => {
                self.sockets.add(thread, socket);
                self.log.shares |= port != 0;
            }
            // What is outside may answer differently next time.
            Request::Connect(address) => self.log.is_opaque |= !self.is_own(thread, address),
            Request::SetSocketTimeout => self.log.has_socket_timeouts = true,
            Request::SetInterruptingHandler {
                flags_address,
                flags,
            } => {
                self.log.has_interrupting_handler = true;
                if self.restarts_calls {
                    signals::add_restart_flag(thread, flags_address, flags);
                }
            }
            Request::NewSession => self.log.has_started_processes = true,
            Request::NewSocket => return self.refuse_if_restricted(Refusal::Network),
            Request::NewProcess if self.launch.is_some() => {}
            Request::NewProcess => self.refuse_if_generated(Refusal::Program)?,
            // Only the main thread makes the calls. A thread of the type's own may wait.
            Request::Sleep if thread != self.launched => {}
            Request::Sleep => self.refuse_if_generated(Refusal::Sleep)?,
            Request::IoUring => {
                self.log.is_opaque = true;
                self.refuse_if_generated(Refusal::IoUring)?;
                // A ring's operations are not stopped, so only Landlock protects the user's files.
                if self.confinement.policy.shared_folders().next().is_some() {
                    self.refuse_if_restricted(Refusal::IoUring)?;
                }
            }
        }
        Ok(Answer::Continue)
    }

    fn refuse_if_restricted(&self, refusal: Refusal) -> Result<Answer, Objection> {
        if self.confinement.is_enforcing && self.confinement.policy.restricts() {
            return Err(Objection::Refused(refusal));
        }
        Ok(Answer::Continue)
    }

    fn refuse_if_generated(&self, refusal: Refusal) -> Result<(), Objection> {
        if self.confinement.policy.is_for_generated_calls() {
            self.refuse_if_restricted(refusal)?;
        }
        Ok(())
    }

    fn check_readable(&self, thread: u32, path: &Path) -> Result<(), Objection> {
        let Elsewhere::Nothing { readable } = &self.confinement.policy.elsewhere else {
            return Ok(());
        };
        let real = paths::resolve(path, true, thread);
        let mut folders = landlock::readable(&self.confinement, readable);
        let is_inside = |folder: &Path| folder.canonicalize().is_ok_and(|it| real.starts_with(it));
        if real.exists() && !folders.any(is_inside) {
            self.refuse_if_generated(Refusal::Read(real))?;
        }
        Ok(())
    }

    /// Whether the run itself listens at `address`.
    fn is_own(&self, thread: u32, address: Address) -> bool {
        match address {
            Address::Internet(address) => self.sockets.has_one_at(address),
            Address::Path(path) => {
                let real = paths::resolve(&path, true, thread);
                self.is_private(&real) || self.log.changed.contains(&real)
            }
            Address::Other => false,
        }
    }

    fn is_private(&self, path: &Path) -> bool {
        let mut private = self.confinement.private.iter();
        private.any(|own| paths::is_within(path, own))
    }

    fn touch(&mut self, thread: u32, path: PathBuf, is_listing: bool) {
        if paths::is_transient(&path) || self.is_private(&path) {
            return;
        }
        let owner = self.confinement.owner;
        if !self.is_alone && claims::have_others(owner) {
            let real = paths::resolve(&path, true, thread);
            self.log.needs_to_run_alone |= claims::shows_another(&real, is_listing, owner);
        }
        self.log.paths.insert(PathAccess { path, is_listing });
    }

    fn change(&mut self, thread: u32, change: Change) -> Result<Effect, Objection> {
        let real = paths::resolve(&change.path, change.follows, thread);
        let owner = self.confinement.owner;
        if self.is_private(&real) || self.is_stream(&real, change.kind) {
            return Ok(Effect::Happens(real));
        }
        if !self.is_alone && claims::shows_another(&real, false, owner) {
            return Err(Objection::NeedsToRunAlone);
        }
        let present = fs::symlink_metadata(&real).ok();
        let ruling = self.confinement.policy.rule_on(&real, present.is_some());
        if ruling == Ruling::Refuse {
            // Even a call that would fail here shows what its function does elsewhere.
            self.refuse_if_generated(Refusal::Change(real.clone()))?;
        }
        let fails = paths::would_fail(&real, change.kind, present.as_ref());
        if fails || change.reads {
            self.touch(thread, change.path, false);
        }
        if fails {
            return Ok(Effect::Fails);
        }
        if ruling == Ruling::Refuse && !self.undo.covers(&real) {
            // The result of the run now depends on what is there.
            self.touch(thread, real.clone(), false);
            self.refuse_if_restricted(Refusal::Change(real.clone()))?;
        }
        if ruling != Ruling::Keep {
            self.save(&real, change.kind, present.is_some())?;
        }
        self.log.changed.insert(real.clone());
        Ok(Effect::Happens(real))
    }

    /// Whether a change is to a terminal or the like, or to the `/proc` folder of an own process.
    fn is_stream(&self, real: &Path, kind: ChangeKind) -> bool {
        let is_own = |process: u32| os::owner_of(process) == Some(self.confinement.owner);
        let writes = matches!(kind, ChangeKind::Write | ChangeKind::WriteOrCreate);
        writes && paths::STREAMS.iter().any(|stream| real.starts_with(stream))
            || paths::process_in(real).is_some_and(is_own)
    }

    /// Makes sure that a change at `real` can be undone, and that no other run sees it unawares.
    fn save(&mut self, real: &Path, kind: ChangeKind, exists: bool) -> Result<(), Objection> {
        let can_share = || !exists && claims::claim(real, self.confinement.owner);
        if !self.is_alone && !self.undo.covers(real) && !can_share() {
            return Err(Objection::NeedsToRunAlone);
        }
        let saved = match kind {
            ChangeKind::Remove => self.undo.save_before_removal(real),
            _ => self.undo.save(real),
        };
        if saved.is_err() {
            self.refuse_if_restricted(Refusal::Change(real.to_owned()))?;
        }
        Ok(())
    }

    /// A folder takes its content along, which so leaves one place and appears in another.
    fn rename(&mut self, thread: u32, from: Change, to: Change) -> Result<(), Objection> {
        let Effect::Happens(from) = self.change(thread, from)? else {
            return Ok(());
        };
        let Effect::Happens(to) = self.change(thread, to)? else {
            return Ok(());
        };
        let ends = [from, to];
        let undone = ends.iter().filter(|end| self.undo.covers(end));
        let undone: Vec<&PathBuf> = undone.collect();
        if undone.is_empty() {
            return Ok(());
        }
        // The call may also swap the two.
        for folder in ends.iter().filter(|end| end.is_dir() && !end.is_symlink()) {
            for entry in WalkDir::new(folder).min_depth(1) {
                let Ok(entry) = entry else {
                    self.refuse_if_restricted(Refusal::Change(folder.clone()))?;
                    continue;
                };
                let inner = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                for path in undone.iter().map(|end| end.join(inner)) {
                    self.save(&path, ChangeKind::MoveAway, path.symlink_metadata().is_ok())?;
                }
            }
        }
        Ok(())
    }
}
