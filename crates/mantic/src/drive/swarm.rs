//! Swarm testing: each sequence gets its own length, and favours its own operations.

use mantic_core::engine::{Entropy, Operation, Receiver};

/// How one sequence departs from the profile, so that a run sees many kinds of use.
#[derive(Default)]
pub(super) struct SwarmConfig {
    pub(super) len: usize,
    /// A factor for each operation's weight.
    pub(super) factors: Vec<u64>,
    /// An operation that dominates the first calls, with fresh values, and how many those are.
    pub(super) growth: Option<(usize, usize)>,
    pub(super) reuse_pct: u64,
}

impl SwarmConfig {
    pub(super) fn draw(
        entropy: &mut Entropy<'_>,
        operations: &[Operation],
        max_len: usize,
        may_vary: bool,
    ) -> SwarmConfig {
        let longest = entropy.pick(&[16, usize::MAX]).min(max_len);
        let mut swarm = SwarmConfig {
            len: longest - entropy.below(longest),
            factors: vec![1; operations.len()],
            growth: None,
            reuse_pct: entropy.pick(&[30, 50, 70]),
        };
        if !may_vary {
            return swarm;
        }
        if entropy.percent(50) {
            for (factor, operation) in swarm.factors.iter_mut().zip(operations) {
                let least = u64::from(operation.is_constructor());
                *factor = entropy.pick(&[least, 1, 1, 4]);
            }
        }
        if entropy.percent(30) {
            let changes_object = |takes: Receiver| u64::from(takes == Receiver::Exclusive);
            let weights = Vec::from_iter(operations.iter().map(|it| changes_object(it.receiver)));
            let end = 1 + entropy.below(swarm.len);
            swarm.growth = entropy.weighted(&weights).map(|operation| (operation, end));
        }
        swarm
    }
}
