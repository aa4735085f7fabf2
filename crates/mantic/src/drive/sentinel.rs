//! Prints a line after this process has died.
//!
//! A failed allocation or a stack overflow aborts, and safe code has no hook for that. But the
//! death closes a pipe, and `tail -n 1` at its other end then prints the last line that it got.

use std::io::Write;
use std::process::{Child, Command, Stdio};

pub(super) struct Sentinel(Child);

impl Sentinel {
    /// It is `None` where there is no `tail`.
    pub(super) fn start() -> Option<Sentinel> {
        if !cfg!(unix) || cfg!(miri) {
            return None;
        }
        let mut tail = Command::new("tail");
        tail.args(["-n", "1"]).stdin(Stdio::piped());
        tail.stdout(std::io::stderr()).stderr(Stdio::null());
        tail.spawn().ok().map(Sentinel)
    }

    /// `line` ends with its line break, so that one write delivers it.
    pub(super) fn set_last_words(&mut self, line: &str) {
        if let Some(pipe) = &mut self.0.stdin {
            // A lost sentinel must not fail a sound run.
            let _ = pipe.write_all(line.as_bytes());
        }
    }
}

impl Drop for Sentinel {
    fn drop(&mut self) {
        // It must be dead before `wait` closes the pipe.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
