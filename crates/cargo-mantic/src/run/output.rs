//! The file that a station's tests print to.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::Command;

use anyhow::{Context, Result};

/// How much of the start and of the end of a failed test's output is kept.
const KEPT_OUTPUT: u64 = 32 << 10;

#[derive(Debug)]
pub(super) struct Output(pub File);

impl Output {
    pub(super) fn take_from(&self, command: &mut Command) -> io::Result<()> {
        command
            .stdout(self.0.try_clone()?)
            .stderr(self.0.try_clone()?);
        Ok(())
    }

    pub(super) fn clear(&self) -> io::Result<()> {
        self.0.set_len(0)?;
        (&self.0).rewind()
    }

    pub(super) fn length(&self) -> io::Result<u64> {
        Ok(self.0.metadata()?.len())
    }

    pub(super) fn whole(&self) -> Result<String> {
        self.read(0, self.length()?)
    }

    /// Both ends of what a failed test has printed.
    pub(super) fn of_failure(&self) -> Result<String> {
        match self.length()? {
            0 => {
                // On a full disk a test fails as soon as it prints, and that is no verdict.
                let written = (&self.0).write_all(b"\n");
                written.context("cannot keep a test's output")?;
                Ok(String::new())
            }
            length if length <= 2 * KEPT_OUTPUT => self.read(0, length),
            length => {
                let start = self.read(0, KEPT_OUTPUT)?;
                let end = self.read(length - KEPT_OUTPUT, KEPT_OUTPUT)?;
                Ok(format!("{start}\n...\n{end}"))
            }
        }
    }

    fn read(&self, start: u64, length: u64) -> Result<String> {
        let mut bytes = Vec::new();
        (&self.0).seek(SeekFrom::Start(start))?;
        (&self.0).take(length).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
