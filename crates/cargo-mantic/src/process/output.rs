//! The file that a run prints to.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

/// How much of the start and of the end of a failed test's output is kept.
const KEPT_OUTPUT: u64 = 32 << 10;

/// Beyond this, all but the start of what has been printed so far is dropped.
const LONGEST_OUTPUT: u64 = 16 << 20;

/// The file has no name, so that nothing which a run prints stays on disk.
#[derive(Debug)]
pub(crate) struct Output(File);

impl Output {
    /// `folder` must be one that the run may write in, since a run may open `/dev/stdout` anew.
    pub(crate) fn new_in(folder: &Path) -> Result<Output> {
        let file = tempfile::tempfile_in(folder);
        Ok(Output(file.context("cannot create a temporary file")?))
    }

    /// Keeps the file small. Call it often while the run goes on.
    pub(crate) fn trim(&self) {
        if self.length().is_ok_and(|length| length > LONGEST_OUTPUT) {
            // The run shares this position. A failure is left for the next call.
            let _ = (&self.0).seek(SeekFrom::Start(KEPT_OUTPUT));
            let _ = self.0.set_len(KEPT_OUTPUT);
        }
    }

    pub(crate) fn take_from(&self, command: &mut Command) -> io::Result<()> {
        command.stdout(self.stream()?).stderr(self.stream()?);
        Ok(())
    }

    pub(crate) fn stream(&self) -> io::Result<Stdio> {
        Ok(self.0.try_clone()?.into())
    }

    pub(crate) fn clear(&self) -> io::Result<()> {
        self.0.set_len(0)?;
        (&self.0).rewind()
    }

    pub(crate) fn length(&self) -> io::Result<u64> {
        Ok(self.0.metadata()?.len())
    }

    pub(crate) fn whole(&self) -> Result<String> {
        self.read(0, self.length()?)
    }

    /// Both ends of what a failed test has printed.
    pub(crate) fn of_failure(&self) -> Result<String> {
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
        let mut bytes = vec![0; usize::try_from(length)?];
        // A child that is still running writes at the file's position, so that must not move.
        #[cfg(unix)]
        let length = std::os::unix::fs::FileExt::read_at(&self.0, &mut bytes, start)?;
        #[cfg(windows)]
        let length = std::os::windows::fs::FileExt::seek_read(&self.0, &mut bytes, start)?;
        bytes.truncate(length);
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
