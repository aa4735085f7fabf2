//! A key-value store in a log file. With `FAULTY`, compaction has a bug.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Each line of the log is `KEY=VALUE`, or a bare `KEY` for a removal.
#[derive(Debug)]
pub struct Store<const FAULTY: bool> {
    path: PathBuf,
    log: File,
    entries: BTreeMap<u8, String>,
}

impl<const FAULTY: bool> Store<FAULTY> {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = folder.join("log");
        let log = File::options().create(true).append(true).open(&path)?;
        let mut entries = BTreeMap::new();
        for line in fs::read_to_string(&path)?.split_terminator('\n') {
            match line.split_once('=') {
                Some((key, value)) => entries.insert(parse_key(key)?, value.to_owned()),
                None => entries.remove(&parse_key(line)?),
            };
        }
        Ok(Store { path, log, entries })
    }

    pub fn get(&self, key: u8) -> Option<&String> {
        self.entries.get(&key)
    }

    /// Returns the earlier value. A value with a line break is an error.
    pub fn put(&mut self, key: u8, value: &str) -> io::Result<Option<String>> {
        if value.contains('\n') {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "a value is one line",
            ));
        }
        writeln!(self.log, "{key}={value}")?;
        Ok(self.entries.insert(key, value.to_owned()))
    }

    pub fn remove(&mut self, key: u8) -> io::Result<Option<String>> {
        writeln!(self.log, "{key}")?;
        Ok(self.entries.remove(&key))
    }

    /// Replaces the log by one that has only the current entries.
    pub fn compact(&mut self) -> io::Result<()> {
        let draft = self.path.with_extension("new");
        let mut log = File::create(&draft)?;
        for (key, value) in &self.entries {
            writeln!(log, "{key}={value}")?;
        }
        fs::rename(draft, &self.path)?;
        if !FAULTY {
            self.log = log;
        }
        Ok(())
    }
}

fn parse_key(text: &str) -> io::Result<u8> {
    text.parse()
        .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}
