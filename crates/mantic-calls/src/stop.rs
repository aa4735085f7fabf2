//! The file of records, which a case that must be stopped at once can also reach.

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::protocol::{Ending, RESTART_CODE, Record};

pub(crate) static RECORDS: OnceLock<File> = OnceLock::new();
pub(crate) static RUNNING_FUNCTION: AtomicUsize = AtomicUsize::new(0);
static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// Each record is written by itself, so that the first missing one names a case that has crashed.
pub(crate) fn write(record: &Record) {
    let written = RECORDS
        .get()
        .map(|mut file| file.write_all(&record.to_bytes()));
    if !matches!(written, Some(Ok(()))) {
        std::process::abort();
    }
}

/// Ends the running case, and the process with it. Returns only if that is already under way.
#[cold]
pub(crate) fn stop(ending: fn(usize) -> Ending) {
    if !IS_STOPPING.swap(true, Relaxed) {
        write(&Record::of(ending(RUNNING_FUNCTION.load(Relaxed))));
        std::process::exit(RESTART_CODE.into());
    }
}
