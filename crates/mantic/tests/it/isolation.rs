//! A cross-check never repeats an effect, and the alternative never sees the call's.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use mantic::{FailureKind, drive, oracle, same_as};

use crate::asynchronous::block_on;
use crate::outcome::{fires, panic_message};
use crate::wrappers::{finds, passes};

#[track_caller]
fn is_refused<R>(cause: &str, action: impl FnOnce() -> R) {
    let message = panic_message(action);
    let first_line = message.lines().next().unwrap();
    assert!(
        first_line.contains("could not be checked") && first_line.contains(cause),
        "{message}"
    );
}

#[derive(Clone, Debug, PartialEq)]
struct Journal(PathBuf);

impl Journal {
    fn write(&self, text: &str) {
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(&self.0)
            .unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    #[same_as(self.write(&format!("{text}\n")))]
    fn line(&mut self, text: &str) {
        self.write(text);
        self.write("\n");
    }

    #[same_as(fs::read(&self.0).unwrap().len() + text.len())]
    fn append(&mut self, text: &str) -> usize {
        self.write(text.trim());
        fs::read(&self.0).unwrap().len()
    }
}

#[test]
fn a_file_is_written_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut journal = Journal(folder.path().join("journal"));
    is_refused("would have an effect", || journal.line("pay 10"));
    assert_eq!(journal.append("pay"), 10);
    fires("Cross-check of append violated", || journal.append(" 5"));
    assert_eq!(fs::read_to_string(&journal.0).unwrap(), "pay 10\npay5");
}

#[same_as(BufReader::new(source).bytes().next().unwrap().unwrap())]
fn next_byte<R>(mut source: &R, skew: u8) -> u8
where
    for<'a> &'a R: Read,
{
    let mut byte = [0];
    source.read_exact(&mut byte).unwrap();
    byte[0] + skew
}

#[test]
fn an_open_file_keeps_its_offset_and_a_pipe_its_bytes() {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&[1, 2, 3])
        .and_then(|()| file.rewind())
        .unwrap();
    assert_eq!([next_byte(&file, 0), next_byte(&file, 0)], [1, 2]);
    fires("Cross-check of next_byte violated", || next_byte(&file, 1));

    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(&[1, 2, 3]).unwrap();
    is_refused("would have an effect", || next_byte(&reader, 0));
    assert_eq!((&reader).read(&mut [0; 9]).unwrap(), 2);
}

macro_rules! handle {
    ($(#[$derive:meta])* $name:ident) => {
        $(#[$derive])*
        #[derive(Clone, Default, PartialEq)]
        struct $name(Vec<Rc<RefCell<Vec<u8>>>>);

        impl $name {
            #[same_as(self.0[0].borrow_mut().push(item))]
            fn push(&mut self, item: u8) {
                self.0[0].borrow_mut().push(item.min(9));
            }
        }
    };
}

handle!(
    #[derive(Debug)]
    Shown
);
handle!(Hidden);

#[test]
fn a_shared_state_is_changed_once_and_compared_as_text() {
    let mut shown = Shown(vec![Rc::default()]);
    shown.push(1);
    fires("Cross-check of push violated", || shown.push(10));
    assert_eq!(*shown.0[0].borrow(), [1, 9]);

    let mut hidden = Hidden(vec![Rc::default()]);
    is_refused("may share state", || hidden.push(10));
    assert_eq!(*hidden.0[0].borrow(), [9]);
}

#[derive(Clone, PartialEq)]
struct Names(Vec<String>);

impl Names {
    #[same_as(self.0.truncate(0))]
    fn clear(&mut self) {
        self.0.clear();
    }
}

#[test]
fn a_clone_of_plain_data_needs_no_debug() {
    let mut names = Names(vec!["ann".to_owned(); 50]);
    names.clear();
    names.clear();
    assert!(names.0.is_empty());
}

#[derive(Clone, PartialEq)]
struct Flushing(u8);

static FLUSHES: AtomicU32 = AtomicU32::new(0);

impl Drop for Flushing {
    fn drop(&mut self) {
        FLUSHES.fetch_add(1, SeqCst);
    }
}

impl Flushing {
    #[same_as(self.0 = other.0)]
    fn take(&mut self, other: Flushing) {
        self.0 = other.0;
    }
}

#[test]
fn no_copy_is_dropped_in_the_callers_process() {
    Flushing(0).take(Flushing(1));
    assert_eq!(FLUSHES.load(SeqCst), 2);
}

#[derive(Debug, Default)]
struct Tickets(AtomicU32);

impl Tickets {
    #[same_as(self.0.fetch_add(step, SeqCst))]
    fn next(&self, step: u32) -> u32 {
        self.0.fetch_add(step.min(9), SeqCst)
    }

    #[same_as(self.0.fetch_add(1, SeqCst))]
    async fn next_async(&self, skew: u32) -> u32 {
        self.0.fetch_add(1, SeqCst) + skew
    }
}

#[same_as(cell.set(0))]
fn reset(cell: &Cell<u8>) {
    cell.set(cell.get() / 10);
}

#[test]
fn interior_mutability_is_checked_from_the_state_on_entry() {
    let tickets = Tickets::default();
    assert_eq!(
        [
            tickets.next(1),
            tickets.next(1),
            block_on(tickets.next_async(0))
        ],
        [0, 1, 2]
    );
    fires("Cross-check of next violated", || tickets.next(10));
    fires("Cross-check of next_async violated", || {
        block_on(tickets.next_async(1))
    });
    reset(&Cell::new(9));
    fires("Cross-check of reset violated", || reset(&Cell::new(10)));
}

static IDS: AtomicU32 = AtomicU32::new(0);

#[same_as(IDS.fetch_add(1, SeqCst))]
fn next_id() -> u32 {
    IDS.fetch_add(1, SeqCst)
}

#[test]
fn a_static_is_changed_once() {
    assert_eq!([next_id(), next_id(), IDS.load(SeqCst)], [0, 1, 2]);
}

#[derive(Debug, Default)]
struct Counts(Mutex<HashMap<u8, u32>>, OnceCell<u8>);

impl Counts {
    #[same_as(7)]
    fn cached(&self) -> u8 {
        *self.1.get_or_init(|| 7)
    }
}

#[test]
fn a_call_may_fill_a_cache() {
    let counts = Counts::default();
    assert_eq!([counts.cached(), counts.cached()], [7, 7]);
    assert!(counts.0.lock().unwrap().is_empty());
}

#[same_as({ let mut total = total.lock().unwrap(); *total += 1; *total })]
fn count(total: &Mutex<u32>) -> u32 {
    let mut total = total.lock().unwrap();
    *total += 1;
    *total
}

#[test]
fn other_threads_raise_no_false_alarm() {
    let total = Arc::new(Mutex::new(0));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..20).map(|_| count(&total)).max());
        }
    });
    assert_eq!(*total.lock().unwrap(), 60);
}

