//! Arguments from a proptest strategy.

use mantic_core::engine::{Domain, Value};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::draw::Draw;

/// Lets `#[draw(..)]` take a proptest strategy. A failure shrinks as the strategy says.
///
/// ```
/// #[mantic::oracle]
/// impl Numbers {
///     #[ensures(ret.is_ok())]
///     pub fn parse(#[draw(mantic::strategy("[0-9]{1,9}"))] text: &str) -> Result<u32, std::num::ParseIntError> {
///         text.parse()
///     }
/// }
///
/// mantic::drive::<Numbers>().calls(100).run();
/// ```
pub fn strategy<S: Strategy>(strategy: S) -> impl Draw<S::Value, ()> {
    FromStrategy(strategy)
}

/// A range or an array is a strategy too, so without this type `Draw` would be ambiguous for them.
struct FromStrategy<S>(S);

impl<S: Strategy> Draw<S::Value, ()> for FromStrategy<S> {
    fn domain(self) -> Domain {
        Domain::Seeded
    }

    /// It is `None` if the strategy rejects too much, or cannot take one of the steps.
    fn make(self, value: &Value) -> Option<S::Value> {
        let Value::Seeded(seed, steps) = value else {
            return None;
        };
        let state = [*seed, !seed.swap_bytes()].map(u64::to_le_bytes);
        let rng = TestRng::from_seed(RngAlgorithm::XorShift, state.as_flattened());
        let mut runner = TestRunner::new_with_rng(Config::default(), rng);
        let mut tree = self.0.new_tree(&mut runner).ok()?;
        let take = |is_simpler: &bool| {
            if *is_simpler {
                tree.simplify()
            } else {
                tree.complicate()
            }
        };
        steps.iter().all(take).then(|| tree.current())
    }
}
