//! `cargo mantic discover`, on the types in `tests/subjects`.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run, shared_target, text};

const LIBRARY: &str =
    "mod money; mod odd; mod shelf; mod spans; pub use {money::*, odd::*, shelf::*, spans::*};";

fn shop() -> Project {
    Project::library(LIBRARY)
        .file("src/money.rs", include_str!("../subjects/money.rs"))
        .file("src/odd.rs", include_str!("../subjects/odd.rs"))
        .file("src/shelf.rs", include_str!("../subjects/shelf.rs"))
        .file("src/spans.rs", include_str!("../subjects/spans.rs"))
}

/// A project in which a saved wrapper can run.
fn shop_with_driver() -> Project {
    let project = shop().with_library();
    let manifest = fs::read_to_string(project.root.join("Cargo.toml")).unwrap();
    let with_driver = "[dev-dependencies]\nmantic.features = ['drive']";
    project.write(
        "Cargo.toml",
        manifest.replace("[dependencies]", with_driver),
    );
    project
}

/// Runs `tests` as the file `tests/NAME.rs`. The projects share a target folder, where Cargo would
/// take two such files of one name for the same.
fn cargo_test(project: &Project, name: &str, tests: &str) -> (bool, String) {
    project.write(format!("tests/{name}.rs"), tests);
    let mut command: Command = project.command(env!("CARGO"));
    let output = command
        .args(["test", "--test", name])
        .env("CARGO_TARGET_DIR", shared_target())
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    assert!(log.contains("test result"), "{log}");
    (output.status.success(), log)
}

/// The run, with `discovered.json` as its report.
pub(crate) fn discover(project: &Project, arguments: &[&str]) -> Run {
    let mut command = project.mantic_command(&[&["discover"], arguments].concat());
    let mut run = project.finish(
        command
            .env("CARGO_TARGET_DIR", shared_target())
            .output()
            .unwrap(),
    );
    let found = fs::read(project.outside("report/discovered.json")).unwrap_or_default();
    run.report = serde_json::from_slice(&found).unwrap_or_default();
    run
}

pub(crate) fn texts<'a>(run: &'a Run, list: &str, field: &str) -> Vec<&'a str> {
    let items = run.report[list].as_array().expect(&run.stderr);
    items.iter().map(|item| text(item, field)).collect()
}

#[track_caller]
pub(crate) fn suspect<'a>(run: &'a Run, words: &str) -> &'a Value {
    let mut suspects = run.report["suspects"].as_array().expect(&run.stderr).iter();
    let found = suspects.find(|it| text(it, "text").contains(words));
    found.unwrap_or_else(|| panic!("no suspect says `{words}`:\n{}{}", run.stderr, run.stdout))
}

#[track_caller]
fn assert_law(run: &Run, law: &str) {
    let laws = texts(run, "laws", "text");
    assert!(laws.contains(&law), "no `{law}` in:\n{}", laws.join("\n"));
}

/// Each suspect's test fails as it stands, and passes on the twin without the bugs.
fn assert_tests_tell_twins_apart(project: &Project, name: &str, tests: &[&str]) {
    let (count, tests) = (tests.len(), tests.concat());
    let fixed = tests.replace("<true>", "<false>");
    let both = format!("mod buggy {{ {tests} }} mod fixed {{ {fixed} }}");
    let (_, log) = cargo_test(project, name, &both);
    let results = Vec::from_iter(
        log.lines()
            .filter(|line| line.starts_with("test ") && line.contains("...")),
    );
    assert_eq!(results.len(), 2 * count);
    for line in results {
        assert_eq!(
            line.ends_with("ok"),
            line.contains("fixed::"),
            "{line}\n{tests}"
        );
    }
}

