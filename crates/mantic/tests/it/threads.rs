//! `threads(n)`: linearizability, on threads of the system and under loom.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed, Ordering::SeqCst};
use std::thread;

use mantic::{Driven, Driver, FailureKind, drive, oracle};

use crate::outcome::{fires, panic_message};
use crate::wrappers::finds;

/// The yield opens the race even on one core.
#[oracle(real = AtomicU32, drive(RACY = false), drive(RACY = true))]
impl<const RACY: bool> Tickets<RACY> {
    pub fn default() -> Self;
    #[ensures(self.real.load(SeqCst) == old(self.real.load(SeqCst)) + 1)]
    pub fn next(&self) -> u32 {
        let seen = self.real.load(SeqCst);
        thread::yield_now();
        let before = self.real.fetch_add(1, SeqCst);
        if RACY { seen } else { before }
    }
    #[requires(self.real.load(SeqCst) > 0)]
    pub fn give_back(&self) {
        assert!(self.real.fetch_sub(1, SeqCst) > 0);
    }
    pub fn reset(&mut self) {
        *self.real.get_mut() = 0;
    }
}

#[test]
fn a_race_is_shrunk_shown_as_a_table_and_replayed() {
    let text = r#"replay("v2 default() | next() | next() |")"#;
    let report = finds(
        drive::<Tickets<true>>().threads(3),
        FailureKind::Linearizability,
        text,
    );
    assert!(
        report.contains("    | thread 1 ") && report.matches("-> 0").count() == 2,
        "{report}"
    );
    let calls = "v2 default() | next() | next() |";
    fires("Linearizability of Tickets violated", || {
        drive::<Tickets<true>>().replay(calls)
    });
}

#[test]
fn contracts_and_guards_that_assume_one_thread_raise_no_false_alarm() {
    let summary = drive::<Tickets<false>>().threads(4).calls(300).run();
    assert!(summary.checks_of("next") > Some(0));
    let text = "called only before the threads start: give_back, reset";
    assert!(summary.to_string().contains(text), "{summary}");
}

/// Each result is that of some order, but not of one that keeps the order in time.
#[oracle(real = (AtomicU32, thread::ThreadId))]
impl Stale {
    pub fn new() -> Self {
        Self {
            real: (AtomicU32::new(0), thread::current().id()),
        }
    }
    pub fn set(&self) {
        self.real.0.store(1, SeqCst);
    }
    pub fn get(&self) -> u32 {
        self.real.0.load(SeqCst) * u32::from(thread::current().id() == self.real.1)
    }
}

#[test]
fn a_call_must_see_one_that_ended_before_it_began() {
    let calls = "v2 new() | set() set() | get() get() |";
    fires("Linearizability of Stale violated", || {
        drive::<Stale>().replay(calls)
    });
}

#[oracle(real = Mutex<HashSet<u8>>)]
impl Hashed {
    pub fn default() -> Self;
    pub fn insert(&self, value: u8) -> bool {
        thread::yield_now();
        self.real.lock().unwrap().insert(value)
    }
    pub fn items(&self) -> Vec<u8> {
        self.real.lock().unwrap().iter().copied().collect()
    }
    pub fn now(&self) -> u32 {
        static TIME: AtomicU32 = AtomicU32::new(0);
        TIME.fetch_add(1, Relaxed)
    }
}

#[test]
fn results_that_vary_on_one_thread_are_no_violation() {
    let driver = || drive::<Hashed>().threads(2).calls(300);
    assert!(driver().weight("now", 0).run().calls() >= 300);
    finds(driver(), FailureKind::Setup, "on one thread, `now` gave");
}

#[oracle(real = Cell<u8>)]
impl Local {
    pub fn default() -> Self;
    pub fn get(&self) -> u8;
}

#[test]
fn a_run_that_cannot_use_threads_says_why() {
    let refused = |driver: Driver<'_>, text: &str| finds(driver, FailureKind::Setup, text);
    refused(drive::<Local>().threads(2), "must be `Send` and `Sync`");
    refused(drive::<Hashed>().threads(0), "from 2 to 8");
    refused(drive::<Hashed>().threads(9), "from 2 to 8");
    refused(
        drive::<Tickets<false>>().threads(2).weight("next", 0),
        "nothing to call",
    );
    for calls in [
        "v2 default() | next()",
        "v2 default() | reset() | next() |",
        "v1 default() |",
    ] {
        fires("cannot replay", || drive::<Tickets<false>>().replay(calls));
    }
    assert!(panic_message(|| drive::<Hashed>().threads(2).run_bytes(&[1])).contains("fuzzer"));
}

#[oracle(real = loom::sync::atomic::AtomicU32, drive(FAULT = 0), drive(FAULT = 1), drive(FAULT = 2))]
impl<const FAULT: u8> Loomed<FAULT> {
    pub fn default() -> Self;
    #[ensures(self.get() == old(self.get()) + 1)]
    pub fn bump(&self) {
        match FAULT {
            1 => self.real.store(self.real.load(SeqCst) + 1, SeqCst),
            _ => _ = self.real.fetch_add(1 + u32::from(FAULT), SeqCst),
        }
    }
    pub fn get(&self) -> u32 {
        self.real.load(SeqCst)
    }
}

fn under_loom<'a, T: Driven>() -> Driver<'a> {
    let (spawn, join) = (loom::thread::spawn, loom::thread::JoinHandle::join);
    drive::<T>().threads(2).scheduler(loom::model, spawn, join)
}

#[test]
fn loom_controls_the_schedule() {
    assert!(under_loom::<Loomed<0>>().calls(200).run().calls() >= 200);
    let report = finds(
        under_loom::<Loomed<1>>(),
        FailureKind::Linearizability,
        "4 calls",
    );
    assert!(
        report.contains("get() -> 1") && !report.contains("repeat"),
        "{report}"
    );
    finds(
        under_loom::<Loomed<2>>(),
        FailureKind::Postcondition,
        "v1 default() bump()\"",
    );
    let calls = "v2 default() | bump() | bump() | get()";
    under_loom::<Loomed<0>>().replay(calls);
    fires("Linearizability", || {
        under_loom::<Loomed<1>>().replay(calls)
    });
}

#[oracle(real = [loom::sync::Mutex<()>; 2])]
impl Locks {
    pub fn default() -> Self;
    pub fn take_both(&self, #[draw(0..2)] first: usize) {
        let _first = self.real[first].lock().unwrap();
        let _second = self.real[1 - first].lock().unwrap();
    }
}

#[test]
fn a_deadlock_under_loom_is_shrunk() {
    let report = finds(under_loom::<Locks>(), FailureKind::Panic, "deadlock");
    assert!(report.contains("It fails with 3 calls"), "{report}");
}
