//! The audit's side of the file that it shares with an instrumented process.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::mem::offset_of;
use std::ops::Range;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use mantic_calls::MarkTable;
use mantic_runtime::table::{FUNCTION_BUCKETS, Header, InfectionLevel, NO_MUTANT, SLOT_SIZE};

use crate::files;
use crate::model::Slot;

const HEADER_SIZE: usize = size_of::<Header>();
/// The part of the header that is new for each run.
const NUMBERS_SIZE: usize = offset_of!(Header, entered);

#[derive(Debug)]
pub(crate) struct Table {
    pub path: Utf8PathBuf,
    file: File,
}

/// What the audit writes into the header.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Setting {
    pub active: Option<Slot>,
    pub recording: bool,
    /// Whether the process clears the marks itself, between the cases that it runs.
    pub clears_marks: bool,
    pub without_inner: bool,
    pub budget: Option<u64>,
    pub file_size: Option<u64>,
}

/// What a process has written into the header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counters {
    pub steps: u64,
    pub const_probes_fail: bool,
    pub can_serve: bool,
}

impl Table {
    pub(crate) fn create(path: &Utf8Path, slot_count: u32) -> Result<Table> {
        let file = files::create(path)?;
        file.set_len(offset_of_slot(slot_count))
            .with_context(|| format!("cannot write {path}"))?;
        Ok(Table {
            path: path.to_owned(),
            file,
        })
    }

    pub(crate) fn is_whole(path: &Utf8Path, slot_count: u32) -> bool {
        path.metadata()
            .is_ok_and(|found| found.len() == offset_of_slot(slot_count))
    }

    pub(crate) fn open(path: &Utf8Path) -> Result<Table> {
        let file = File::open(path).with_context(|| format!("cannot read {path}"))?;
        Ok(Table {
            path: path.to_owned(),
            file,
        })
    }

    /// Writes the header for a new run.
    pub(crate) fn reset(&self, setting: Setting) -> Result<()> {
        let Setting {
            active,
            recording,
            clears_marks,
            without_inner,
            budget,
            file_size,
        } = setting;
        let mut header = [0u8; NUMBERS_SIZE];
        let mut set = |offset: usize, value: u64| {
            header[offset..offset + 8].copy_from_slice(&value.to_ne_bytes());
        };
        set(
            offset_of!(Header, active),
            active.map_or(NO_MUTANT, |slot| slot.0.into()),
        );
        set(offset_of!(Header, recording), recording.into());
        set(offset_of!(Header, clears_marks), clears_marks.into());
        set(offset_of!(Header, without_inner), without_inner.into());
        set(offset_of!(Header, budget), budget.unwrap_or(u64::MAX));
        set(offset_of!(Header, file_size), file_size.unwrap_or(u64::MAX));
        set(offset_of!(Header, audit), std::process::id().into());
        self.write_at(0, &header)
    }

    /// Makes the next process to start a server, until the next reset.
    pub(crate) fn ask_for_server(&self) -> Result<()> {
        self.write_at(offset_of!(Header, serve) as u64, &1u64.to_ne_bytes())
    }

    pub(crate) fn clear(&self, slots: Range<u32>) -> Result<()> {
        self.write_at(
            offset_of_slot(slots.start),
            &vec![0; slots.len() * SLOT_SIZE],
        )
    }

    /// Where a harness finds the marks of the first `slot_count` slots, and those of `watched`.
    pub(crate) fn for_harness(&self, slot_count: u32, watched: &[Slot]) -> MarkTable {
        let marks = |slot: &Slot| slot.0 * SLOT_SIZE as u32..(slot.0 + 1) * SLOT_SIZE as u32;
        MarkTable {
            path: self.path.to_string(),
            steps_at: offset_of!(Header, steps) as u64,
            marks_at: offset_of_slot(0),
            length: slot_count as usize * SLOT_SIZE,
            watched: watched.iter().flat_map(marks).collect(),
        }
    }

    /// What the mark with this number, as a harness reports it, says.
    pub(crate) fn meaning_of_mark(mark: u32) -> (Slot, InfectionLevel) {
        (
            Slot(mark / SLOT_SIZE as u32),
            InfectionLevel::ALL[mark as usize % SLOT_SIZE],
        )
    }

    pub(crate) fn counters(&self) -> Result<Counters> {
        let header = self.read_at(0, NUMBERS_SIZE)?;
        let get = |offset: usize| -> u64 {
            let mut bytes = [0u8; 8];
            bytes.copy_from_slice(&header[offset..offset + 8]);
            u64::from_ne_bytes(bytes)
        };
        Ok(Counters {
            steps: get(offset_of!(Header, steps)),
            const_probes_fail: get(offset_of!(Header, const_probes_fail)) != 0,
            can_serve: get(offset_of!(Header, can_serve)) != 0,
        })
    }

    /// The hash buckets in which a function has been entered.
    pub(crate) fn entered(&self) -> Result<BTreeSet<u16>> {
        const BLOCK: usize = 64;
        let bytes = self.read_at(NUMBERS_SIZE as u64, FUNCTION_BUCKETS)?;
        let mut regions = BTreeSet::new();
        // This scan follows most runs, and most blocks are empty.
        for (number, block) in bytes.chunks(BLOCK).enumerate() {
            if block != [0; BLOCK] {
                let marked = (number * BLOCK..)
                    .zip(block)
                    .filter(|(_, byte)| **byte != 0);
                regions.extend(marked.map(|(region, _)| region as u16));
            }
        }
        Ok(regions)
    }

    pub(crate) fn forget_entered(&self) -> Result<()> {
        self.write_at(NUMBERS_SIZE as u64, &[0; FUNCTION_BUCKETS])
    }

    /// The highest level of infection of each of `slots` that has been reached.
    pub(crate) fn levels(&self, slots: Range<u32>) -> Result<Vec<(Slot, InfectionLevel)>> {
        let bytes = self.read_at(offset_of_slot(slots.start), slots.len() * SLOT_SIZE)?;
        let highest = |(slot, marks): (u32, &[u8])| -> Option<(Slot, InfectionLevel)> {
            let level = InfectionLevel::ALL
                .into_iter()
                .rfind(|&level| marks[level as usize] != 0)?;
            Some((Slot(slot), level))
        };
        Ok(slots
            .zip(bytes.chunks_exact(SLOT_SIZE))
            .filter(|(_, marks)| **marks != [0; SLOT_SIZE])
            .filter_map(highest)
            .collect())
    }

    fn read_at(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let read = self
            .at(offset)
            .and_then(|mut file| file.read_exact(&mut bytes));
        read.with_context(|| format!("cannot read {}", self.path))?;
        Ok(bytes)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let written = self.at(offset).and_then(|mut file| file.write_all(bytes));
        written.with_context(|| format!("cannot write {}", self.path))
    }

    fn at(&self, offset: u64) -> io::Result<&File> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        Ok(&self.file)
    }
}

fn offset_of_slot(slot: u32) -> u64 {
    (HEADER_SIZE + slot as usize * SLOT_SIZE) as u64
}
