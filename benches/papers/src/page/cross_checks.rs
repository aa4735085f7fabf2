//! The section on cross-checks.

use anyhow::Result;
use bench_papers::Lab;
use bench_papers::cross_checks::{self, FIXEDBITSET, LRU, Outcome, Size};

use super::table::{Table, cells, crate_name, grouped, share};

const SIZE: Size = Size {
    calls: 10_000,
    quiet_runs: 20,
    with_doctests: true,
};

/// Each row's heading, and the paper's figure for it.
const ROWS: [(&str, &str); 9] = [
    ("Equivalences", ""),
    ("Mutants", ""),
    ("Generated calls reach", ""),
    ("They catch by implicit oracles", "11% on average"),
    ("They catch with cross-checks", "30% on average, up to 72%"),
    ("The crate's tests catch", ""),
    ("They catch with cross-checks", ""),
    (
        "Caught by those, or by generated calls with cross-checks",
        "",
    ),
    ("False alarms", "0.7%"),
];

pub(crate) fn write(lab: &Lab) -> Result<()> {
    let first = column(&cross_checks::measure(lab, FIXEDBITSET, SIZE)?);
    let second = column(&cross_checks::measure(lab, LRU, SIZE)?);
    let mut table = Table::new(cells![
        "",
        crate_name(FIXEDBITSET.spec),
        crate_name(LRU.spec),
        "The paper"
    ]);
    for (index, (heading, published)) in ROWS.into_iter().enumerate() {
        table.row(cells![heading, first[index], second[index], published]);
    }
    table.save("cross-checks")
}

fn column(outcome: &Outcome) -> [String; ROWS.len()] {
    let Outcome { generated, own, .. } = outcome;
    let mutants = own.plain.mutants.len();
    let reached = generated
        .checked
        .count(|mutant| mutant.verdict != "unreached");
    let by_either = own
        .checked
        .caught()
        .union(&generated.checked.caught())
        .count();
    let calls = grouped((SIZE.calls * SIZE.quiet_runs) as usize);
    [
        outcome.equivalences.to_string(),
        mutants.to_string(),
        share(reached, mutants),
        share(generated.plain.caught().len(), mutants),
        share(generated.checked.caught().len(), mutants),
        share(own.plain.caught().len(), mutants),
        share(own.checked.caught().len(), mutants),
        share(by_either, mutants),
        format!("{} in {calls} calls", outcome.false_alarms),
    ]
}
