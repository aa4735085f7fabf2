//! The random tester for `#[oracle]` wrappers.

mod concurrent;
pub(crate) mod draw;
mod encoding;
mod environment;
mod failure;
mod observation;
pub(crate) mod observe;
mod opaque;
mod report;
mod search;
mod session;
#[cfg(feature = "proptest")]
pub(crate) mod strategy;
mod summary;
mod swarm;
mod transcript;
mod watchdog;
mod weights;

use std::fmt::{self, Debug, Formatter};
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::thread;

use mantic_core::engine::{Entropy, OperationTable, Runner, SilencePanics, Task, block_on};

pub use failure::Failure;
pub use summary::Summary;

use concurrent::{ConcurrentRun, Executor, Scheduler};
use environment::Environment;
use search::{Limits, Search};
use watchdog::Watchdog;
use weights::{Settings, Weights};

/// A wrapper that [`drive`] can call. Name it to write one test for several wrappers.
///
/// Only [`#[oracle]`](macro@crate::oracle) implements it.
///
/// ```
/// fn drive_briefly<T: mantic::Driven>() {
///     mantic::drive::<T>().calls(1_000).max_len(10).run();
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a wrapper that the driver can call",
    note = "declare it with `#[mantic::oracle(real = ..)]`",
    note = "if it is generic, name these very type arguments, as in `drive(K = u8, V = u8)`"
)]
pub trait Driven {
    #[doc(hidden)]
    fn __table() -> OperationTable;
}

/// Starts to configure a random test of an [`#[oracle]`](macro@crate::oracle) wrapper.
///
/// ```
/// #[mantic::oracle(real = Vec<u8>)]
/// impl Stack {
///     pub fn new() -> Self;
///     #[ensures(self.real.last() == Some(&value))]
///     pub fn push(&mut self, value: u8);
///     #[ensures(ret == old(self.real.last().copied()))]
///     pub fn pop(&mut self) -> Option<u8>;
/// }
///
/// let summary = mantic::drive::<Stack>().calls(1_000).run();
/// assert_eq!(summary.calls(), 1_000);
/// ```
pub fn drive<'a, T: Driven>() -> Driver<'a> {
    Driver {
        table: Arc::new(T::__table()),
        limits: Limits {
            calls: 50_000,
            max_len: 100,
        },
        seed: 0,
        settings: Settings::default(),
        block_on: Box::new(block_on),
        threads: 1,
        scheduler: None,
    }
}

/// The settings of a random test. [`drive`] makes one.
#[must_use = "nothing is tested until `run` is called"]
pub struct Driver<'a> {
    table: Arc<OperationTable>,
    limits: Limits,
    seed: u64,
    settings: Settings,
    block_on: Box<dyn Fn(Task) + 'a>,
    threads: usize,
    scheduler: Option<Scheduler<'a>>,
}

impl<'a> Driver<'a> {
    /// Sets how many calls the run makes. The default is 50,000.
    pub fn calls(mut self, calls: u64) -> Self {
        self.limits.calls = calls;
        self
    }

    /// Sets the most calls on one object, its constructor included. The default is 100.
    pub fn max_len(mut self, max_len: usize) -> Self {
        self.limits.max_len = max_len;
        self
    }

    /// Sets the seed, unless `MANTIC_SEED` does. What a seed yields may change between versions.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets how often an operation is called, in place of its `#[weight]`. With 0 it is left out.
    pub fn weight(mut self, operation: &str, weight: u32) -> Self {
        self.settings.add(None, operation, weight);
        self
    }

    /// Sets how often `next` follows `operation`. Once an operation has a successor with a
    /// positive weight, only its listed successors follow it.
    pub fn after(mut self, operation: &str, next: &str, weight: u32) -> Self {
        self.settings.add(Some(operation), next, weight);
        self
    }

    /// Takes weights and transitions from a file, such as one that `MANTIC_RECORD` has written.
    /// [`weight`](Self::weight) and [`after`](Self::after) override it.
    pub fn profile(mut self, path: impl AsRef<Path>) -> Self {
        self.settings.file = Some(path.as_ref().to_owned());
        self
    }

    /// Sets the executor of `async` operations, as in `block_on(|call| runtime.block_on(call))`.
    /// The default one serves futures that need no runtime.
    pub fn block_on(mut self, block_on: impl Fn(Pin<Box<dyn Future<Output = ()>>>) + 'a) -> Self {
        self.block_on = Box::new(block_on);
        self
    }

