//! The section on specifications as assertions.

use anyhow::Result;
use bench_papers::Lab;
use bench_papers::assertions::{self, DATA_RECORDER, JOB_SERVER, Study};
use bench_papers::report::{Mutant, Report};

use super::table::{Table, cells, grouped, share};

/// One of the paper's case studies.
struct Original {
    name: &'static str,
    /// Code, specification-based assertions, and ordinary ones.
    lines: [usize; 3],
    tests: usize,
    /// For each fault, how many tests failed.
    failures: &'static [usize],
}

const AUGER: Original = Original {
    name: "Auger",
    lines: [834, 224, 13],
    tests: 21_529,
    failures: &[
        21_529, 21_529, 21_529, 21_529, 21_529, 21_529, 17_403, 10_479, 10_479, 10_479, 10_423, 4,
    ],
};

const TDOG: Original = Original {
    name: "TDoG",
    lines: [3_475, 131, 29],
    tests: 27,
    failures: &[10, 10, 16, 22, 25, 3, 22, 10],
};

pub(crate) fn write(lab: &Lab) -> Result<()> {
    let mut sizes = Table::new(cells![
        "Lines",
        "Code",
        "Specification",
        "Ordinary assertions",
        "Tests"
    ]);
    let mut values = Table::new(cells![
        "Corrupted values",
        "Faults",
        "Caught at all",
        "Whenever they change a value",
        "Whenever they run"
    ]);
    for (study, original) in [(JOB_SERVER, AUGER), (DATA_RECORDER, TDOG)] {
        write_faults(lab, study, &original)?;

        let perturbed = assertions::perturb(lab, study)?;
        let (lines, tests) = (perturbed.lines, perturbed.specified.tests.count);
        sizes.row(cells![
            study.example,
            lines.code,
            lines.contracts,
            lines.assertions,
            tests
        ]);
        let mut row = cells![format!("the paper's {}", original.name)];
        row.extend(
            original
                .lines
                .into_iter()
                .chain([original.tests])
                .map(grouped),
        );
        sizes.row(row);

        values.row(catches(
            &format!("{}, contracts", study.example),
            &perturbed.specified,
        ));
        values.row(catches(
            &format!("{}, ordinary", study.example),
            &perturbed.ordinary,
        ));
    }
    sizes.save("specification sizes")?;
    values.save("perturb")
}

fn write_faults(lab: &Lab, study: Study, original: &Original) -> Result<()> {
    let published = format!("Fail in {}, of {}", original.name, grouped(original.tests));
    let mut table = Table::new(cells![
        format!("Fault in {}", study.example),
        "Tests that run it",
        "Fail with contracts",
        "Fail without",
        published
    ]);
    for (index, fault) in assertions::inject(lab, study)?.iter().enumerate() {
        let name = format!("{}. {}", index + 1, fault.description);
        table.row(cells![
            name,
            fault.run,
            fault.caught,
            fault.caught_ordinarily,
            grouped(original.failures[index])
        ]);
    }
    table.save(study.example)
}

/// A fault that changes no value in any test is left out.
fn catches(name: &str, report: &Report) -> Vec<String> {
    let faults = report.count(|mutant| !mutant.infected_by.is_empty());
    let caught = |is_wanted: fn(&Mutant) -> bool| share(report.count(is_wanted), faults);
    cells![
        name,
        faults,
        caught(Mutant::is_caught),
        caught(|mutant| mutant.is_caught_by_all(&mutant.infected_by)),
        caught(|mutant| mutant.is_caught_by_all(&mutant.reached_by)),
    ]
}
