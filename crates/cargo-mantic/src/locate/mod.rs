//! From the evidence about failing tests to the likely places of the fault.
//!
//! [`evidence`] scores the lines for some failures, and [`causes`] decides which failures to score
//! together. The runs are the audit's: see [`diagnose`](crate::audit::diagnose).

mod blame;
mod causes;
mod evidence;
mod format;
mod listing;
mod reason;
mod sites;

use crate::audit::Diagnosis;
use crate::mutate::Lines;
use crate::report::file_patch;
use crate::secrets::mask;
use evidence::{Evidence, Suspect};
use format::{FORMAT, FailedTest, LeftOut, Place, Repair};

pub(crate) use format::Located;
pub(crate) use listing::listing;

/// `changed` has the lines of the user's diff, if there is one.
pub(crate) fn rank(diagnosis: &Diagnosis, changed: &Lines) -> Located {
    let evidence = Evidence::new(diagnosis, changed);
    let (mut failures, mut places) = (Vec::new(), Vec::new());
    for (cause, group) in (1..).zip(causes::group(&evidence, &diagnosis.findings.failures)) {
        failures.extend(group.iter().map(|failure| FailedTest {
            test: mask(diagnosis.baseline.tests[failure.test].id.name()),
            cause,
            oracle: failure.symptom.oracle,
            message: failure.symptom.message.clone(),
        }));
        let suspects = evidence.rank(&group);
        let best = suspects.first().map_or(1.0, |it| it.parts().sum());
        let place = |suspect: &Suspect<'_>| Place {
            file: suspect.line.file.clone(),
            line: suspect.line.line,
            function: suspect.function.map(mask),
            cause,
            score: format::rounded(suspect.parts().sum() / best),
            parts: suspect.parts().divided_by(best),
            reason: mask(&reason::of(suspect, diagnosis.findings.passing.len())),
        };
        places.extend(suspects.iter().map(place));
    }
    places.sort_by(|a: &Place, b: &Place| b.score.total_cmp(&a.score));
    let left_out = diagnosis
        .findings
        .left_out
        .iter()
        .map(|(test, why)| LeftOut {
            test: mask(test.name()),
            reason: why.reason().to_owned(),
        });
    Located {
        format: FORMAT,
        failures,
        places,
        repairs: repairs(diagnosis),
        left_out: left_out.collect(),
    }
}

fn repairs(diagnosis: &Diagnosis) -> Vec<Repair> {
    let files = &diagnosis.catalog.code.files;
    let repairs = diagnosis.findings.repairs.iter().map(|mutant| {
        let text = &files[&mutant.file].text;
        Repair {
            name: mask(&mutant.name()),
            patch: mask(&file_patch(&mutant.file, Some(text), &mutant.apply(text))),
        }
    });
    repairs.collect()
}
