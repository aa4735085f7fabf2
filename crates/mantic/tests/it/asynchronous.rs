//! Contracts on `async fn`.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use async_trait::async_trait;
use mantic::{ensures, invariant, requires};

use crate::outcome::fires;

/// It demands `Send`, so each test also shows that a contract keeps a future `Send`.
pub(crate) fn block_on<F: Future + Send>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            return output;
        }
    }
}

async fn yield_once() {
    let mut has_yielded = false;
    poll_fn(|_| match std::mem::replace(&mut has_yielded, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}

#[test]
fn an_async_fn_is_checked_at_each_exit() {
    #[requires(!s.is_empty())]
    #[ensures(*calls == old(*calls) + 1)]
    #[tracing::instrument]
    async fn parse(
        s: &str,
        calls: &mut u8,
    ) -> Result<u8, Box<dyn std::error::Error + Send + Sync>> {
        yield_once().await;
        if s == "skip" {
            return Err("skipped".into());
        }
        let n = s.parse()?;
        *calls += 1;
        Ok(n)
    }
    assert_eq!(block_on(parse("7", &mut 0)).unwrap(), 7);
    fires("Pre-condition of parse", || block_on(parse("", &mut 0)));
    fires("Post-condition of parse", || {
        block_on(parse("skip", &mut 0))
    });
    fires("Post-condition of parse", || block_on(parse("x", &mut 0)));
}

#[test]
fn an_argument_need_not_be_sync() {
    #[ensures(ret > 0)]
    async fn sum(owned: Cell<u8>, lent: &mut Cell<u8>) -> u8 {
        yield_once().await;
        owned.get() + lent.get()
    }
    assert_eq!(block_on(sum(Cell::new(1), &mut Cell::new(2))), 3);
    fires("Post-condition of sum", || {
        block_on(sum(Cell::new(0), &mut Cell::new(0)))
    });
}

#[derive(Default)]
struct Pair {
    left: Cell<u8>,
    right: u8,
}

#[invariant(self.left.get() == self.right)]
impl Pair {
    async fn connect(right: u8) -> Self {
        yield_once().await;
        let left = Cell::new(0);
        Pair { left, right }
    }

    async fn step(&mut self, by: u8) {
        self.left.set(self.left.get() + 1);
        yield_once().await;
        self.add_right(by);
    }

    fn add_right(&mut self, by: u8) {
        self.right += by;
    }
}

#[test]
fn an_invariant_guards_an_async_method_as_one_call() {
    let mut pair = block_on(Pair::connect(0));
    block_on(pair.step(1));
    fires("Invariant (as post-condition) of step", || {
        block_on(pair.step(2))
    });
    fires("Invariant (as post-condition) of connect", || {
        block_on(Pair::connect(1))
    });
}

#[test]
fn a_call_may_finish_on_another_thread() {
    let mut pair = Pair::default();
    let mut step = Box::pin(pair.step(1));
    assert!(
        step.as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_pending()
    );
    std::thread::scope(|scope| scope.spawn(|| block_on(step)).join().unwrap());
    fires("Invariant (as post-condition) of add_right", || {
        pair.add_right(1)
    });
}

#[test]
fn async_trait_methods_are_checked_when_they_run() {
    #[async_trait]
    trait Grow {
        async fn grow(&mut self, by: u8) -> u8;
        async fn reset(&mut self);
    }
    #[async_trait]
    #[invariant(self.left.get() == self.right)]
    impl Grow for Pair {
        #[requires(by > 0)]
        #[ensures(ret == old(self.right) + by)]
        async fn grow(&mut self, by: u8) -> u8 {
            self.step(1).await;
            self.right
        }

        async fn reset(&mut self) {
            self.right = 0;
        }
    }
    let mut pair = Pair::default();
    block_on(pair.reset());
    assert_eq!(block_on(pair.grow(1)), 1);
    fires("Pre-condition of grow", || block_on(pair.grow(0)));
    fires("Post-condition of grow", || block_on(pair.grow(2)));
    fires("Invariant (as post-condition) of reset", || {
        block_on(pair.reset())
    });
}
