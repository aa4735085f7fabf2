//! Under loom, threads are coroutines on one thread of the system. Each has checks of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use loom::sync::Mutex;
use mantic::{ensures, invariant};

use crate::outcome::fires;

struct Bank(Mutex<(u8, u8)>);

#[invariant(self.total() == 10)]
impl Bank {
    fn total(&self) -> u8 {
        let accounts = self.0.lock().unwrap();
        accounts.0 + accounts.1
    }

    fn transfer(&self) {
        let mut accounts = self.0.lock().unwrap();
        *accounts = (accounts.0 - 1, accounts.1 + 1);
    }

    fn transfer_in_two_steps(&self) {
        self.0.lock().unwrap().0 -= 1;
        assert_eq!(deep_in_the_stack(|| self.total()), 9);
        self.0.lock().unwrap().1 += 1;
    }
}

/// Puts more than a page of stack between the caller and `action`.
#[inline(never)]
fn deep_in_the_stack<R>(action: impl FnOnce() -> R) -> R {
    let filler = [0_u8; 5000];
    std::hint::black_box(&filler);
    action()
}

/// The other thread's stack may lie on either side of the first one's.
fn explore(on_first: fn(&Bank), on_other: fn(&Bank)) {
    loom::model(move || {
        let bank = Arc::new(Bank(Mutex::new((10, 0))));
        let shared = Arc::clone(&bank);
        let other = loom::thread::spawn(move || on_other(&shared));
        on_first(&bank);
        other.join().unwrap();
    });
}

#[test]
fn an_invariant_is_checked_while_another_coroutine_is_in_a_call() {
    let audit: fn(&Bank) = |bank| _ = bank.total();
    explore(Bank::transfer, audit);
    fires("Invariant", || explore(Bank::transfer_in_two_steps, audit));
    fires("Invariant", || explore(audit, Bank::transfer_in_two_steps));
}

#[test]
fn a_distant_nested_call_is_still_nested() {
    explore(Bank::transfer_in_two_steps, |_| ());
    explore(|_| (), Bank::transfer_in_two_steps);

    struct Even(u8);
    #[invariant(deep_in_the_stack(|| self.get()) % 2 == 0)]
    impl Even {
        fn get(&self) -> u8 {
            self.0
        }
        fn step(&mut self) {
            self.0 += 1;
            self.0 = deep_in_the_stack(|| self.get()) + 1;
        }
    }
    Even(0).step();
}

#[test]
fn a_clause_is_evaluated_while_another_coroutine_is_in_one() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    static CHECKS: AtomicUsize = AtomicUsize::new(0);
    #[ensures(bank.total() == 10, CHECKS.fetch_add(1, Relaxed) < usize::MAX)]
    fn count(bank: &Bank) {
        CALLS.fetch_add(1, Relaxed);
        bank.transfer();
    }
    explore(count, count);
    assert!(CALLS.load(Relaxed) > 10);
    assert_eq!(CHECKS.load(Relaxed), CALLS.load(Relaxed));
}
