//! The section on inner oracles.

use anyhow::Result;
use bench_papers::Lab;
use bench_papers::inner::{self, Outcome};

use super::bars::{self, Bar};
use super::table::{Table, cells, crate_name, grouped, percent};

const CRATES: [&str; 3] = ["strsim@0.11.1", "semver@1.0.26", "fixedbitset@0.5.7"];

/// One subject's rows of Tables 2 and 3.
struct Row {
    name: String,
    tests: usize,
    mutants: usize,
    /// Unreached, and uninfected.
    untriggered: [usize; 2],
    /// Caught, outer, inner, and unseen.
    infected: [usize; 4],
    /// The mutants to cover, and the tests that do so without and with inner oracles.
    reduction: [usize; 3],
}

pub(crate) fn write(lab: &Lab) -> Result<()> {
    let mut rows = Vec::new();
    let mut reasons = Table::new(cells![
        "Pairs that show only inside",
        "In a result or a state",
        "In passing"
    ]);
    for spec in CRATES {
        let outcome = inner::measure(lab, spec, &[])?;
        let (lasting, passing) = (outcome.pairs.function, outcome.pairs.transient);
        reasons.row(cells![crate_name(spec), grouped(lasting), grouped(passing)]);
        rows.push(measured(spec, &outcome));
    }
    reasons.row(cells!["the paper's four", "1,075", "294"]);
    rows.extend(published());

    let mut pairs = Table::new(cells![
        "Pairs",
        "Tests",
        "Mutants",
        "Unreached",
        "Uninfected",
        "Caught",
        "Outer",
        "Only inside",
        "Unseen"
    ]);
    let mut suites = Table::new(cells![
        "Reduced suites",
        "Mutants to catch",
        "Tests, with outer assertions",
        "With inner oracles too",
        "Fewer by"
    ]);
    for row in &rows {
        let figures = [
            &[row.tests, row.mutants][..],
            &row.untriggered,
            &row.infected,
        ]
        .concat();
        let mut cells = cells![row.name];
        cells.extend(figures.into_iter().map(grouped));
        pairs.row(cells);

        let [covered, outer, inner] = row.reduction;
        let saving = format!("{:.0}%", 100.0 - percent(inner, outer));
        suites.row(cells![row.name, covered, outer, inner, saving]);
    }
    pairs.save("pairs")?;
    reasons.save("reasons")?;
    suites.save("reduced suites")?;

    let bars: Vec<Bar> = rows
        .into_iter()
        .map(|row| (row.name, row.infected))
        .collect();
    let title = "The pairs in which a mutant infects a test, by where the change can be seen";
    bars::plot(title, ["caught", "outer", "only inside", "unseen"], &bars).save("pairs.svg")
}

fn measured(spec: &str, outcome: &Outcome) -> Row {
    let pairs = &outcome.pairs;
    Row {
        name: crate_name(spec),
        tests: outcome.tests,
        mutants: outcome.mutants,
        untriggered: [pairs.unreached, pairs.uninfected],
        infected: [pairs.caught, pairs.outer, pairs.inner(), pairs.unseen],
        reduction: [
            outcome.covered,
            outcome.kept_with_outer,
            outcome.kept_with_inner,
        ],
    }
}

fn published() -> [Row; 4] {
    let subjects = [
        (
            "jodatime",
            3417,
            26,
            [86811, 136],
            [445, 760, 690, 0],
            [15, 10, 8],
        ),
        (
            "timeandmoney",
            104,
            39,
            [3488, 31],
            [120, 43, 374, 0],
            [27, 9, 5],
        ),
        ("barbecue", 51, 50, [2360, 38], [29, 27, 96, 0], [7, 4, 2]),
        ("xmlsec", 97, 22, [1767, 61], [207, 5, 94, 0], [20, 7, 6]),
    ];
    subjects.map(
        |(name, tests, mutants, untriggered, infected, reduction)| Row {
            name: format!("the paper's {name}"),
            tests,
            mutants,
            untriggered,
            infected,
            reduction,
        },
    )
}