#[test]
fn each_bug_of_a_collection_gets_a_short_test_that_tells_it_from_its_fix() {
    let project = shop();
    let before = project.files();
    let run = discover(&project, &["shop::Shelf<true>", "--calls=4000000"]);
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    assert!(project.files() == before, "discovery changed the project");

    assert_eq!(suspect(&run, "`==` is symmetric")["tier"], 1);
    assert_eq!(suspect(&run, "`nth` agrees with `next`")["tier"], 1);
    assert_eq!(suspect(&run, "after `dedup`")["tier"], 1);
    suspect(&run, "{ a.contains(&item_); a }.iter() == a.iter()");
    let large = text(suspect(&run, "a.reverse()"), "test");
    assert!(
        large.contains("for ") && large.lines().count() < 80,
        "{large}"
    );
    assert_tests_tell_twins_apart(&project, "shelf_suspects", &texts(&run, "suspects", "test"));
}

#[test]
fn a_correct_collection_has_laws_and_no_suspects_and_its_saved_wrapper_guards_them() {
    let project = shop_with_driver();
    let saved = project.root.join("tests/found.rs");
    let arguments = [
        "Shelf<false>",
        "--calls=2000000",
        "--skip=save",
        "--save",
        saved.to_str().unwrap(),
    ];
    let run = discover(&project, &arguments);
    assert_eq!(run.code, Some(0), "{}{}", run.stderr, run.stdout);

    assert_law(
        &run,
        "{ a.push(item_); a }.iter() == pushed(a.iter(), item_)",
    );
    assert_law(&run, "a.pop() == last(a.iter())");
    assert_law(
        &run,
        "a.pop().is_some() => { a.pop(); a }.len() == minus_one(a.len())",
    );
    assert_law(&run, "{ a.push(item_); a }.len() == plus_one(a.len())");
    let laws = texts(&run, "laws", "text");
    let repeats = |law: &&&str| laws.iter().filter(|other| other == law).count() > 1;
    assert_eq!(laws.iter().find(repeats), None);
    assert_law(&run, "a.len() == a.iter().len()");
    let has_mirror_image = |law: &&&str| {
        let sides = law.split_once(" == ");
        sides.is_some_and(|(left, right)| laws.contains(&&*format!("{right} == {left}")))
    };
    assert_eq!(laws.iter().find(has_mirror_image), None);
    assert_eq!(texts(&run, "not_driven", "name"), ["save", "fill_from"]);
    assert!(
        run.stdout.contains("save: it takes `Path`"),
        "{}",
        run.stdout
    );

    let wrapper = fs::read_to_string(&saved).unwrap();
    assert!(
        wrapper.contains("#[requires((index < self.real.len()))]"),
        "{wrapper}"
    );
    let (passes, log) = cargo_test(&project, "shelf_laws", &wrapper);
    assert!(passes, "{log}");
    let buggy = wrapper.replace("<false>", "<true>");
    assert!(
        !cargo_test(&project, "shelf_laws", &buggy).0,
        "the wrapper misses every bug"
    );
    discover(&project, &arguments).assert_fails(1, "exists already");
}

#[test]
fn a_saved_wrapper_fails_if_a_mutator_does_nothing() {
    let project = shop_with_driver();
    let saved = project.root.join("tests/found.rs");
    let arguments = [
        "Spans<0>",
        "--calls=500000",
        "--save",
        saved.to_str().unwrap(),
    ];
    let run = discover(&project, &arguments);
    assert_law(
        &run,
        "(!range.is_empty()) => { a.insert(range, value); a }.get(range.start) == Some(value)",
    );
    let wrapper = fs::read_to_string(&saved).unwrap();
    let variant = |idle: u8| {
        let wrapper = wrapper.replace("Spans<0>", &format!("Spans<{idle}>"));
        format!("mod idle_{idle} {{\n{wrapper}}}\n")
    };
    let (_, log) = cargo_test(&project, "spans_laws", &[0, 1, 2].map(variant).concat());
    for result in [
        "idle_0::the_laws_hold ... ok",
        "idle_0::scramble_has_an_effect ... ok",
        "idle_1::the_laws_hold ... FAILED",
        "idle_2::scramble_has_an_effect ... FAILED",
    ] {
        assert!(log.contains(result), "no `{result}` in:\n{log}\n{wrapper}");
    }
}

