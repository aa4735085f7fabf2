//! The driver draws awkward input, and shrinks it whatever it comes from.

use arbitrary::{Arbitrary, Unstructured};
use mantic::{FailureKind, drive, oracle, strategy};
use proptest::collection::vec;
use proptest::strategy::Strategy;

use crate::outcome::panic_message;

#[derive(Arbitrary, Debug)]
struct Record {
    id: u32,
    balance: i64,
    tags: Vec<u16>,
}

fn port(input: &mut Unstructured<'_>) -> arbitrary::Result<u32> {
    input.int_in_range(0..=1_000_000)
}

/// Each operation fails for one kind of input.
#[oracle]
impl Awkward {
    pub fn line_end(text: &str) {
        assert!(!text.ends_with("\r\n"));
    }
    pub fn mark(letter: char) {
        assert!(letter != '\u{feff}');
    }
    pub fn long_text(text: &str) {
        assert!(text.len() < 1000);
    }
    pub fn long_list(bytes: &[u8]) {
        assert!(bytes.len() < 300 || bytes[299] < 7);
    }
    pub fn subnormal(number: f32) {
        assert!(!number.is_subnormal());
    }
    pub fn middling(number: u64) {
        assert!(!(600_000_000_000..1_000_000_000_000).contains(&number));
    }
    pub fn record(record: &Record) {
        let is_falling = matches!(record.tags[..], [first, second, ..] if first > second);
        assert!(record.id < 1000 || record.balance > -500 || !is_falling);
    }
    pub fn ranged(#[draw(port)] port: u32) {
        assert!(port < 70_001);
    }
    pub fn even(#[draw(strategy(vec((0..5000_u32).prop_map(|n| n * 2), 2..9)))] items: Vec<u32>) {
        assert!(items.iter().all(|item| item % 2 == 0 && *item < 999));
    }
}

#[track_caller]
fn check(operation: &str, expected: &str) -> String {
    let all = "line_end mark long_text long_list subnormal middling record ranged even";
    let others = all.split(' ').filter(|other| *other != operation);
    let driver = others.fold(drive::<Awkward>(), |driver, other| driver.weight(other, 0));
    let failure = driver.try_run().unwrap_err();
    let report = failure.to_string();
    assert_eq!(failure.kind(), FailureKind::Panic, "{report}");
    assert!(
        report.contains(&format!("Awkward::{operation}({expected}")),
        "{report}"
    );
    assert!(
        report.contains("after 1 call") && !report.contains("repeat"),
        "{report}"
    );
    report
}

#[test]
fn awkward_characters_and_numbers_are_drawn() {
    check("line_end", r#""\r\n")"#);
    check("mark", r"'\u{feff}')");
    check("subnormal", "");
    check("middling", "600000000000)");
}

#[test]
fn long_values_are_drawn_and_shrunk_to_the_boundary() {
    check("long_text", &format!("{:?})", "a".repeat(1000)));
    check("long_list", &format!("&*vec![{}7])", "0, ".repeat(299)));
}

#[test]
fn numbers_from_bytes_shrink_to_the_boundary() {
    let record = "&Record { id: 1000, balance: -500, tags: [1, 0] })";
    let report = check("record", record);
    assert!(report.contains(&format!("    // Awkward::record({record};\n    mantic::")));
    check("ranged", "70001)");
}

#[test]
fn a_strategy_shrinks_its_value_and_is_replayed() {
    let report = check("even", "vec![");
    assert!(
        report.contains("[0, 1000])") || report.contains("[1000, 0])"),
        "{report}"
    );
    let replayed = panic_message(|| drive::<Awkward>().replay("v1 even(@1'')"));
    let shrunk = panic_message(|| drive::<Awkward>().replay("v1 even(@1'ss')"));
    assert!(shrunk.len() < replayed.len(), "{replayed}{shrunk}");
}
