//! Three oracles for one forest. A seed makes the same calls on each.

mod api;
mod model;
mod specification;

use std::ops::RangeInclusive;

use mantic::{Driver, drive};

use crate::{Forest, NodeId};

/// Nodes to call with. The last does not exist.
fn nodes(forest: &Forest) -> RangeInclusive<NodeId> {
    0..=forest.nodes.len()
}

/// The expected use: about as much building as reading.
fn with_usage(driver: Driver<'_>) -> Driver<'_> {
    driver.weight("plant", 2).weight("graft", 4)
}

#[test]
fn the_forest_agrees_with_itself() {
    with_usage(drive::<api::Checked>()).calls(5_000).run();
}

#[test]
fn the_forest_meets_its_specification() {
    with_usage(drive::<specification::Checked>())
        .calls(5_000)
        .run();
}

#[test]
fn the_forest_agrees_with_its_model() {
    with_usage(drive::<model::Checked>()).calls(5_000).run();
}
