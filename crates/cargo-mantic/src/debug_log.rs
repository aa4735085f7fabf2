//! `debug.log`: every command that was started, and every retry and fallback.
//!
//! Code logs with `tracing`'s macros. Secrets are masked here, on the way to the file.

use std::fs::File;
use std::io::{self, Write};

use anyhow::Result;
use camino::Utf8Path;
use parking_lot::Mutex;
use tracing::Level;

use crate::{files, secrets};

pub(crate) const FILE_NAME: &str = "debug.log";

/// The temporary file that Cargo's wrappers log to. A confined build could not write any other.
pub(crate) const WRAPPERS_FILE_NAME: &str = "wrappers.log";

static SINK: Mutex<Sink> = Mutex::new(Sink::Waiting(String::new()));

enum Sink {
    /// Holds the lines until the command knows its folder of results, and has the project to itself.
    Waiting(String),
    File(File),
}

/// Passes each line that `tracing` formats on to [`SINK`].
struct Writer;

/// Starts to collect this process's lines.
pub(crate) fn start() {
    tracing_subscriber::fmt()
        .with_max_level(Level::DEBUG)
        .with_target(false)
        .with_ansi(false)
        .with_writer(|| Writer)
        .init();
}

/// Writes the lines so far, and all later ones, to a new log in `folder`.
pub(crate) fn write_in(folder: &Utf8Path) -> Result<()> {
    attach(files::create(folder.join(FILE_NAME))?);
    Ok(())
}

/// In a wrapper, adds this process's lines to the file that it shares with the others.
pub(crate) fn append_to(path: &Utf8Path) {
    if let Ok(file) = File::options().create(true).append(true).open(path) {
        attach(file);
    }
}

/// Moves the lines that the wrappers have left at `path` into this process's log.
pub(crate) fn take_from(path: &Utf8Path) {
    append(&files::read_output(path).unwrap_or_default());
    let _ = files::remove(path);
}

fn attach(file: File) {
    let earlier = std::mem::replace(&mut *SINK.lock(), Sink::File(file));
    if let Sink::Waiting(lines) = earlier {
        append(&lines);
    }
}

/// A log that cannot be written must not stop the work.
fn append(lines: &str) {
    let lines = secrets::mask(lines);
    match &mut *SINK.lock() {
        Sink::Waiting(earlier) => earlier.push_str(&lines),
        Sink::File(file) => drop(file.write_all(lines.as_bytes())),
    }
}

impl Write for Writer {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        append(&String::from_utf8_lossy(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
