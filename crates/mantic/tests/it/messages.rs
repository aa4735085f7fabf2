//! The failure format.

use std::collections::HashSet;
use std::fmt::Debug;

use expect_test::expect;
use mantic::spec::{bag, distinct, exists, forall};
use mantic::{ensures, requires};

use crate::outcome::{panic_message, reports};

#[ensures(v.is_sorted(), bag(&*v) == old(bag(&*v)))]
fn sort<T: Ord + Clone + Debug>(v: &mut [T], fault: fn(&mut [T])) {
    v.sort();
    fault(v);
}

#[test]
fn a_correct_sort_passes() {
    let mut values = [3, 7, 1];
    sort(&mut values, |_| {});
    assert_eq!(values, [1, 3, 7]);
}

#[test]
fn unequal_bags_show_their_difference() {
    reports(
        || sort(&mut [3, 7, 1], |v| v[2] = 3),
        expect![[r#"
        Post-condition of sort violated: bag(&*v) == old(bag(&*v))
          at FILE:LINE
          only on the left:  3
          only on the right: 7"#]],
    );
}

#[ensures(bag(&ret) == bag(items))]
fn ends(items: &[u8]) -> Vec<u8> {
    vec![items[0], items[items.len() - 1]]
}

#[test]
fn a_bag_that_only_lacks_items_shows_just_those() {
    reports(
        || ends(&[1, 2, 3, 4]),
        expect![[r#"
        Post-condition of ends violated: bag(&ret) == bag(items)
          at FILE:LINE
          only on the right: 2, 3
          ret: [1, 4]
          items: [1, 2, 3, 4]"#]],
    );
    assert_eq!(format!("{:?}", bag(&[2, 1, 2])), "{1, 2, 2}");
}

#[test]
fn a_false_call_shows_its_receiver() {
    reports(
        || sort(&mut [3, 7, 1], <[u8]>::reverse),
        expect![[r#"
        Post-condition of sort violated: v.is_sorted()
          at FILE:LINE
          v: [7, 3, 1]"#]],
    );
}

#[test]
fn a_comparison_shows_operands_result_and_old_values() {
    #[ensures(ret.is_ok() -> *pos == old(*pos) + 1)]
    fn skip(pos: &mut usize) -> Result<(), ()> {
        *pos += 2;
        Ok(())
    }
    reports(
        || skip(&mut 4),
        expect![[r#"
        Post-condition of skip violated: ret.is_ok() -> *pos == old(*pos) + 1
          at FILE:LINE
          left:  6
          right: 5
          ret: Ok(())
          old(*pos): 4"#]],
    );
}

#[test]
fn a_precondition_shows_its_description_and_arguments() {
    #[requires(!s.is_empty(), "need input")]
    fn first(s: &str) -> u8 {
        s.as_bytes()[0]
    }
    assert_eq!(first("a"), b'a');
    reports(
        || first(""),
        expect![[r#"
        Pre-condition of first violated: need input: !s.is_empty()
          at FILE:LINE
          called from FILE:LINE
          s: """#]],
    );
}

#[test]
fn a_message_has_the_lines_of_the_condition_and_the_caller() {
    const BEFORE: u32 = line!();
    #[requires(n > 0)]
    #[requires(
        n > 1, // Each condition has a line of its own.
        n > 2
    )]
    fn large(n: u8) {}
    let (message, caller) = (panic_message(|| large(2)), line!());
    let (file, condition) = (file!(), BEFORE + 4);
    let places = format!("\n  at {file}:{condition}\n  called from {file}:{caller}\n");
    assert!(message.contains(&places), "{message}");
}

#[test]
fn a_condition_on_primitives_shows_the_same_as_any_other() {
    #[ensures(ret * ret <= n, old(*calls) + 1 == *calls)]
    fn root(n: u32, calls: &mut u8) -> u32 {
        *calls += 1;
        n / 2
    }
    assert_eq!(root(4, &mut 0), 2);
    reports(
        || root(9, &mut 0),
        expect![[r#"
        Post-condition of root violated: ret * ret <= n
          at FILE:LINE
          left:  16
          right: 9
          ret: 4"#]],
    );
}

#[test]
fn forall_shows_the_element_that_broke_it() {
    #[requires(forall(rows, |row| forall(row, |&cell| cell < limit)))]
    fn table(rows: &[Vec<u8>], limit: u8) {}
    table(&[vec![1], vec![]], 2);
    reports(
        || table(&[vec![1], vec![2, 3, 9]], 5),
        expect![[r#"
        Pre-condition of table violated: forall(rows, |row| forall(row, |&cell| cell < limit))
          at FILE:LINE
          called from FILE:LINE
          element at index 1: [2, 3, 9]
          element at index 2: 9
          left:  9
          right: 5"#]],
    );
}

#[test]
fn forall_shows_owned_elements_and_takes_named_predicates() {
    fn is_short(word: String) -> bool {
        word.len() < 4
    }
    #[requires(forall(text.split(' ').map(str::to_uppercase), is_short))]
    fn shout(text: &str) {}
    shout("a b");
    reports(
        || shout("a long b"),
        expect![[r#"
        Pre-condition of shout violated: forall(text.split(' ').map(str::to_uppercase), is_short)
          at FILE:LINE
          called from FILE:LINE
          element at index 1: "LONG""#]],
    );
}

#[test]
fn a_predicate_that_returns_early_still_fires() {
    #[requires(forall(v, |n| { if *n == 0 { return false; } 8 % n == 0 }))]
    fn divisors(v: &[u8]) {}
    divisors(&[1, 4]);
    reports(
        || divisors(&[1, 0]),
        expect![[r#"
        Pre-condition of divisors violated: forall(v, |n| { if *n == 0 { return false; } 8 % n == 0 })
          at FILE:LINE
          called from FILE:LINE"#]],
    );
}

#[test]
fn exists_and_distinct_show_the_collection() {
    #[requires(exists(ids, |id| *id == 0), distinct(ids))]
    fn register(ids: &[u8]) {}
    register(&[1, 0]);
    reports(
        || register(&[1, 2]),
        expect![[r#"
        Pre-condition of register violated: exists(ids, |id| *id == 0)
          at FILE:LINE
          called from FILE:LINE
          ids: [1, 2]"#]],
    );
    reports(
        || register(&[0, 2, 2]),
        expect![[r#"
        Pre-condition of register violated: distinct(ids)
          at FILE:LINE
          called from FILE:LINE
          ids: [0, 2, 2]"#]],
    );
}

#[test]
fn only_the_false_half_of_a_conjunction_is_shown() {
    #[requires(low <= n && n < high)]
    fn within(low: u8, n: u8, high: u8) {}
    within(1, 1, 2);
    reports(
        || within(1, 9, 5),
        expect![[r#"
        Pre-condition of within violated: low <= n && n < high
          at FILE:LINE
          called from FILE:LINE
          left:  9
          right: 5"#]],
    );
}

#[test]
fn a_value_without_debug_shows_its_type() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Clone)]
    struct Secret(u8);
    #[ensures(ret == None, bag(v) == bag([]))]
    fn leak(v: &[Secret]) -> Option<Secret> {
        v.get(1).cloned()
    }
    assert!(leak(&[]).is_none());
    reports(
        || leak(&[Secret(1), Secret(2)]),
        expect![[r#"
        Post-condition of leak violated: ret == None
          at FILE:LINE
          left:  <core::option::Option<it::messages::a_value_without_debug_shows_its_type::Secret>>
          right: <core::option::Option<it::messages::a_value_without_debug_shows_its_type::Secret>>"#]],
    );
    reports(
        || leak(&[Secret(1)]),
        expect![[r#"
        Post-condition of leak violated: bag(v) == bag([])
          at FILE:LINE
          left:  <mantic::spec::bag::Bag<it::messages::a_value_without_debug_shows_its_type::Secret>>
          right: <mantic::spec::bag::Bag<it::messages::a_value_without_debug_shows_its_type::Secret>>
          v: <&[it::messages::a_value_without_debug_shows_its_type::Secret]>"#]],
    );
}

#[test]
fn a_long_value_is_cut_between_characters() {
    #[requires(text.is_empty())]
    fn blank(text: &str) {}
    let message = panic_message(|| blank(&"é".repeat(100_000)));
    assert!(message.ends_with(&format!("text: \"{}... (cut)", "é".repeat(399))));
}

#[test]
fn the_users_text_stays_text() {
    #[requires(s != "{s} {}", "no {braces}, \"quotes\" or %s\n  on two lines")]
    fn plain(s: &str) {}
    #[requires(matches!(n, 1 | 2) || { n > 5 }, "{n} {}")]
    const fn small(n: u8) {}
    reports(
        || plain("{s} {}"),
        expect![[r#"
        Pre-condition of plain violated: no {braces}, "quotes" or %s on two lines: s != "{s} {}"
          at FILE:LINE
          called from FILE:LINE
          left:  "{s} {}"
          right: "{s} {}""#]],
    );
    reports(
        || small(3),
        expect![[r#"
        Pre-condition of small violated: {n} {}: matches!(n, 1 | 2) || { n > 5 }
          at FILE:LINE"#]],
    );
}

#[test]
fn a_condition_on_several_lines_is_printed_on_one() {
    #[requires(
        words
            .iter()
            .all(|word| {
                word.len() > 1
            })
    )]
    fn long(words: &[&str]) {}
    reports(
        || long(&["a"]),
        expect![[r#"
        Pre-condition of long violated: words.iter().all(|word| { word.len() > 1 })
          at FILE:LINE
          called from FILE:LINE
          words: ["a"]"#]],
    );
}

#[test]
fn a_panic_in_old_is_named() {
    #[ensures(ret.is_some() -> ret == Some(old(v[0])))]
    fn head(v: &[u8]) -> Option<u8> {
        v.first().copied()
    }
    assert_eq!(head(&[4]), Some(4));
    reports(
        || head(&[]),
        expect![[r#"
        Post-condition of head could not be checked: old(v[0]) panicked: index out of bounds: the len is 0 but the index is 0
          at FILE:LINE
          `old(..)` is evaluated on entry to every call, even behind `->` or `&&`; use a form that cannot panic, such as `get(i)` for `[i]`"#]],
    );
}

#[test]
fn an_old_value_is_shown_unless_the_condition_consumed_it() {
    #[ensures(set.len() == old(set.clone()).len() + 1)]
    fn add(set: &mut HashSet<u8>, n: u8) {
        set.insert(n);
    }
    #[ensures(*text == old(text.clone()) + "!")]
    fn exclaim(text: &mut String) {
        text.push('?');
    }
    reports(
        || add(&mut HashSet::from([1]), 1),
        expect![[r#"
        Post-condition of add violated: set.len() == old(set.clone()).len() + 1
          at FILE:LINE
          left:  1
          right: 2
          old(set.clone()): {1}"#]],
    );
    reports(
        || exclaim(&mut "a".to_owned()),
        expect![[r#"
        Post-condition of exclaim violated: *text == old(text.clone()) + "!"
          at FILE:LINE
          left:  "a?"
          right: "a!"
          old(text.clone()): <given to the condition>"#]],
    );
}
