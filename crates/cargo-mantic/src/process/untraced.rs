//! For the systems that cannot tell which paths a process asks about.

use std::io;
use std::process::{Child, Command};

use super::Trace;

#[derive(Debug)]
pub(crate) enum Tracer {}

impl Tracer {
    pub(crate) fn new() -> Option<Tracer> {
        None
    }

    pub(super) fn spawn(&self, _command: Command) -> io::Result<Child> {
        match *self {}
    }

    pub(crate) fn take(&self) -> Trace {
        match *self {}
    }
}
