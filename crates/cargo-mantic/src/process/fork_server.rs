//! A test program that waits before `main`, and forks itself for each run.
//!
//! The other side, with the protocol, is [`mantic_runtime::server`].

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::Result;
use mantic_runtime::server::REQUEST_SIZE;

use super::group::POLL;
use super::interrupt::check_interrupt;
use super::os;
use super::usage::{Finished, Usage};

/// A program that has not forked by then is no server.
const LONGEST_START: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) struct ForkServer {
    channel: os::Channel,
    /// Whether the server is known to have only one thread.
    is_checked: bool,
}

/// What sets one fork apart from the others.
#[derive(Debug)]
pub(crate) struct ForkRequest<'a> {
    pub folder: &'a OsStr,
    pub test_name: Option<&'a OsStr>,
    pub variable: Option<&'a (String, String)>,
    /// Whether to learn [`Usage::written`], which costs a little.
    pub counts_writes: bool,
}

impl ForkServer {
    pub(super) fn start(
        command: Command,
        spawn: impl FnOnce(Command) -> io::Result<Child>,
    ) -> Option<ForkServer> {
        Some(ForkServer {
            channel: os::Channel::open(command, spawn, POLL).ok()?,
            is_checked: false,
        })
    }

    /// Runs a fork as [`Group::wait`](super::Group::wait) runs a child, but `give_up` also gets its id.
    /// `None` means that this server is of no more use, and that the run must be made some other way.
    pub(crate) fn run(
        &mut self,
        request: &ForkRequest<'_>,
        mut give_up: impl FnMut(u32, Duration) -> bool,
    ) -> Result<Option<Finished>> {
        check_interrupt()?;
        // A fork's writes are added to its server's when it has ended.
        let written =
            |server: &os::Channel| request.counts_writes.then(|| server.bytes_written())?;
        let written_before = written(&self.channel);
        let started = Instant::now();
        let Some(Ok(())) = request
            .bytes()
            .map(|bytes| self.channel.socket.write_all(&bytes))
        else {
            return Ok(None);
        };
        let is_late = || check_interrupt().is_err() || started.elapsed() > LONGEST_START;
        let Ok(Some(fork)) = self.receive(is_late) else {
            return Ok(None);
        };

        if !std::mem::replace(&mut self.is_checked, true) && self.channel.has_other_threads() {
            os::end_fork(fork as u32, true);
            return Ok(None);
        }

        let is_over = || check_interrupt().is_err() || give_up(fork as u32, started.elapsed());
        let status = self.receive(is_over);
        let duration = started.elapsed();
        os::end_fork(fork as u32, !matches!(status, Ok(Some(_))));
        check_interrupt()?;
        let status = match status {
            Ok(Some(status)) => Some(os::exit_status(status)),
            // The status of the fork that was just stopped is still to come.
            Ok(None) if self.receive(|| false).is_ok() => None,
            _ => return Ok(None),
        };
        let mut number = || u64::try_from(self.receive(|| false).ok()??).ok();
        let (Some(peak_kib), Some(milliseconds)) = (number(), number()) else {
            return Ok(None);
        };
        let usage = Usage {
            peak_memory: Some(peak_kib * 1024),
            cpu_time: Some(Duration::from_millis(milliseconds)),
            written: written(&self.channel)
                .zip(written_before)
                .map(|(after, before)| after.saturating_sub(before)),
        };
        Ok(Some(Finished {
            status,
            duration,
            usage,
        }))
    }

    /// The server's next number, or `None` once `is_over` says to stop waiting.
    fn receive(&mut self, mut is_over: impl FnMut() -> bool) -> io::Result<Option<i32>> {
        let mut bytes = [0u8; 4];
        loop {
            match self.channel.socket.read(&mut bytes) {
                Ok(4) => return Ok(Some(i32::from_ne_bytes(bytes))),
                Ok(_) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(error)
                    if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    return Err(error);
                }
                Err(_) if is_over() => return Ok(None),
                Err(_) => {}
            }
        }
    }
}

impl ForkRequest<'_> {
    /// `None` if it is too long.
    fn bytes(&self) -> Option<Vec<u8>> {
        let variable = self
            .variable
            .map_or(String::new(), |(name, value)| format!("{name}={value}"));
        let strings = [
            self.folder,
            self.test_name.unwrap_or_default(),
            variable.as_ref(),
        ];
        let mut bytes = strings.map(OsStr::as_encoded_bytes).join(&0);
        (bytes.len() < REQUEST_SIZE).then(|| {
            bytes.resize(REQUEST_SIZE, 0);
            bytes
        })
    }
}
