//! `junit.xml`: a suite for each file, and a case for each mutant.

use std::io;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::format::{Entry, Report};
use super::wording::{self, visible};
use crate::files::Draft;
use crate::model::Gap;
use crate::verdict::{Cause, Verdict};

const NOT_JUDGED: &str = "not judged";

pub(super) fn write(report: &Report, out: &mut Draft) -> io::Result<()> {
    let mut junit = quick_junit::Report::new("Mantic");
    for (file, entries) in report.by_file() {
        let path = visible(&report.path_of(file));
        let mut suite = TestSuite::new(&path);
        suite.add_test_cases(entries.iter().map(|entry| case(report, &path, entry)));
        junit.add_test_suite(suite);
    }
    if !report.not_judged.is_empty() {
        let mut suite = TestSuite::new(NOT_JUDGED);
        suite.add_test_cases(report.not_judged.iter().map(|gap| gap_case(report, gap)));
        junit.add_test_suite(suite);
    }
    junit.serialize(out).map_err(io::Error::other)
}

fn case(report: &Report, path: &str, entry: &Entry) -> TestCase {
    // Servers follow a case from run to run by its name, so the name has the id and not the line.
    let name = visible(&format!("{} [{}]", entry.description(), entry.id));
    let mut case = TestCase::new(name, status(entry, report.is_known(entry)));
    case.set_classname(path);
    let place = [("file", path), ("line", &entry.line.to_string())];
    case.extra
        .extend(place.map(|(key, value)| (key.into(), value.into())));
    case
}

fn gap_case(report: &Report, gap: &Gap) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_type(NOT_JUDGED);
    status.set_message(visible(&gap.reason));
    let mut case = TestCase::new(visible(&gap.to_string()), status);
    case.set_classname(visible(&report.path_of(&gap.file)));
    case
}

fn status(entry: &Entry, is_known: bool) -> TestCaseStatus {
    let is_not_judged = entry.cause == Some(Cause::NotJudged) || entry.is_open();
    let mut status = match entry.verdict {
        _ if is_not_judged => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ if is_known => TestCaseStatus::skipped(),
        Verdict::Caught => return TestCaseStatus::success(),
        Verdict::Unnoticed | Verdict::Uninfected | Verdict::Unreached => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
        Verdict::Timeout => TestCaseStatus::non_success(NonSuccessKind::Error),
        Verdict::Unviable | Verdict::Skipped => TestCaseStatus::skipped(),
    };
    let verdict = match is_not_judged {
        true => NOT_JUDGED,
        false if is_known => &format!("known {}", entry.verdict.name()),
        false => entry.verdict.name(),
    };
    if entry.verdict.is_scored() && !is_known || is_not_judged {
        status.set_type(verdict);
    }
    status.set_message(
        match wording::remedy(entry).or_else(|| entry.reason.clone()) {
            Some(detail) => visible(&format!("{verdict}: {detail}")),
            None => verdict.to_owned(),
        },
    );
    let account = wording::short_account(entry);
    status.set_description(format!("{}\n{account}", visible(&entry.name)));
    status
}
