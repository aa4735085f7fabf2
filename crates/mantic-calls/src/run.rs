//! The `main` of a harness.

use std::fs::{self, File};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::{env, io};

use crate::allocator;
use crate::coverage::Coverage;
use crate::marks::Marks;
use crate::protocol::{Batch, Ending, RESTART_CODE, Record, Step};
use crate::stack::Stack;
use crate::stop::{self, RECORDS, RUNNING_FUNCTION};
use crate::value::Value;

/// Cases leak what they lend, so a process ends once it has allocated this much.
const MAX_BYTES_OF_PROCESS: usize = 512 << 20;
const BYTES_PER_STEP: usize = 64;
const MAX_MESSAGE_CHARS: usize = 200;

/// The message and the place of the running case's last panic.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

/// Generated code that makes one call. `None` rejects the case.
pub type Function = fn(&mut Stack) -> Option<()>;

/// Stands for a function that does not compile.
pub fn absent(_stack: &mut Stack) -> Option<()> {
    None
}

/// The process's arguments are the file of the batch, the file for the records, and the file to which
/// its stdout and stderr are appended, if there is one.
pub fn run(functions: &[Function]) -> io::Result<ExitCode> {
    let invalid = || io::Error::other("a harness is run by `cargo mantic`");
    let mut paths = env::args_os().skip(1);
    let bytes = fs::read(paths.next().ok_or_else(invalid)?)?;
    let batch = Batch::read(&mut &bytes[..]).ok_or_else(invalid)?;
    let records = File::options()
        .append(true)
        .open(paths.next().ok_or_else(invalid)?)?;
    RECORDS.get_or_init(|| records);
    let printed = paths
        .next()
        .map(|it| File::options().write(true).open(it))
        .transpose()?;
    panic::set_hook(Box::new(note_panic));

    let mut coverage = Coverage::new(batch.max_steps);
    let mut marks = batch.marks.map(Marks::open).transpose()?;
    let mut allocated = allocator::take_count();
    for steps in batch.cases {
        if allocated > MAX_BYTES_OF_PROCESS {
            return Ok(RESTART_CODE.into());
        }
        marks.iter_mut().try_for_each(Marks::begin_case)?;
        coverage.begin_case();
        allocator::take_count();
        let mut record = Record::of(run_case(functions, steps));
        let bytes = allocator::take_count();
        allocated += bytes;
        record.steps = 1 + (bytes / BYTES_PER_STEP) as u64;
        coverage.end_case(&mut record);
        marks
            .iter_mut()
            .try_for_each(|it| it.end_case(&mut record))?;
        record.has_printed = printed.as_ref().map_or(Ok(false), take_printed)?;
        stop::write(&record);
    }
    Ok(ExitCode::SUCCESS)
}

/// Empties the file of stdout and stderr, and returns whether anything was in it.
fn take_printed(file: &File) -> io::Result<bool> {
    io::stdout().flush()?;
    let has_printed = file.metadata()?.len() > 0;
    if has_printed {
        file.set_len(0)?;
    }
    Ok(has_printed)
}

fn run_case(functions: &[Function], steps: Vec<Step<'_>>) -> Ending {
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut stack = Stack::default();
        for step in steps {
            RUNNING_FUNCTION.store(step.function, Relaxed);
            stack.plain = step.literal.map(|it| it.into_owned());
            functions[step.function](&mut stack)?;
        }
        Some(stack.plain.take().unwrap_or(Value::UNIT))
    }));
    let function = RUNNING_FUNCTION.load(Relaxed);
    match result {
        Ok(Some(value)) => Ending::Value(value),
        Ok(None) => Ending::Rejected(function),
        Err(_) => {
            let mut last = LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
            let (message, place) = std::mem::take(&mut *last);
            Ending::Panic(function, message, place)
        }
    }
}

fn note_panic(panic: &PanicHookInfo<'_>) {
    let payload = panic.payload();
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text
        .or(payload.downcast_ref::<&str>().copied())
        .unwrap_or_default();
    let message = text
        .lines()
        .take(1)
        .flat_map(str::chars)
        .take(MAX_MESSAGE_CHARS);
    let place = panic
        .location()
        .map(|it| format!("{}:{}", it.file(), it.line()));
    *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) =
        (message.collect(), place.unwrap_or_default());
}
