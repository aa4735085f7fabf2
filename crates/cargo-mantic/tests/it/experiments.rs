//! A small version of each experiment of `docs/experiments.md`, and what its findings rest on.
//!
//! `cargo test -p cargo-mantic experiments -- --include-ignored` runs them all.

use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use bench_papers::assertions::{self, DATA_RECORDER, JOB_SERVER};
use bench_papers::report::Mutant;
use bench_papers::wrappers::{self, ORACLES, Sweep};
use bench_papers::{Lab, cross_checks, inner};

/// The experiments take turns in one folder, so that the library is built once.
fn lab() -> MutexGuard<'static, Lab> {
    static LAB: LazyLock<Mutex<Lab>> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("experiments");
        Mutex::new(Lab::new(env!("CARGO_BIN_EXE_cargo-mantic").into(), folder))
    });
    LAB.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
#[ignore = "it audits several times, which `.ci/run` has no time for"]
fn each_kind_of_wrapper_catches_more_than_bare_calls_and_more_in_a_longer_run() {
    let sweep = Sweep {
        calls: &[25, 250],
        seeds: 1,
    };
    let outcome = wrappers::measure(&lab(), "symbol-table", sweep).unwrap();
    let bare = outcome.unchecked.count("api", 0, 250);
    for oracle in ORACLES {
        let [short, long] = [25, 250].map(|calls| outcome.checked.count(oracle, 0, calls));
        assert!(
            0 < short && short < long && bare < long,
            "{oracle}: {short}, {long}, {bare}"
        );
    }
    let kinds = &outcome.checked.kinds;
    for kind in ["postcondition", "invariant", "model"] {
        assert!(kinds.contains(kind), "{kinds:?}");
    }
    // The driver reports the code's own panic from the test, which has no assertion.
    let kinds = &outcome.unchecked.kinds;
    assert!(
        kinds.contains("panic") && !kinds.contains("assertion"),
        "{kinds:?}"
    );
}

#[test]
fn an_api_that_is_wrong_throughout_hides_a_fault_from_itself() {
    let (_, caught) = wrappers::mask(&lab(), 1_000).unwrap();
    assert_eq!(caught, [false, true, true], "{ORACLES:?}");
}

#[test]
#[ignore = "it audits several times, which `.ci/run` has no time for"]
fn cross_checks_catch_more_than_implicit_oracles_and_lose_nothing() {
    let size = cross_checks::Size {
        calls: 300,
        quiet_runs: 0,
        with_doctests: false,
    };
    let outcome = cross_checks::measure(&lab(), cross_checks::LRU, size).unwrap();
    let (generated, own) = (outcome.generated, outcome.own);
    assert!(generated.checked.caught().len() > generated.plain.caught().len());
    assert!(generated.checked.oracles().contains("cross-check"));
    assert!(!generated.plain.oracles().contains("cross-check"));
    assert!(own.checked.oracles().contains("cross-check"));
    // The cache seeds its hasher at random, so only chance catches a wrong comparison of keys.
    let is_lost = |mutant: &Mutant| {
        own.plain.caught().contains(&*mutant.name)
            && mutant.verdict != "caught"
            && !mutant.name.contains(">::eq ")
    };
    assert_eq!(own.checked.count(is_lost), 0);
}

#[test]
#[ignore = "it searches for tests of a published crate, which `.ci/run` has no time for"]
fn some_changes_show_only_inside_and_inner_oracles_shrink_the_suite() {
    let outcome = inner::measure(&lab(), "strsim@0.11.1", &["-F", "generic_jaro"]).unwrap();
    let pairs = &outcome.pairs;
    assert!(pairs.unreached > pairs.infected(), "{outcome:?}");
    assert!(pairs.uninfected > 0 && pairs.caught > 0, "{outcome:?}");
    assert!(pairs.inner() > pairs.outer, "{outcome:?}");
    assert!(
        outcome.kept_with_inner < outcome.kept_with_outer,
        "{outcome:?}"
    );
}

#[test]
#[ignore = "it audits several times, which `.ci/run` has no time for"]
fn a_whole_specification_catches_the_papers_faults_whenever_they_run() {
    let lab = lab();
    let faults = assertions::inject(&lab, JOB_SERVER).unwrap();
    assert_eq!(faults.len(), 12);
    for fault in faults {
        assert!(fault.run > 0, "{fault:?}");
        assert_eq!(
            (fault.caught, fault.caught_ordinarily),
            (fault.run, 0),
            "{fault:?}"
        );
    }

    let faults = assertions::inject(&lab, DATA_RECORDER).unwrap();
    assert!(faults.iter().all(|fault| fault.caught > 0), "{faults:#?}");
    // The last runs for every value, and does harm only where there are two nulls.
    assert_eq!((faults[7].run, faults[7].caught), (25, 4));
}

#[test]
#[ignore = "it audits several times, which `.ci/run` has no time for"]
fn a_whole_specification_catches_most_corrupted_values_and_ordinary_assertions_few() {
    let outcome = assertions::perturb(&lab(), JOB_SERVER).unwrap();
    let faults = outcome.specified.mutants.len();
    assert!(outcome.specified.count(Mutant::is_caught) > faults * 9 / 10);
    assert!(outcome.ordinary.count(Mutant::is_caught) < faults / 5);
    assert!(outcome.specified.oracles().contains("precondition"));
}
