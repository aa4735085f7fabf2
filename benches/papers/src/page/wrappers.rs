//! The section on API, specification and model oracles.

use anyhow::Result;
use bench_papers::Lab;
use bench_papers::wrappers::{self, Catches, ORACLES, Sweep};

use super::curves::{self, Panel, Spread};
use super::table::{Table, cells, grouped, percent};

const SWEEP: Sweep = Sweep {
    calls: &[25, 50, 100, 250, 500, 1_000, 2_000, 5_000],
    seeds: 5,
};

/// Each example with the paper's subject: its lines, those of its oracles, and its mutants.
const SUBJECTS: [(&str, &str, [usize; 5]); 2] = [
    ("symbol-table", "SymbolTable", [128, 148, 275, 251, 188]),
    ("forest", "Forest", [234, 269, 387, 366, 242]),
];

const NAMES: [&str; 4] = ["API", "specification", "model", "no oracle"];

pub(crate) fn write(lab: &Lab) -> Result<()> {
    let mut sizes = Table::new(cells![
        "Lines",
        "Subject",
        "API",
        "Specification",
        "Model",
        "Mutants"
    ]);
    let mut headings = cells!["Mean percentage caught, by calls"];
    headings.extend(SWEEP.calls.iter().map(|calls| grouped(*calls as usize)));
    let mut shares = Table::new(headings);
    let mut misses = Table::new(cells![
        "Faults that some oracle never catches",
        "API",
        "Specification",
        "Model"
    ]);
    let mut panels = Vec::new();
    for (example, original, figures) in SUBJECTS {
        let outcome = wrappers::measure(lab, example, SWEEP)?;
        let mutants = outcome.checked.mutants().len();
        let lines = &outcome.oracle_lines;
        sizes.row(cells![
            example,
            outcome.subject_lines,
            lines[0],
            lines[1],
            lines[2],
            mutants
        ]);
        let mut row = cells![format!("the paper's {original}")];
        row.extend(figures.map(grouped));
        sizes.row(row);

        let mut curves = Vec::from(ORACLES.map(|oracle| curve(&outcome.checked, oracle)));
        curves.push(curve(&outcome.unchecked, ORACLES[0]));
        for (name, curve) in NAMES.iter().zip(&curves) {
            let mut row = cells![format!("{example}, {name}")];
            row.extend(curve.iter().map(|spread| format!("{:.0}", spread.mean)));
            shares.row(row);
        }
        for mutant in outcome.checked.mutants() {
            let caught = ORACLES.map(|oracle| outcome.checked.is_ever_caught(mutant, oracle));
            add_miss(&mut misses, &format!("`{example}/{mutant}`"), caught);
        }
        let title = format!("{example}: {mutants} mutants");
        panels.push(Panel { title, curves });
    }
    let (fault, caught) = wrappers::mask(lab, SWEEP.calls[SWEEP.calls.len() - 1])?;
    add_miss(&mut misses, &format!("By hand: {fault}"), caught);

    sizes.save("wrapper sizes")?;
    shares.save("wrapper catches")?;
    misses.save("wrapper misses")?;
    let title = "The share of mutants that each oracle catches, against the number of calls";
    curves::plot(title, &NAMES, SWEEP.calls, &panels).save("wrappers.svg")
}

fn curve(catches: &Catches, oracle: &'static str) -> Vec<Spread> {
    let mutants = catches.mutants().len();
    let spread = |calls: &u32| {
        let counts = (0..SWEEP.seeds).map(|seed| catches.count(oracle, seed, *calls));
        let mut caught: Vec<usize> = counts.collect();
        caught.sort_unstable();
        Spread {
            least: percent(caught[0], mutants),
            mean: percent(caught.iter().sum(), mutants * caught.len()),
            most: percent(caught[caught.len() - 1], mutants),
        }
    };
    SWEEP.calls.iter().map(spread).collect()
}

fn add_miss(table: &mut Table, fault: &str, caught: [bool; 3]) {
    if caught.contains(&false) {
        let [api, specification, model] =
            caught.map(|caught| if caught { "caught" } else { "missed" });
        table.row(cells![fault, api, specification, model]);
    }
}
