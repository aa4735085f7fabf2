//! The `perturb` operator.

use expect_test::expect;

use crate::project::{Project, text};

const PERTURB: &[&str] = &["--operators", "perturb"];

#[test]
fn each_type_gets_the_faults_that_fit_it() {
    let project = Project::library(
        r#"
use std::collections::{BTreeSet, HashMap};
pub struct Token;
pub struct Order { pub count: u8, pub note: String, pub is_paid: bool }
pub fn order(count: u8, note: &str) -> Order {
    Order { count, note: note.to_owned(), is_paid: false }
}
pub fn total(prices: &[i16]) -> Result<i16, Token> {
    let mut total = 0;
    for price in prices { total += *price; }
    Ok(total)
}
pub fn first(words: &str) -> Option<&str> { words.split(' ').next() }
pub fn rest(words: &str) -> &str { &words[1..] }
pub fn half(whole: f32) -> f32 { whole / 2.0 }
pub fn tail(items: &[u8]) -> &[u8] { &items[1..] }
pub fn digits(end: u8) -> Vec<u8> { (0..end).collect() }
pub fn tokens(count: usize) -> Vec<Token> { (0..count).map(|_| Token).collect() }
pub fn sorted(items: &[u8]) -> BTreeSet<u8> { items.iter().copied().collect() }
pub fn index(items: &[u8]) -> HashMap<u8, ()> { items.iter().map(|item| (*item, ())).collect() }
pub fn same<T>(anything: T) -> T { anything }
pub fn unused() -> bool { true }
#[test]
fn works() {
    let made = order(0, "é!");
    assert!(made.count < 2 && made.note.starts_with('é') && !made.is_paid);
    assert!(total(&[1, 2]).is_ok_and(|total| total > 1));
    assert!(first("a b").is_some() && rest("a").is_empty() && half(3.0) > 1.0);
    assert!(tail(&[1, 2]) == [2] && digits(3).contains(&2) && tokens(2).len() == 2);
    assert!(sorted(&[2, 1]).contains(&1) && index(&[1, 2]).len() == 2 && same(true));
}
"#,
    );
    let run = project.audit(PERTURB);
    expect![[r#"
        unnoticed  src/lib.rs:6:13: raise field count by 1 in order
        uninfected src/lib.rs:6:13: lower field count by 1 in order
        uninfected src/lib.rs:6:13: set field count to 0 in order
        caught     src/lib.rs:6:13: set field count to u8::MAX in order
        caught     src/lib.rs:6:26: empty field note in order
        unnoticed  src/lib.rs:6:26: cut the last character off field note in order
        caught     src/lib.rs:6:52: flip field is_paid in order
        unnoticed  src/lib.rs:9:21: raise total by 1 in total
        unnoticed  src/lib.rs:9:21: lower total by 1 in total
        caught     src/lib.rs:9:21: set total to i16::MIN in total
        caught     src/lib.rs:9:21: set total to i16::MAX in total
        unnoticed  src/lib.rs:10:36: raise the change to total by 1 in total
        caught     src/lib.rs:10:36: lower the change to total by 1 in total
        caught     src/lib.rs:10:36: set the change to total to 0 in total
        caught     src/lib.rs:10:36: set the change to total to i16::MIN in total
        caught     src/lib.rs:10:36: set the change to total to i16::MAX in total
        unnoticed  src/lib.rs:11:8: raise the value in the result by 1 in total
        unnoticed  src/lib.rs:11:8: lower the value in the result by 1 in total
        caught     src/lib.rs:11:8: set the value in the result to 0 in total
        caught     src/lib.rs:11:8: set the value in the result to i16::MIN in total
        unnoticed  src/lib.rs:11:8: set the value in the result to i16::MAX in total
        caught     src/lib.rs:13:45: set the result to None in first
        uninfected src/lib.rs:14:36: empty the result in rest
        uninfected src/lib.rs:14:36: cut the last character off the result in rest
        unnoticed  src/lib.rs:15:34: raise the result by 1 in half
        caught     src/lib.rs:15:34: lower the result by 1 in half
        caught     src/lib.rs:15:34: set the result to 0 in half
        caught     src/lib.rs:15:34: set the result to f32::MIN in half
        unnoticed  src/lib.rs:15:34: set the result to f32::MAX in half
        caught     src/lib.rs:16:38: drop an element of the result in tail
        caught     src/lib.rs:17:37: drop an element of the result in digits
        unnoticed  src/lib.rs:17:37: repeat an element of the result in digits
        caught     src/lib.rs:18:45: drop an element of the result in tokens
        unviable   src/lib.rs:18:45: repeat an element of the result in tokens
        unnoticed  src/lib.rs:19:47: drop an element of the result in sorted
        caught     src/lib.rs:20:49: drop an element of the result in index
        unreached  src/lib.rs:22:27: flip the result in unused
    "#]]
    .assert_eq(&run.table());
    let needs = text(run.mutant("set field count to 0 in order"), "needs");
    assert_eq!(needs, "an input where field count is not `0`");

    // The probes and the text are written apart, so each must be held to the other.
    for mutant in run.mutants() {
        let verdict = text(mutant, "verdict");
        if verdict != "unviable" {
            let name = text(mutant, "name");
            assert_eq!(project.passes_with(mutant), verdict != "caught", "{name}");
        }
    }
}

#[test]
fn it_is_off_by_default_and_changes_no_other_mutant() {
    let project = Project::library(
        "pub fn area(width: u32) -> u32 { let mut sides = 2; sides += 2; width * sides }
        pub fn count() { let mut turns = 0; while turns < 3 { turns += 1; } }
        #[test] fn works() { count(); assert_eq!(area(3), 12); }",
    );
    let usual = project.audit(&[]);
    assert!(
        usual
            .mutants()
            .iter()
            .all(|mutant| mutant["operator"] != "perturb")
    );

    let both = project.audit(&["--operators", "arithmetic,perturb"]);
    assert_eq!(both.verdict("set sides to u32::MAX in area"), "caught");
    // Nothing but the language's default gives this one a type.
    assert_eq!(both.verdict("lower turns by 1 in count"), "unnoticed");
    let name = "replace * with + in area";
    assert_eq!(both.mutant(name), usual.mutant(name));

    let listed = project.mantic(&["--list", "--operators=perturb", "-F", "raise sides"]);
    assert_eq!(listed.stdout, "src/lib.rs:1:50: raise sides by 1 in area\n");
}