#[test]
fn a_seed_gives_the_same_search_unless_the_time_runs_out() {
    let project = shop();
    let search = |flags: &[&str]| {
        let run = discover(&project, &[&["Scattered"], flags].concat());
        let effort = run.stderr.lines().find(|line| line.contains("Tried"));
        let effort = effort.expect(&run.stderr).to_owned();
        (effort, run.stderr.contains("the time ran out"), run.report)
    };
    let first = search(&["--calls=300000", "--seed=1"]);
    assert!(!first.1);
    assert_eq!(search(&["--calls=300000", "--seed=1"]), first);
    assert_ne!(search(&["--calls=300000", "--seed=2"]).0, first.0);
    assert!(search(&["--time=0.001"]).1);
}

#[test]
fn each_bug_of_a_value_type_is_found_and_can_be_accepted() {
    let project = shop();
    let run = discover(&project, &["Money<true>", "--calls=1500000"]);
    suspect(
        &run,
        "`checked_neg` panics: attempt to negate with overflow (in shop's src/money.rs:24)",
    );
    suspect(&run, "+= &other");
    let manual = include_str!("../../../../docs/discover.md");
    let shown = manual.split("```text\n").nth(1).unwrap();
    let shown = shown.split("```").next().unwrap();
    // The calls that a test is shrunk to depend on how far the search gets.
    for line in shown.lines().filter(|line| !line.starts_with("    let ")) {
        let line = line.trim_end_matches("...");
        assert!(run.stdout.contains(line), "no `{line}` in:\n{}", run.stdout);
    }
    suspect(&run, "a.to_string().parse::<Subject>()");
    let shown_test = shown[shown.find("#[test]").unwrap()..].replace("suspect_", "shown_");
    let mut tests = texts(&run, "suspects", "test");
    tests.push(&shown_test);
    assert_tests_tell_twins_apart(&project, "money_suspects", &tests);

    let ids = texts(&run, "suspects", "id");
    let entries = ids.iter().chain(&["Money-00000000", "Shelf-00000000"]);
    let entries =
        String::from_iter(entries.map(|id| format!("{{ id = '{id}', reason = 'known' }},")));
    project.write(
        ".cargo/mantic.toml",
        format!("accept_suspects = [{entries}]"),
    );
    let again = discover(&project, &["Money<true>", "--calls=1500000"]);
    assert_eq!(again.code, Some(0), "{}", again.stdout);
    again.assert_says("`Money-00000000` in `accept_suspects` matches no suspect");
    assert!(!again.stderr.contains("Shelf-"), "{}", again.stderr);
}

#[test]
fn a_correct_value_type_of_a_dependency_has_no_suspects() {
    let library = shop();
    let manifest = format!(
        "[package]\nname = 'user'\n[workspace]\n[dev-dependencies]\ntill = {{ package = 'shop', \
         path = {:?} }}",
        library.root
    );
    let project = Project::empty()
        .file("Cargo.toml", manifest)
        .file("src/main.rs", "fn main() {}");
    let run = discover(&project, &["till::Money<false>", "--calls=1500000"]);
    assert_eq!(run.code, Some(0), "{}{}", run.stderr, run.stdout);
    assert_law(&run, "Subject::from_cents(cents).cents() == cents");
    assert_law(&run, "(a + other).cents() == sum(a.cents(), other.cents())");

    // The fields of format 1 are all still there.
    let fixture: Value =
        serde_json::from_str(include_str!("../formats/discovered-1.json")).unwrap();
    let keys = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
    assert_eq!(
        (keys(&run.report), &run.report["format"]),
        (keys(&fixture), &fixture["format"])
    );
}

#[test]
fn calls_that_hang_abort_or_exhaust_memory_are_reported_and_the_run_goes_on() {
    let run = discover(&shop(), &["Unruly", "--calls=300000"]);
    assert_eq!(run.code, Some(2), "{}", run.stderr);
    suspect(&run, "`spin` does not return");
    suspect(&run, "`recurse` aborts the process");
    suspect(&run, "`hoard` exhausts memory");
    assert_law(&run, "{ a.push(item_); a }.len() == plus_one(a.len())");
}

