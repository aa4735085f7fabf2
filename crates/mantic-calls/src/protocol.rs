//! What the command and a harness tell each other, through two files.

use std::borrow::Cow;

use crate::value::{
    Value, read_list, read_number, read_text, write_list, write_number, write_text,
};

/// The exit code of a harness that has recorded its last case, and needs a new process for the rest.
pub const RESTART_CODE: u8 = 75;

/// The work of one process.
#[derive(Debug)]
pub struct Batch<'a> {
    /// A case is stopped after this many comparisons.
    pub max_steps: u64,
    /// Where the probes of an audit leave their marks, if the crate has those.
    pub marks: Option<MarkTable>,
    /// Each case has its steps in postfix order.
    pub cases: Vec<Vec<Step<'a>>>,
}

/// Places in the file that an instrumented process shares with the audit.
#[derive(Clone, Debug)]
pub struct MarkTable {
    /// The file.
    pub path: String,
    /// The offset of the count of steps.
    pub steps_at: u64,
    /// The offset of the marks.
    pub marks_at: u64,
    /// The number of marks, which take a byte each.
    pub length: usize,
    /// The marks that are reported for each case that sets them.
    pub watched: Vec<u32>,
}

/// One call, which takes its arguments from the stack and leaves its result there.
#[derive(Debug)]
pub struct Step<'a> {
    /// The position in the harness's list of functions.
    pub function: usize,
    /// The value, if the function makes a literal.
    pub literal: Option<Cow<'a, Value>>,
}

/// How a case has ended. A number is that of the function which was running.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// With this result, or with `()` if the result is of no plain type.
    Value(Value),
    /// With a `None` or an `Err` where a value was needed.
    Rejected(usize),
    /// With this message, at this file and line.
    Panic(usize, String, String),
    /// At the limit of steps.
    Hang(usize),
    /// At the limit of memory.
    OutOfMemory(usize),
    /// With the death of the process, which only the command can record.
    Crash(usize),
}

/// What one case has shown.
#[derive(Clone, Debug)]
pub struct Record {
    /// How the case has ended.
    pub ending: Ending,
    /// A measure of the case's cost that does not depend on the machine's load. It is 0 only for a
    /// case that has not run to its end.
    pub steps: u64,
    /// The branches or marks that no earlier case of this process has reached.
    pub features: Vec<u32>,
    /// Unequal numbers that the case has compared. Only a case with features has them.
    pub operands: Vec<(u64, u64)>,
    /// The watched marks that the case has set.
    pub marks: Vec<u32>,
    /// Whether the case has written to stdout or stderr. Known only if those go to a file.
    pub has_printed: bool,
}

impl Batch<'_> {
    /// The content of a batch's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_number(&mut bytes, self.max_steps.into());
        write_list(&mut bytes, self.marks.as_slice(), |bytes, table| {
            write_text(bytes, &table.path);
            write_number(bytes, table.steps_at.into());
            write_number(bytes, table.marks_at.into());
            write_number(bytes, table.length as u128);
            write_numbers(bytes, &table.watched);
        });
        write_list(&mut bytes, &self.cases, |bytes, steps| {
            write_list(bytes, steps, |bytes, step| {
                write_number(bytes, step.function as u128);
                write_list(bytes, step.literal.as_slice(), |bytes, it| it.write(bytes));
            });
        });
        bytes
    }

    pub(crate) fn read(bytes: &mut &[u8]) -> Option<Batch<'static>> {
        let table = |bytes: &mut &[u8]| {
            Some(MarkTable {
                path: read_text(bytes)?,
                steps_at: read_number(bytes)?,
                marks_at: read_number(bytes)?,
                length: read_number(bytes)?,
                watched: read_list(bytes, read_number)?,
            })
        };
        let step = |bytes: &mut &[u8]| {
            Some(Step {
                function: read_number(bytes)?,
                literal: read_list(bytes, Value::read)?.pop().map(Cow::Owned),
            })
        };
        Some(Batch {
            max_steps: read_number(bytes)?,
            marks: read_list(bytes, table)?.pop(),
            cases: read_list(bytes, |bytes| read_list(bytes, step))?,
        })
    }
}

impl Ending {
    /// The function that was running, unless the case has a result.
    pub fn function(&self) -> Option<usize> {
        match *self {
            Ending::Value(_) => None,
            Ending::Rejected(function)
            | Ending::Panic(function, ..)
            | Ending::Hang(function)
            | Ending::OutOfMemory(function)
            | Ending::Crash(function) => Some(function),
        }
    }

    /// Whether the case has cost a process.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self,
            Ending::Hang(_) | Ending::OutOfMemory(_) | Ending::Crash(_)
        )
    }
}

impl Record {
    /// A record that has nothing but its ending.
    pub fn of(ending: Ending) -> Record {
        Record {
            ending,
            steps: 0,
            features: Vec::new(),
            operands: Vec::new(),
            marks: Vec::new(),
            has_printed: false,
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![match self.ending {
            Ending::Value(_) => 0,
            Ending::Rejected(_) => 1,
            Ending::Panic(..) => 2,
            Ending::Hang(_) => 3,
            Ending::OutOfMemory(_) => 4,
            Ending::Crash(_) => 5,
        }];
        if let Some(function) = self.ending.function() {
            write_number(&mut bytes, function as u128);
        }
        match &self.ending {
            Ending::Value(value) => value.write(&mut bytes),
            Ending::Panic(_, message, place) => {
                write_text(&mut bytes, message);
                write_text(&mut bytes, place);
            }
            _ => {}
        }
        write_number(&mut bytes, self.steps.into());
        write_numbers(&mut bytes, &self.features);
        write_list(&mut bytes, &self.operands, |bytes, &(left, right)| {
            write_number(bytes, left.into());
            write_number(bytes, right.into());
        });
        write_numbers(&mut bytes, &self.marks);
        bytes.push(self.has_printed.into());
        bytes
    }

    /// The next record, unless it is cut short.
    pub fn read(bytes: &mut &[u8]) -> Option<Record> {
        let ending = match *bytes.split_off_first()? {
            0 => Ending::Value(Value::read(bytes)?),
            1 => Ending::Rejected(read_number(bytes)?),
            2 => Ending::Panic(read_number(bytes)?, read_text(bytes)?, read_text(bytes)?),
            3 => Ending::Hang(read_number(bytes)?),
            4 => Ending::OutOfMemory(read_number(bytes)?),
            _ => Ending::Crash(read_number(bytes)?),
        };
        Some(Record {
            ending,
            steps: read_number(bytes)?,
            features: read_list(bytes, read_number)?,
            operands: read_list(bytes, |it| Some((read_number(it)?, read_number(it)?)))?,
            marks: read_list(bytes, read_number)?,
            has_printed: *bytes.split_off_first()? != 0,
        })
    }
}

fn write_numbers(bytes: &mut Vec<u8>, numbers: &[u32]) {
    write_list(bytes, numbers, |bytes, &it| write_number(bytes, it.into()));
}
