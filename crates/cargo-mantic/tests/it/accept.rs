//! `cargo mantic accept`.

use std::fs;

use expect_test::expect;

use crate::project::{Project, text};

const CONFIG: &str = ".cargo/mantic.toml";

const LOGS: &str = "pub fn log() { println!() }\npub fn both(a: u8) -> u8 { a }\n";

fn config(project: &Project) -> String {
    fs::read_to_string(project.root.join(CONFIG)).unwrap()
}

#[test]
fn accepted_survivors_are_skipped_by_the_next_audit() {
    let before = "\u{feff}# Ours.\r\noperators = [ 'body' ] # few\r\n";
    let project = Project::library(LOGS).file(CONFIG, before);
    let audit = project.audit(&[]);
    let [zero, one] = ["with 0", "with 1"].map(|it| text(audit.mutant(it), "id"));
    let accept = |words: &[&str]| project.mantic(&[&["accept"], words].concat());

    accept(&[zero, "ffff", "--reason=why"]).assert_fails(1, "no mutant `ffff`");
    accept(&["src/lib.rs:2", "--reason=why"]).assert_fails(1, "has 2 survivors");
    accept(&[zero, "--reason", " "]).assert_fails(1, "give a --reason");
    accept(&[zero]).assert_fails(1, "--reason");
    assert_eq!(config(&project), before);

    accept(&[&zero[..6], "src/lib.rs:1", "--reason=first"]).assert_says("Changed");
    // A whole id needs no report.
    fs::remove_dir_all(project.outside("report")).unwrap();
    accept(&[zero, one, "--reason", "\"é\""]).assert_says("Changed");
    let added = config(&project).replace(before, "");
    assert_eq!(added.matches('\n').count(), added.matches("\r\n").count());
    expect![[r#"

        accept = [
            { id = "d040383cf5dc", reason = "\"é\"" }, # src/lib.rs: replace both -> u8 with 0
            { id = "44c30a787363", reason = "first" }, # src/lib.rs: replace log with ()
            { id = "483f66afeeb8", reason = "\"é\"" }, # src/lib.rs: replace both -> u8 with 1
        ]
    "#]]
    .assert_eq(&added.replace('\r', ""));

    let audit = project.audit(&[]);
    assert_eq!(audit.code, Some(0));
    assert_eq!(text(audit.mutant("with 0"), "reason"), "\"é\"");
}

#[test]
fn pruning_keeps_the_mutants_that_the_last_audit_has_not_seen() {
    let source = "
        #[path = \"../../shared/common.rs\"] pub mod common;
        #[cfg(feature = \"extra\")] pub mod extra;
        pub fn gone() { println!() }
        pub fn old() { println!() }";
    let manifest = "[package]\nname = 'shop'\nedition = '2024'\n[features]\nextra = []";
    let project = Project::empty()
        .file("Cargo.toml", "[workspace]\nmembers = ['shop']")
        .file("shared/common.rs", "pub fn common() { println!() }")
        .file("shop/Cargo.toml", manifest)
        .file("shop/src/lib.rs", source)
        .file("shop/src/extra.rs", "pub fn extra() { println!() }")
        .file("shop/tests/ui/broken.rs", "fn (");
    let audit = project.audit(&["--all-features"]);
    let mutant = |name: &str| audit.mutant(&format!("replace {name} with ()"));
    let entry = |(name, field): (&str, &str)| {
        let id = text(mutant(name), field);
        format!("[[accept]]\nid = \"{id}\"\nreason = '{name}'\n")
    };
    let kept = [("common", "id"), ("extra", "id")].map(entry).concat();
    let before = kept.clone() + &[("gone", "id"), ("old", "former_id")].map(entry).concat();
    project.write(CONFIG, &before);
    project.audit(&["-F", "old"]);

    project.write("shop/src/lib.rs", format!("{source} fn unfinished("));
    let refused = project.mantic(&["accept", "--prune"]);
    refused.assert_fails(1, "nothing was written: shop/src/lib.rs");
    assert_eq!(config(&project), before);

    project.write("shop/src/lib.rs", source.replace("gone", "renamed"));
    let pruned = project.mantic(&["accept", "--prune"]);
    pruned.assert_says("whose reason was: gone");
    assert_eq!(config(&project), kept + &entry(("old", "id")));
}

#[test]
fn a_suspect_is_accepted_under_its_own_key() {
    let project = Project::library(LOGS);
    let stored = include_str!("../formats/discovered-1.json");
    project.write("../report/discovered.json", stored);
    let found: serde_json::Value = serde_json::from_str(stored).unwrap();
    let id = text(&found["suspects"][0], "id");
    let run = project.mantic(&["accept", id, "--reason=meant"]);
    run.assert_says("Created .cargo/mantic.toml");
    let settings: toml::Table = config(&project).parse().unwrap();
    assert_eq!(settings["accept_suspects"][0]["id"].as_str(), Some(id));
}
