//! Goffi: what equivalent calls catch in a published crate, on generated calls and in its tests.

use std::process::Command;

use anyhow::{Context, Result};
use bench_harness::Subject;

use crate::lab::{Lab, Oracles, turn_off_doctests};
use crate::report::Report;

/// A crate, and how it gets its cross-checks and a test called `generated_calls`.
#[derive(Clone, Copy, Debug)]
pub struct Crate {
    pub spec: &'static str,
    /// A part of the name of each of its own tests, doctests apart.
    own_tests: &'static str,
    /// Returns the text that holds the equivalences.
    prepare: fn(&Subject) -> Result<&'static str>,
}

pub const FIXEDBITSET: Crate = Crate {
    spec: "fixedbitset@0.5.7",
    own_tests: "::test/tests ",
    prepare: annotate_fixedbitset,
};

pub const LRU: Crate = Crate {
    spec: "lru@0.16.1",
    own_tests: "::lib tests::",
    prepare: wrap_lru,
};

#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// In one generated run.
    pub calls: u32,
    /// How many runs look for false alarms, each with another seed.
    pub quiet_runs: u32,
    pub with_doctests: bool,
}

#[derive(Debug)]
pub struct Outcome {
    pub equivalences: usize,
    pub generated: Audits,
    pub own: Audits,
    /// The generated runs that fail without a mutant.
    pub false_alarms: u32,
}

/// Two audits of one set of tests, with the cross-checks off and on.
#[derive(Debug)]
pub struct Audits {
    pub plain: Report,
    pub checked: Report,
}

pub fn measure(lab: &Lab, published: Crate, size: Size) -> Result<Outcome> {
    let subject = lab.download(published.spec)?;
    subject.add_library()?;
    let equivalences = (published.prepare)(&subject)?.matches("#[same_as(").count();
    subject.append(
        "src/lib.rs",
        &format!("#[doc(hidden)]\npub const CALLS: u64 = {};", size.calls),
    )?;
    let audits = |skipped: &str| -> Result<Audits> {
        Ok(Audits {
            plain: lab.audit(&subject, Oracles::None, &["--skip", skipped])?,
            checked: lab.audit(&subject, Oracles::All, &["--skip", skipped])?,
        })
    };

    if !size.with_doctests {
        turn_off_doctests(&subject)?;
    }
    // An audit stops if a test fails without a mutant, so the own tests can hide no false alarm.
    let own = audits("generated_calls")?;
    turn_off_doctests(&subject)?;
    Ok(Outcome {
        equivalences,
        generated: audits(published.own_tests)?,
        own,
        false_alarms: false_alarms(&subject, size.quiet_runs),
    })
}

fn false_alarms(subject: &Subject, runs: u32) -> u32 {
    let fails = |seed: u32| {
        let mut test = Command::new("cargo");
        test.args(["test", "generated_calls"])
            .env("MANTIC_SEED", seed.to_string());
        subject
            .run(test.env("MANTIC_ORACLES", "all"), &[0])
            .is_err()
    };
    (1..=runs).map(|seed| u32::from(fails(seed))).sum()
}

/// Puts each equivalence on the crate's own method, where every caller meets it.
fn annotate_fixedbitset(subject: &Subject) -> Result<&'static str> {
    let checks = include_str!("../subjects/fixedbitset-checks.txt");
    for paragraph in checks.split("\n\n").skip(1) {
        let method = paragraph.lines().last().context("a paragraph is empty")?;
        let annotated = paragraph
            .trim_end()
            .replace("#[same_as(", "#[mantic::same_as(");
        subject.replace("src/lib.rs", method, &annotated)?;
    }
    subject.write(
        "tests/generated.rs",
        include_str!("../subjects/fixedbitset.rs"),
    )?;
    Ok(checks)
}

/// The methods of a generic type cannot ask for `Clone` and `==`, so a wrapper takes its place in
/// the tests. Some keep the real type: those that count drops or bring a hasher, and the unbounded
/// ones, since a copy of a large cache for each call takes minutes.
fn wrap_lru(subject: &Subject) -> Result<&'static str> {
    let wrapper = include_str!("../subjects/lru.rs");
    subject.write("src/checked.rs", wrapper)?;
    let source = subject.read("src/lib.rs")?;
    let (code, tests) = source
        .split_once("use super::LruCache;")
        .context("lru has no tests")?;
    let tests = tests
        .replace("LruCache::with_hasher", "crate::LruCache::with_hasher")
        .replace("LruCache::unbounded", "crate::LruCache::unbounded")
        .replace(
            "static DROP_COUNT",
            "use crate::LruCache; static DROP_COUNT",
        );
    let text = format!("{code}use crate::checked::Lru as LruCache;{tests}");
    subject.write("src/lib.rs", &text)?;
    subject.append(
        "src/lib.rs",
        "#[cfg(test)]\nextern crate mantic;\n#[cfg(test)]\nmod checked;",
    )?;
    Ok(wrapper)
}
