//! Feedback from the probes of an audit: the mutants that a case reaches and infects.
//!
//! The probes write to a mapping of the file that this reads.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::protocol::{MarkTable, Record};

#[derive(Debug)]
pub(crate) struct Marks {
    table: MarkTable,
    file: File,
    now: Vec<u8>,
    seen: Vec<u8>,
}

impl Marks {
    pub(crate) fn open(table: MarkTable) -> io::Result<Marks> {
        Ok(Marks {
            file: File::options().read(true).write(true).open(&table.path)?,
            now: vec![0; table.length],
            seen: vec![0; table.length],
            table,
        })
    }

    pub(crate) fn begin_case(&mut self) -> io::Result<()> {
        self.now.fill(0);
        at(&self.file, self.table.marks_at)?.write_all(&self.now)?;
        at(&self.file, self.table.steps_at)?.write_all(&[0; 8])
    }

    pub(crate) fn end_case(&mut self, record: &mut Record) -> io::Result<()> {
        let mut steps = [0; 8];
        at(&self.file, self.table.steps_at)?.read_exact(&mut steps)?;
        record.steps += u64::from_ne_bytes(steps);
        at(&self.file, self.table.marks_at)?.read_exact(&mut self.now)?;
        for (index, (now, seen)) in (0..).zip(self.now.iter().zip(&mut self.seen)) {
            if *now > *seen {
                *seen = *now;
                record.features.push(index);
            }
        }
        let is_set = |mark: &&u32| self.now.get(**mark as usize).is_some_and(|it| *it != 0);
        record
            .marks
            .extend(self.table.watched.iter().filter(is_set));
        Ok(())
    }
}

fn at(mut file: &File, offset: u64) -> io::Result<&File> {
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
}
