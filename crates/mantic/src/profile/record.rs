//! Counts the calls of real use into the file that `MANTIC_RECORD` names.
//!
//! A process has no hook for its end, so the counts are added to the file whenever a thread that
//! made calls ends, and each second while calls go on.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::time::Instant;

use mantic_core::check::driven::is_driven;
use mantic_core::check::switch::Pause;

use super::file::{self, Entry, Key, Profile};

const SAVE_EVERY: Duration = Duration::from_secs(1);

type Name = &'static str;

/// The counts that are not in the file yet, by wrapper, previous operation and operation.
type Counts = BTreeMap<(Name, Option<Name>, Name), u64>;

struct Recorder {
    path: PathBuf,
    counts: Counts,
    saved: Option<Instant>,
}

static RECORDER: LazyLock<Option<Mutex<Recorder>>> = LazyLock::new(|| {
    let path = std::env::var_os("MANTIC_RECORD").filter(|path| !path.is_empty())?;
    Some(Mutex::new(Recorder {
        path: path.into(),
        counts: Counts::new(),
        saved: None,
    }))
});

/// The latest operation on each wrapper.
struct Thread(RefCell<BTreeMap<Name, Name>>);

thread_local! {
    static THREAD: Thread = const { Thread(RefCell::new(BTreeMap::new())) };
}

/// Counts one call. A constructor follows nothing.
#[inline]
pub fn record(wrapper: Name, operation: Name, is_constructor: bool) {
    if !is_driven() && RECORDER.is_some() {
        count(wrapper, operation, is_constructor);
    }
}

#[cold]
fn count(wrapper: Name, operation: Name, is_constructor: bool) {
    // The calls that a clause makes are not use.
    let (Some(_pause), Some(mut recorder)) = (Pause::begin(), lock()) else {
        return;
    };
    let previous = THREAD.try_with(|thread| thread.0.borrow_mut().insert(wrapper, operation));
    let counts = &mut recorder.counts;
    *counts.entry((wrapper, None, operation)).or_default() += 1;
    if let Ok(after @ Some(_)) = previous
        && !is_constructor
    {
        *counts.entry((wrapper, after, operation)).or_default() += 1;
    }

    let is_due = recorder.saved.is_none_or(|at| at.elapsed() > SAVE_EVERY);
    if is_due && let Err(message) = recorder.save() {
        panic!("{message}");
    }
}

fn lock() -> Option<MutexGuard<'static, Recorder>> {
    let recorder = RECORDER.as_ref()?;
    Some(recorder.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Drop for Thread {
    fn drop(&mut self) {
        if let Some(Err(message)) = lock().map(|mut recorder| recorder.save()) {
            // A panic in this destructor would abort the process.
            let _ = writeln!(std::io::stderr(), "{message}");
        }
    }
}

impl Recorder {
    fn save(&mut self) -> Result<(), String> {
        if self.counts.is_empty() {
            return Ok(());
        }
        self.saved = Some(Instant::now());
        add_to_file(&self.path, std::mem::take(&mut self.counts)).map_err(|cause| {
            let path = self.path.display();
            format!("MANTIC_RECORD cannot add to `{path}`: {cause}")
        })
    }
}

/// The lock lets the processes of one test run share the file.
fn add_to_file(path: &Path, counts: Counts) -> Result<(), String> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    let mut file = options.open(path).map_err(|error| error.to_string())?;
    file.lock().map_err(|error| error.to_string())?;

    let mut profile = match file::read_text(&file)?.as_str() {
        "" => Profile::new(),
        text => file::parse(text)?,
    };
    for ((wrapper, after, operation), count) in counts {
        let key = Key {
            wrapper: Some(wrapper.to_owned()),
            after: after.map(str::to_owned),
            operation: operation.to_owned(),
        };
        let entry = profile.entry(key).or_insert(Entry { weight: 0, line: 0 });
        entry.weight = entry.weight.saturating_add(count);
    }
    overwrite(&mut file, &file::print(&profile)).map_err(|error| error.to_string())
}

fn overwrite(file: &mut File, text: &str) -> std::io::Result<()> {
    file.rewind()?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)
}