#[same_as(values.iter().sum::<u32>())]
fn parallel_sum(values: &[u32]) -> u32 {
    thread::scope(|scope| scope.spawn(|| values[0]).join().unwrap() + values[1])
}

#[same_as(thread::spawn(move || n).join().unwrap())]
fn by_thread(n: u8) -> u8 {
    n
}

#[same_as(thread::spawn(move || n).join().unwrap(), twin = ())]
fn by_thread_in_process(n: u8) -> u8 {
    n.min(1)
}

#[test]
fn the_call_may_start_threads_and_the_alternative_only_by_choice() {
    assert_eq!(parallel_sum(&[1, 2]), 3);
    fires("Cross-check of parallel_sum violated", || {
        parallel_sum(&[1, 2, 3])
    });
    is_refused("a new thread", || by_thread(1));
    assert_eq!(by_thread_in_process(1), 1);
    fires("Cross-check of by_thread_in_process violated", || {
        by_thread_in_process(2)
    });
}

#[oracle(real = AtomicU32, drive(LIMIT = 255), drive(LIMIT = 9))]
impl<const LIMIT: u8> Atomic<LIMIT> {
    pub fn default() -> Self;
    #[same_as(self.real.fetch_add(step.into(), SeqCst))]
    pub fn add(&self, step: u8) -> u32 {
        self.real.fetch_add(step.min(LIMIT).into(), SeqCst)
    }
}

#[test]
fn the_driver_gives_a_shared_receiver_a_twin() {
    passes(drive::<Atomic<255>>());
    finds(drive::<Atomic<9>>(), FailureKind::CrossCheck, "later `add`");
}

#[oracle(real = HashMap<u8, u8>, drive(SKIP = 0), drive(SKIP = 1))]
impl<const SKIP: usize> Hashed<SKIP> {
    pub fn new() -> Self;
    pub fn insert(&mut self, key: u8, value: u8) -> Option<u8>;
    #[same_as(self.real.iter().next().map(|(key, _)| key))]
    pub fn any_key(&self) -> Option<&u8> {
        self.real
            .keys()
            .nth(if self.real.len() > 5 { SKIP } else { 0 })
    }
}

#[test]
fn a_query_is_checked_although_replays_differ() {
    passes(drive::<Hashed<0>>());
    finds(drive::<Hashed<1>>(), FailureKind::CrossCheck, "any_key");
}

/// It is neither `Clone` nor `PartialEq`.
#[derive(Debug)]
struct Gauge {
    level: u8,
    updates: u8,
}

impl Gauge {
    #[same_as(self.level = level)]
    fn set(&mut self, level: u8) {
        (self.level, self.updates) = (level, self.updates + level.min(1));
    }

    #[same_as(self.level = level, state = self.level)]
    fn set_up_to_nine(&mut self, level: u8) {
        (self.level, self.updates) = (level.min(9), self.updates + 1);
    }
}

#[test]
fn the_text_of_a_state_without_eq_can_pass_a_call_but_not_blame_it() {
    let mut gauge = Gauge {
        level: 5,
        updates: 0,
    };
    gauge.set(0);
    is_refused("the states differ as text", || gauge.set(1));
    gauge.set_up_to_nine(9);
    fires("Cross-check of set_up_to_nine violated", || {
        gauge.set_up_to_nine(10)
    });
}
