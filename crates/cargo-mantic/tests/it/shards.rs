//! `--shard` and `merge`.

use std::fs;

use expect_test::expect;
use serde_json::Value;

use crate::project::{Project, Run};

const LIBRARY: &str = "
pub const LIMIT: u8 = 2 + 3;
pub fn clamp(a: u8) -> u8 { if a > LIMIT { LIMIT } else { a } }
pub fn mean(a: u8, b: u8) -> u8 { (a + b) / 2 }
pub fn unused(a: bool) -> bool { !a }
#[test] fn works() { assert_eq!(clamp(9), 5); assert!(mean(4, 8) > 2); }
pub fn reset(a: &mut u8) { *a = 0; }
#[test] fn resets() { reset(&mut 1); }
#[test] fn idles() {}
";

/// Audits one shard into a folder beside the project, and returns that folder.
fn shard(project: &Project, part: &str, name: &str) -> String {
    project.audit(&["--shard", part, "--no-cache"]);
    fs::rename(project.outside("report"), project.outside(name)).unwrap();
    format!("../{name}")
}

fn merge(project: &Project, folders: &[&String]) -> Run {
    let mut command = project.mantic_command(&["merge"]);
    project.finish(command.args(folders).output().unwrap())
}

#[test]
fn merged_shards_are_the_whole_audit() {
    let project = Project::library(LIBRARY);
    let [a, b, c] = [0, 1, 2].map(|k| shard(&project, &format!("{k}/3"), &format!("shard-{k}")));
    let merged = merge(&project, &[&c, &a, &b]);
    let whole = project.audit(&[]);
    assert_eq!(merged.report, whole.report);
    assert_eq!((merged.code, &merged.stdout), (whole.code, &whole.stdout));
    // `resets` reaches so few mutants that some shard has none of them.
    let names = ["shop::lib idles", "shop::lib resets", "shop::lib works"];
    assert_eq!(merged.report["tests"]["names"], Value::from(&names[..]));
    assert_eq!(merged.report["tests"]["idle"], Value::from(&names[..1]));

    let path = project.root.join(&a).join("report.json");
    let mut first: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let share = first["mutants"].as_array().unwrap().len();
    assert!(share.abs_diff(whole.mutants().len() / 3) <= 1, "{share}");
    let listed = project.mantic(&["--list", "--shard", "0/3"]).stdout;
    assert_eq!(listed.lines().count(), share);

    merge(&project, &[&a, &c]).assert_fails(1, "missing: 1/3");
    merge(&project, &[&a, &b, &c, &b]).assert_fails(1, "are both shard 1/3");
    merge(&project, &[&a, &"../report".to_owned()]).assert_fails(1, "was not made with --shard");
    merge(&project, &[&a, &"../absent".to_owned()]).assert_fails(1, "there is no report in");

    first["tests"]["unstable"] = ["shop::lib works"].into();
    fs::write(&path, first.to_string()).unwrap();
    assert!(!merge(&project, &[&a, &b, &c]).table().contains("caught"));

    let of_two = shard(&project, "1/2", "of-two");
    merge(&project, &[&a, &of_two]).assert_fails(1, "is one of 3 shards");
    project.write("src/lib.rs", LIBRARY.replace("> 2", "> 3"));
    let edited = shard(&project, "1/3", "edited");
    merge(&project, &[&a, &edited, &c]).assert_fails(1, "differ in their files");
}

#[test]
fn a_shard_is_counted_from_zero() {
    let project = Project::library(LIBRARY);
    for part in ["3/3", "1", "0/0", "a/b"] {
        project
            .mantic(&["--shard", part])
            .assert_fails(1, "K from 0 to N - 1");
    }
}

#[test]
fn stored_shards_still_merge_without_a_project() {
    let stored = [
        include_str!("../formats/shard-1-first.json"),
        include_str!("../formats/shard-1-second.json"),
    ];
    let project = Project::empty()
        .file("first/report.json", stored[0])
        .file("second/report.json", stored[1]);
    let merged = project.mantic(&["merge", "second", "first"]);
    expect![[r#"
        caught     src/lib.rs:3:5: replace sum -> u8 with 0
        caught     src/lib.rs:3:5: replace sum -> u8 with 1
        caught     src/lib.rs:3:7: replace + with - in sum
        uninfected src/lib.rs:3:7: replace + with * in sum
    "#]]
    .assert_eq(&merged.table());
}
