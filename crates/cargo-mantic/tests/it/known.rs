//! What has changed since another audit: on a rerun, and under `--known`.

use std::fs;

use expect_test::expect;
use serde_json::Value;

use crate::gate::{on_github, workflow_commands};
use crate::project::{CHECKED_SUM, Project, Run, text};

const ARITHMETIC: &str = "--operators=arithmetic";

/// Each has two mutants.
const OLD: &str = "pub fn rest(a: u32, b: u32) -> u32 { a % b }\n";
const NEW: &str = "pub fn twice(a: u32) -> u32 { a * 2 }\n";

/// The functions that have new mutants.
fn new_in(run: &Run) -> Vec<&str> {
    let new = run.mutants().iter().filter(|it| it["is_new"] == true);
    let mut functions = Vec::from_iter(new.map(|mutant| text(mutant, "function")));
    functions.dedup();
    functions
}

/// A project whose `known.json`, beside it, has the survivors in [`OLD`].
fn with_known_report() -> Project {
    let project = Project::library(&format!("{CHECKED_SUM}{OLD}"));
    let first = project.audit(&[ARITHMETIC]);
    assert!(!first.stderr.contains("Compared"), "{}", first.stderr);
    fs::write(project.outside("known.json"), first.report.to_string()).unwrap();
    project
}

#[test]
fn a_rerun_says_what_has_changed() {
    let project = with_known_report();
    let test = "#[test] fn rests() { assert_eq!(rest(9, 7), 2); }\n";
    project.write("src/lib.rs", format!("{NEW}{test}{CHECKED_SUM}{OLD}"));
    let run = project.audit(&[ARITHMETIC]);
    run.assert_says("with the last audit: 2 newly caught, 2 new survivors\n");
    assert_eq!(new_in(&run), [""; 0]);
}

#[test]
fn only_new_survivors_fail_and_every_format_tells_them_apart() {
    let project = with_known_report();
    let flags = [ARITHMETIC, "--known=../known.json"];
    assert_eq!(project.audit(&flags).code, Some(0));

    project.write("src/lib.rs", format!("{NEW}{CHECKED_SUM}{OLD}"));
    let run = on_github(&project, &project.outside("summary.md"), &flags);
    assert_eq!((run.code, new_in(&run)), (Some(2), vec!["twice"]));
    expect![[r#"
        unreached  bf28bca65425 src/lib.rs:1:33: replace * with + in twice (new)
        unreached  11bfa6774f35 src/lib.rs:1:33: replace * with / in twice (new)
        unreached  1489d4ac1490 src/lib.rs:6:40: replace % with / in rest
        unreached  36a5d1b293f9 src/lib.rs:6:40: replace % with + in rest
        6 mutants, 1 test: 2 caught, 4 unreached
        Caught by an oracle: 2 assertion
        Score: 33.3% (2 of 6)
        Compared with the known report: 0 newly caught, 2 new survivors, 2 known
        ::warning file=src/lib.rs,line=1,col=33,endColumn=34,title=2 new unreached mutants in twice::replace * with + [bf28bca65425]%0Areplace * with / [11bfa6774f35]%0AAdd a test that runs this code.
        ::notice title=Mantic::No warning is shown for 2 known mutants.
    "#]].assert_eq(&run.stdout);
    assert_eq!(workflow_commands(&run).lines().count(), 2);

    let read = |name: &str| fs::read_to_string(project.outside(name)).unwrap();
    let summary = read("summary.md");
    let (new, known) = summary.split_once("<details><summary><b>2 known").unwrap();
    assert!(new.contains("<b>2 new unreached.") && new.contains("in twice"));
    assert!(known.contains("in rest"));
    let sarif: Value = serde_json::from_str(&read("report/report.sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
    let states = results.map(|it| [text(it, "baselineState"), text(it, "level")]);
    let (new, known) = (["new", "warning"], ["unchanged", "note"]);
    assert_eq!(Vec::from_iter(states), [new, new, known, known]);
    let junit = read("report/junit.xml");
    let cases = ["<failure", "<skipped"].map(|tag| junit.matches(tag).count());
    assert_eq!(cases, [2, 2]);
}

#[test]
fn a_known_report_that_is_replaced_neither_gains_nor_loses_survivors() {
    let project = with_known_report();
    project.write("src/lib.rs", format!("{NEW}{CHECKED_SUM}{OLD}"));
    let audit = |filter: &str| project.audit(&[ARITHMETIC, "--known=../report", "-F", filter]);
    assert_eq!(new_in(&audit("twice")), ["twice"]);
    assert_eq!(new_in(&audit(".")), ["twice"]);
}

#[test]
fn a_diff_and_shards_are_gated_as_a_whole_audit_is() {
    let project = with_known_report().file(".gitignore", "target\nCargo.lock");
    project.git(&["init"]);
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "base"]);
    let edited = OLD.replace('\n', " // edited\n");
    project.write("src/lib.rs", format!("{CHECKED_SUM}{edited}{NEW}"));
    let flags = [ARITHMETIC, "--since=HEAD", "--known=../known.json"];
    let whole = project.audit(&flags);
    assert_eq!((whole.mutants().len(), new_in(&whole)), (4, vec!["twice"]));

    for (name, shard, flags) in [
        ("a", "--shard=0/2", &flags[..]),
        ("b", "--shard=1/2", &flags[..]),
        ("ungated", "--shard=1/2", &flags[..2]),
    ] {
        project.audit(&[flags, &[shard]].concat());
        fs::rename(project.outside("report"), project.outside(name)).unwrap();
    }
    let merged = project.mantic(&["merge", "../a", "../b"]);
    assert_eq!((merged.code, &merged.report), (Some(2), &whole.report));
    project
        .mantic(&["merge", "../a", "../ungated"])
        .assert_fails(1, "differ in their known report");
    fs::write(project.outside("all.json"), whole.report.to_string()).unwrap();
    let merged = project.mantic(&["merge", "../a", "../b", "--known=../all.json"]);
    assert_eq!((merged.code, new_in(&merged)), (Some(0), vec![]));
}

#[test]
fn a_report_of_the_first_release_is_known_by_its_former_ids() {
    let stored = include_str!("../formats/report-1.json");
    let report: Value = serde_json::from_str(stored).unwrap();
    let source = text(&report["sources"], "src/lib.rs");
    let from_windows = format!("\u{feff}{}", stored.replace('\n', "\r\n"));
    let project = Project::library(source).file("known.json", from_windows);
    let run = project.audit(&["--operators=comparison", "--known=known.json"]);
    assert_eq!(run.verdict("> with >= in is_adult"), "uninfected");
    assert_eq!(run.code, Some(0), "{}", run.stdout);
}

#[test]
fn a_known_report_that_cannot_be_used_stops_the_audit_before_its_build() {
    let project = Project::library("not Rust").file("other.json", r#"{"format": 1}"#);
    for (path, message) in [
        ("absent.json", "there is no known report at absent.json"),
        ("src", "there is no known report at src/report.json"),
        ("other.json", "cannot use other.json: missing field"),
    ] {
        project.mantic(&["--known", path]).assert_fails(1, message);
    }
}
