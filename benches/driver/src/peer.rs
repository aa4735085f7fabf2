//! The same cache, model and argument ranges under proptest-state-machine.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};

use lru::LruCache;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest};

use crate::cache::Model;

static CALLS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Debug)]
enum Call {
    Put(u8, u8),
    Get(u8),
    Peek(u8),
    Contains(u8),
    Pop(u8),
    PopLru,
    Len,
}

/// The result of any call, without an allocation.
type Answer = Option<(u8, u8)>;

/// The cache and the model have the same methods.
macro_rules! answer {
    ($cache:expr, $call:expr) => {
        match $call {
            Call::Put(key, value) => $cache.put(*key, *value).map(|old| (0, old)),
            Call::Get(key) => $cache.get(key).map(|value| (0, *value)),
            Call::Peek(key) => $cache.peek(key).map(|value| (0, *value)),
            Call::Contains(key) => $cache.contains(key).then_some((0, 0)),
            Call::Pop(key) => $cache.pop(key).map(|value| (0, value)),
            Call::PopLru => $cache.pop_lru(),
            Call::Len => Some((0, $cache.len() as u8)),
        }
    };
}

struct Machine;

impl ReferenceStateMachine for Machine {
    type State = (Model, NonZeroUsize, Answer);
    type Transition = Call;

    fn init_state() -> BoxedStrategy<Self::State> {
        let caps = (1..=8_usize).prop_filter_map("zero", NonZeroUsize::new);
        caps.prop_map(|cap| (Model::new(cap), cap, None)).boxed()
    }

    fn transitions(_state: &Self::State) -> BoxedStrategy<Call> {
        prop_oneof![
            (0..12_u8, any::<u8>()).prop_map(|(key, value)| Call::Put(key, value)),
            (0..12_u8).prop_map(Call::Get),
            (0..12_u8).prop_map(Call::Peek),
            (0..12_u8).prop_map(Call::Contains),
            (0..12_u8).prop_map(Call::Pop),
            Just(Call::PopLru),
            Just(Call::Len),
        ]
        .boxed()
    }

    fn apply((mut model, cap, _): Self::State, call: &Call) -> Self::State {
        let answer = answer!(model, call);
        (model, cap, answer)
    }
}

impl StateMachineTest for Machine {
    type SystemUnderTest = LruCache<u8, u8>;
    type Reference = Machine;

    fn init_test(state: &(Model, NonZeroUsize, Answer)) -> LruCache<u8, u8> {
        CALLS.fetch_add(1, Ordering::Relaxed);
        LruCache::new(state.1)
    }

    fn apply(
        mut cache: LruCache<u8, u8>,
        state: &(Model, NonZeroUsize, Answer),
        call: Call,
    ) -> LruCache<u8, u8> {
        CALLS.fetch_add(1, Ordering::Relaxed);
        assert_eq!(answer!(cache, &call), state.2);
        cache
    }
}

/// Returns how many calls the sequences had.
pub fn run(sequences: u32) -> u64 {
    let config = Config {
        failure_persistence: None,
        ..Config::with_cases(sequences)
    };
    let strategy = Machine::sequential_strategy(1..100);
    let result = TestRunner::new(config.clone()).run(&strategy, |(state, calls, seen)| {
        Machine::test_sequential(config.clone(), state, calls, seen);
        Ok(())
    });
    result.expect("the cache agrees with its model");
    CALLS.swap(0, Ordering::Relaxed)
}