#[test]
fn entries_keys_and_associated_types_are_driven_and_skip_leaves_a_method_out() {
    let run = discover(
        &shop(),
        &[
            "shop::Store<shop::Words>",
            "--calls=300000",
            "--skip=halved",
            "--skip=halved",
        ],
    );
    suspect(&run, "`slot.fill` panics");
    assert_eq!(
        run.report["driven"],
        serde_json::json!(["with_items", "keys", "get", "slot"])
    );
    let reasons = texts(&run, "not_driven", "reason");
    assert_eq!(reasons[0], "it is skipped");
    assert!(
        reasons[1].starts_with("its call does not compile"),
        "{reasons:?}"
    );
}

#[test]
fn a_type_that_cannot_be_driven_gets_an_error_that_says_what_to_do() {
    let project = shop();
    for (arguments, message) in [
        (&["Vec<"][..], "is not the name of a type"),
        (&["std::string::String"], "the types of std"),
        (&["shop::Shelve"], "the nearest are `shop::Shelf`"),
        (
            &["Twin"],
            "name one of `shop::first::Twin`, `shop::second::Twin`",
        ),
        (&["Store<u8>"], "is not a valid type"),
        (&["Sealed"], "has no constructor that can be called"),
        (&["Sealed", "--skip=shut"], "`--skip shut` names no method"),
        (&["Sealed", "--features=shut"], "has the feature `shut`"),
    ] {
        discover(&project, arguments).assert_fails(1, message);
    }
    discover(
        &Project::library("pub struct Broken(Missing);"),
        &["Broken"],
    )
    .assert_fails(4, "does not build");
}

#[cfg(target_os = "linux")]
#[test]
fn a_function_that_reaches_outside_is_left_out_with_what_it_tried() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let source = r#"
use std::fs;
fn decoy() -> String { std::env::var("OUTSIDE").unwrap() + "/decoy" }
#[derive(Clone, Debug, Default)]
pub struct Store(Vec<u8>);
impl Store {
    pub fn new() -> Store { Store::default() }
    pub fn push(&mut self, item: u8) { self.0.push(item); }
    pub fn len(&self) -> usize { self.0.len() }
    pub fn execute(&mut self, command: &str) { self.0.extend(command.bytes().take(1)); }
    pub fn spill(&mut self) { fs::write(std::env::temp_dir().join("spilt"), &self.0).unwrap(); }
    pub fn tidy(&mut self) { let _ = fs::remove_file(decoy()); }
    pub fn peek(&self) -> usize { fs::read(decoy()).map_or(0, |bytes| bytes.len()) }
    pub fn greet(&mut self) { let _ = std::net::TcpStream::connect("ADDRESS"); }
    pub fn delegate(&mut self) { let _ = std::process::Command::new("true").status(); }
    pub fn rest(&mut self) { std::thread::sleep(std::time::Duration::from_millis(50)); }
    pub fn quit(&mut self) { std::process::exit(0); }
}"#;
    let address = listener.local_addr().unwrap().to_string();
    let project =
        Project::library(&source.replace("ADDRESS", &address)).file("../decoy", "precious");
    let run = discover(&project, &["Store", "--calls=300000"]);
    assert_eq!(run.code, Some(0), "{}{}", run.stderr, run.stdout);
    let decoy = project.outside("decoy").canonicalize().unwrap();
    assert_eq!(fs::read(&decoy).unwrap(), b"precious");
    assert!(listener.accept().is_err());
    let (names, reasons) = (
        texts(&run, "not_driven", "name"),
        texts(&run, "not_driven", "reason"),
    );
    let mut left_out = Vec::from_iter(
        names
            .iter()
            .zip(reasons)
            .map(|(name, why)| format!("{name}: {why}")),
    );
    left_out.sort();
    let expected = [
        "delegate: it tried to start a program".to_owned(),
        "greet: it tried to use the network".to_owned(),
        format!("peek: it tried to read {}", decoy.display()),
        "quit: it ends the process".to_owned(),
        "rest: it tried to sleep".to_owned(),
        format!("tidy: it tried to change {}", decoy.display()),
    ];
    assert_eq!(left_out, expected);
    assert_law(&run, "{ a.push(item_); a }.len() == plus_one(a.len())");
}