    /// Calls the `&self` operations from up to `threads` threads at once, and checks that each
    /// history is linearizable: some order of the same calls on one thread gives the same results.
    /// The wrapper must be `Send` and `Sync`. The default is 1, and the most is 8.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Lets loom or shuttle control the [`threads`](Self::threads) of a type that is built on it.
    ///
    /// `explore` runs a test under each schedule, as `loom::model` does. The other two are that
    /// crate's `thread::spawn` and `thread::JoinHandle::join`.
    pub fn scheduler<Handle: 'static>(
        mut self,
        explore: impl Fn(Box<dyn Fn() + Send + Sync>) + 'a,
        spawn: fn(Box<dyn FnOnce() + Send>) -> Handle,
        join: fn(Handle) -> thread::Result<()>,
    ) -> Self {
        self.scheduler = Some(Scheduler::new(explore, spawn, join));
        self
    }

    /// Runs the test.
    ///
    /// # Panics
    ///
    /// With the text of the [`Failure`], if there is one.
    #[track_caller]
    pub fn run(self) -> Summary {
        expect_success(self.try_run())
    }

    /// Runs the test.
    ///
    /// # Errors
    ///
    /// If a check fails, a call panics without a `#[panics_if]`, or the run cannot do its job.
    pub fn try_run(self) -> Result<Summary, Failure> {
        let environment = Environment::read().map_err(Failure::setup)?;
        let seed = environment.seed.unwrap_or(self.seed);
        let watchdog = Watchdog::start(&self.table, environment.call_timeout, environment.traces);
        if self.threads != 1 || self.scheduler.is_some() {
            let profile = Weights::new(&self.table, &self.settings).map_err(Failure::setup)?;
            let _silence = SilencePanics::begin();
            let run = ConcurrentRun {
                executor: self.executor(&watchdog),
                profile: &profile,
                limits: self.limits,
                threads: self.threads,
                seed,
                shrinks: environment.shrinks,
            };
            return run.run();
        }
        self.search(Entropy::Seeded(seed), &environment, &watchdog, |search| {
            search.into_summary(seed)
        })
    }

    /// Makes the calls that a fuzzer's input stands for. Any bytes are valid, and what they stand
    /// for may change between versions.
    ///
    /// # Panics
    ///
    /// As [`run`](Self::run) does, but not for an operation that never ran.
    #[track_caller]
    pub fn run_bytes(self, bytes: &[u8]) {
        expect_success(self.try_run_bytes(bytes));
    }

    /// Makes the calls of a string that a failure has printed.
    ///
    /// # Panics
    ///
    /// If the calls fail, or no longer fit the wrapper.
    #[track_caller]
    pub fn replay(self, calls: &str) {
        expect_success(self.try_replay(calls));
    }

    fn try_run_bytes(&self, bytes: &[u8]) -> Result<(), Failure> {
        let environment = Environment::read().map_err(Failure::setup)?;
        if self.threads != 1 || self.scheduler.is_some() {
            let message =
                "a fuzzer's bytes stand for calls on one thread; use `run` with `threads`";
            return Err(Failure::setup(message.to_owned()));
        }
        // A fuzzer has its own timeout, and keeps the input of a crash.
        let watchdog = Watchdog::start(&self.table, 0, false);
        self.search(Entropy::Bytes(bytes), &environment, &watchdog, |_| Ok(()))
    }

    /// Makes random calls, and hands the search to `finish` if none of them fails.
    fn search<T>(
        &self,
        entropy: Entropy<'_>,
        environment: &Environment,
        watchdog: &Watchdog<'_>,
        finish: impl FnOnce(Search<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let profile = Weights::new(&self.table, &self.settings).map_err(Failure::setup)?;
        let runner = self.runner();
        let seed = match entropy {
            Entropy::Seeded(seed) => Some(seed),
            Entropy::Bytes(_) => None,
        };
        let _silence = SilencePanics::begin();
        let mut search = Search::new(runner, &profile, entropy, self.limits, watchdog)?;
        match search.run() {
            Ok(()) => finish(search),
            Err(failing) if !environment.shrinks => {
                Err(report::without_calls(runner, failing, watchdog))
            }
            Err(failing) => Err(report::explain(runner, &profile, failing, seed, watchdog)),
        }
    }

    fn try_replay(&self, text: &str) -> Result<(), Failure> {
        let unusable =
            |cause: String| Failure::setup(format!("cannot replay this string: {cause}"));
        let calls = encoding::decode(&self.table, text).map_err(unusable)?;
        let environment = Environment::read().map_err(Failure::setup)?;
        let watchdog = Watchdog::start(&self.table, environment.call_timeout, environment.traces);
        let _silence = SilencePanics::begin();
        if encoding::has_threads(&calls) || self.scheduler.is_some() {
            return concurrent::replay(&self.executor(&watchdog), calls);
        }
        let made = search::replay(self.runner(), &calls, &watchdog).map_err(|failing| {
            report::describe(self.runner(), &failing, "replayed", &watchdog).0
        })?;

        // A regression test must not pass because its calls were skipped.
        let skipped = (0..calls.len()).find(|index| made.get(*index) != Some(&calls[*index]));
        skipped.map_or(Ok(()), |index| {
            let call = encoding::encode_call(&self.table.names(), &calls[index]);
            Err(unusable(format!(
                "`{call}` could not be made, because of its arguments' types, its `#[draw]`, its \
                 `#[requires]` or the calls before it"
            )))
        })
    }

    fn executor<'b>(&'b self, watchdog: &'b Watchdog<'b>) -> Executor<'b> {
        Executor {
            table: Arc::clone(&self.table),
            runner: self.runner(),
            scheduler: self.scheduler.as_ref(),
            watchdog,
        }
    }

    fn runner(&self) -> Runner<'_> {
        Runner {
            table: &self.table,
            block_on: &*self.block_on,
            is_plain: false,
        }
    }
}

impl Debug for Driver<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut driver = f.debug_struct("Driver");
        driver.field("wrapper", &self.table.path);
        driver.field("seed", &self.seed).finish_non_exhaustive()
    }
}

#[track_caller]
fn expect_success<T>(result: Result<T, Failure>) -> T {
    match result {
        Ok(value) => value,
        Err(failure) => panic!("{failure}"),
    }
}
