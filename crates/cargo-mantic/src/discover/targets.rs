//! The functions that a search is about, how much it may do with them, and which it has called.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;

use super::format::NotDriven;
use super::{Budget, Task};
use crate::api::{Crate, Scope};
use crate::events;
use crate::exit::Exit;
use crate::search::{CallTable, Explorer, Item, Planner, Runner};

/// The default budget grows with the API, between two bounds.
const CALLS_PER_FUNCTION: u64 = 40_000;
const USUAL_CALLS: (u64, u64) = (400_000, 2_500_000);
/// The cases that are tried before their results steer the search.
pub(super) const CASES_PER_ROUND: usize = 2000;

/// A budget that is being spent.
#[derive(Debug)]
pub(super) struct Allowance {
    pub calls: u64,
    budget: Budget,
    started: Instant,
}

/// Plans the calls of the whole API, with the functions in `scope` as the targets.
pub(super) fn plan<'a>(task: &Task<'_>, krate: &'a Crate, scope: &Scope) -> Result<Planner<'a>> {
    let mut planner = Planner::new(krate);
    let table = &mut planner.table;
    for item in &mut table.items {
        item.is_target &=
            matches!(scope, Scope::Crate) || item.paths.iter().any(|it| scope.has(it));
    }
    for name in task.skipped {
        let is_meant = |item: &Item| item.method == *name || item.name == *name;
        if !table.items.iter().any(is_meant) {
            return Err(Exit::BadInput.error(format!("`--skip {name}` names no function")));
        }
        for function in 0..table.functions.len() {
            if table.item_of(function).is_some_and(is_meant) {
                table.omit(function, "it is skipped");
            }
        }
    }
    Ok(planner)
}

/// Fails if there is nothing to search.
pub(super) fn check(explorer: &Explorer<'_>, krate: &Crate) -> Result<()> {
    if explorer.has_targets() {
        return Ok(());
    }
    let items = explorer
        .graph
        .table
        .items
        .iter()
        .enumerate()
        .filter(|it| it.1.is_target);
    let reasons = items.filter_map(|(at, item)| {
        Some(format!(
            "\n  not driven: {}: {}",
            item.name,
            explorer.graph.omission(at)?
        ))
    });
    let mut details = String::from_iter(reasons.take(10));
    let origins = BTreeSet::from_iter(krate.reexports.iter().map(|it| format!("`{}`", it.1)));
    if details.is_empty() && !origins.is_empty() {
        details = format!(
            "; the crate has its items from {}",
            Vec::from_iter(origins).join(", ")
        );
    }
    Err(Exit::BadInput.error(format!(
        "there is no public function that can be called{details}"
    )))
}

/// The names of the targets that have been called, and the others with their reasons.
pub(super) fn outcome(
    explorer: &Explorer<'_>,
    runner: &Runner<'_>,
) -> (Vec<String>, Vec<NotDriven>) {
    let (table, mut driven, mut not_driven) = (explorer.graph.table, Vec::new(), Vec::new());
    for (index, item) in table.items.iter().enumerate().filter(|it| it.1.is_target) {
        let barred = runner
            .barred()
            .iter()
            .find(|it| table.functions[*it.0].item == Some(index));
        let uncalled = || {
            let reason = explorer.graph.omission(index);
            reason
                .unwrap_or("all arguments that were tried were refused before the call".to_owned())
        };
        match barred
            .map(|it| it.1.clone())
            .or_else(|| (!explorer.is_called[index]).then(uncalled))
        {
            Some(reason) => not_driven.push(NotDriven {
                name: item.name.clone(),
                reason,
            }),
            None => driven.push(item.name.clone()),
        }
    }
    (driven, not_driven)
}

impl Allowance {
    pub(super) fn start(budget: Budget, table: &CallTable) -> Allowance {
        let targets = table.items.iter().filter(|it| it.is_target).count() as u64;
        let usual = (targets * CALLS_PER_FUNCTION).clamp(USUAL_CALLS.0, USUAL_CALLS.1);
        Allowance {
            calls: budget.calls.unwrap_or(usual),
            budget,
            started: Instant::now(),
        }
    }

    /// Whether the search may go on, if this percentage of the budget is for what it does now.
    pub(super) fn is_left(&self, explorer: &Explorer<'_>, percent: u32) -> bool {
        let has_time = self.started.elapsed() < self.budget.time * percent / 100;
        explorer.calls < self.calls / 100 * u64::from(percent) && has_time
    }

    pub(super) fn report(&self, explorer: &Explorer<'_>) {
        if self.started.elapsed() >= self.budget.time && explorer.calls < self.calls / 100 * 100 {
            events::warning(
                "the search has stopped at its time limit, so another run may find more; --time raises it",
            );
        }
        events::status(
            "Tried",
            &crate::text::count(explorer.calls as usize, "call"),
        );
    }
}
