//! The character of one sequence: its length, and the operations that it favours.

use mantic_core::engine::entropy::Entropy;
use mantic_core::engine::table::{Operation, Takes};

/// How one sequence departs from the profile, so that a run sees many kinds of use.
pub(super) struct Plan {
    pub(super) len: usize,
    /// A factor for each operation's weight.
    pub(super) favour: Vec<u64>,
    /// An operation that dominates the first calls, with fresh values, and how many those are.
    pub(super) growth: Option<(usize, usize)>,
    pub(super) reuse: u64,
}

impl Plan {
    pub(super) fn draw(
        entropy: &mut Entropy<'_>,
        operations: &[Operation],
        max_len: usize,
        may_vary: bool,
    ) -> Plan {
        let longest = entropy.pick(&[16, usize::MAX]).min(max_len);
        let mut plan = Plan {
            len: longest - entropy.below(longest),
            favour: vec![1; operations.len()],
            growth: None,
            reuse: entropy.pick(&[30, 50, 70]),
        };
        if !may_vary {
            return plan;
        }
        if entropy.percent(50) {
            for (factor, operation) in plan.favour.iter_mut().zip(operations) {
                let least = u64::from(operation.is_constructor());
                *factor = entropy.pick(&[least, 1, 1, 4]);
            }
        }
        if entropy.percent(30) {
            let changes_object = |takes: Takes| u64::from(takes == Takes::Exclusive);
            let weights = Vec::from_iter(operations.iter().map(|it| changes_object(it.receiver)));
            let end = 1 + entropy.below(plan.len);
            plan.growth = entropy.weighted(&weights).map(|operation| (operation, end));
        }
        plan
    }
}
