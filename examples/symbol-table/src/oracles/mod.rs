//! Three oracles for one table. A seed makes the same calls on each.

mod api;
mod model;
mod specification;

use mantic::{Driver, drive};

use crate::{Id, MAX_SYMBOLS};

/// Identifiers to call with. The last two are never in use.
const IDS: std::ops::Range<Id> = 0..MAX_SYMBOLS + 2;

/// The expected use: a table mostly grows, and now and then fills up.
fn with_usage(driver: Driver<'_>) -> Driver<'_> {
    driver.max_len(500).weight("insert", 4)
}

#[test]
fn the_table_agrees_with_itself() {
    with_usage(drive::<api::Checked>()).calls(5_000).run();
}

#[test]
fn the_table_meets_its_specification() {
    with_usage(drive::<specification::Checked>())
        .calls(5_000)
        .run();
}

#[test]
fn the_table_agrees_with_its_model() {
    with_usage(drive::<model::Checked>()).calls(5_000).run();
}
