//! Ten planted bugs that need awkward input, under the driver and under proptest in equal time.
//!
//! The driver has only each argument's type. proptest's default strings have no control characters
//! and its default lists are short, so it gets wider strategies.

use std::time::{Duration, Instant};

use mantic::{Driven, FailureKind};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};

const SEEDS: u64 = 10;
const TIME: Duration = Duration::from_millis(200);

/// Each bug is a property that should hold for every argument.
macro_rules! bugs {
    ($($name:ident: $strategy:expr, |$argument:ident: $ty:ty| $holds:expr;)*) => {
        $(
            #[mantic::oracle]
            impl $name {
                #[ensures(ret)]
                pub fn holds($argument: $ty) -> bool {
                    $holds
                }
            }
        )*

        /// For each bug, the seeds in which the driver and proptest find it.
        fn results() -> Vec<(&'static str, [usize; 2])> {
            vec![$((stringify!($name), [
                seeds_found(by_driver::<$name>),
                seeds_found(|seed| by_proptest(seed, &$strategy, |$argument: $ty| $holds)),
            ])),*]
        }
    };
}

bugs! {
    CarriageReturn: ".*", |text: String| {
        let escaped = text.replace('\n', "\\n");
        format!("{escaped}\n").lines().next() == Some(&escaped)
    };
    ByteOrderMark: ".*", |text: String| text.trim_start_matches('\u{feff}') == text;
    UnicodeSpace: ".*", |text: String| text.trim_matches(|c: char| c.is_ascii() && c.is_whitespace()) == text.trim();
    LowerCaseGrows: ".*", |text: String| text.to_lowercase().len() <= text.len();
    CutInCharacter: ".{0,300}", |text: String| text.is_char_boundary(text.len().min(255));
    LengthInOneByte: vec(any::<u8>(), 0..1000), |bytes: Vec<u8>| usize::from(bytes.len() as u8) == bytes.len();
    FullLastBlock: vec(any::<u8>(), 0..1000), |bytes: Vec<u8>| bytes.is_empty() || bytes.len() / 512 + 1 == bytes.len().div_ceil(512);
    LeastInteger: any::<i32>(), |number: i32| number.wrapping_abs() >= 0;
    SecondsOrMillis: any::<u64>(), |millis: u64| millis < 1 << 32 || millis >= 10_000_000_000;
    Subnormal: any::<f64>(), |number: f64| number == 0.0 || (1.0 / number).is_finite();
}

pub fn report() {
    let results = results();
    println!(
        "{:<20}{:>8}{:>10}   of {SEEDS} seeds, {TIME:?} each",
        "", "mantic", "proptest"
    );
    for (name, [ours, peer]) in &results {
        println!("{name:<20}{ours:>8}{peer:>10}");
    }
    let mean =
        |side: usize| results.iter().map(|it| it.1[side]).sum::<usize>() as f64 / SEEDS as f64;
    println!("{:<20}{:>8.1}{:>10.1}", "bugs in a seed", mean(0), mean(1));
}

/// `finds` makes one short run. A run that starts in time counts, so shrinking costs neither side.
fn seeds_found(finds: impl Fn(u64) -> bool) -> usize {
    let is_found = |seed: &u64| {
        let start = Instant::now();
        let mut runs = (seed << 32..).take_while(|_| start.elapsed() < TIME);
        runs.any(&finds)
    };
    (0..SEEDS).filter(is_found).count()
}

fn by_driver<T: Driven>(seed: u64) -> bool {
    let result = mantic::drive::<T>().seed(seed).calls(1_000).try_run();
    result.is_err_and(|failure| failure.kind() == FailureKind::Postcondition)
}

fn by_proptest<S: Strategy>(seed: u64, strategy: &S, holds: fn(S::Value) -> bool) -> bool {
    let config = Config {
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, [seed.to_le_bytes(); 4].as_flattened());
    let result = TestRunner::new_with_rng(config, rng).run(strategy, |value| {
        prop_assert!(holds(value));
        Ok(())
    });
    matches!(result, Err(TestError::Fail(..)))
}
