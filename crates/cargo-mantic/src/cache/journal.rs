//! A file of records that survives being cut off at any point, and shows when it is damaged.
//!
//! Each line is a checksum, a space and JSON.

use std::fs::File;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::digest;
use crate::events;
use crate::files;

const CHECKSUM_LENGTH: usize = 16;

#[derive(Debug)]
pub(super) struct Journal {
    path: Utf8PathBuf,
}

impl Journal {
    pub(super) fn at(path: Utf8PathBuf) -> Journal {
        Journal { path }
    }

    /// The records so far. If any is damaged, none is trusted.
    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let records = match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            Err(_) => None,
            Ok(bytes) => {
                let lines = bytes.split_inclusive(|byte| *byte == b'\n');
                // The writer may have been killed in the middle of the last line.
                lines
                    .filter_map(|line| line.strip_suffix(b"\n"))
                    .map(decode)
                    .collect()
            }
        };
        if records.is_none() {
            events::warning(&format!("{} is damaged, so it is dropped", self.path));
            self.remove()?;
        }
        Ok(records.unwrap_or_default())
    }

    /// Leaves only `records` in the file.
    pub(super) fn rewrite<T: Serialize>(&self, records: impl IntoIterator<Item = T>) -> Result<()> {
        let lines: Result<Vec<Vec<u8>>> = records.into_iter().map(encode).collect();
        files::write(&self.path, lines?.concat())
    }

    pub(super) fn append(&self, record: impl Serialize) -> Result<()> {
        let line = encode(record)?;
        let file = File::options().append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(&line))
            .with_context(|| files::cannot("write", self.path.as_std_path()))
    }

    fn remove(&self) -> Result<()> {
        files::remove(&self.path)
    }
}

fn checksum(json: &[u8]) -> String {
    digest(&[json])[..CHECKSUM_LENGTH].to_owned()
}

fn encode(record: impl Serialize) -> Result<Vec<u8>> {
    let json = serde_json::to_vec(&record)?;
    Ok([checksum(&json).as_bytes(), b" ", &json, b"\n"].concat())
}

fn decode<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let (sum, rest) = line.split_at_checked(CHECKSUM_LENGTH)?;
    let json = rest.strip_prefix(b" ")?;
    (checksum(json).as_bytes() == sum).then(|| serde_json::from_slice(json).ok())?
}
