//! The language inside an attribute.

use std::cell::Cell;
use std::collections::HashMap;

use mantic::spec::forall;
use mantic::{ensures, invariant, requires};

use crate::outcome::fires;

const PRE: &str = "Pre-condition of";
const POST: &str = "Post-condition of";

#[test]
fn implication_binds_loosest_and_to_the_right() {
    #[requires(a || b -> c -> d)]
    fn implied(a: bool, b: bool, c: bool, d: bool) {}
    for bits in 0..16 {
        let [a, b, c, d] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        if (a || b) && c && !d {
            fires(PRE, || implied(a, b, c, d));
        } else {
            implied(a, b, c, d);
        }
    }
}

#[test]
fn implication_works_in_closures_guards_and_macros() {
    #[requires(v.iter().all(|n| *n > 9 -> n % 2 == 0))]
    #[requires(matches!(v.first(), Some(n) if *n < 5 -> *n == 1))]
    #[requires(if v.len() > 2 -> v[2] == 0 { true } else { v.is_empty() })]
    #[requires(format!("{}", v.len() == 2 -> v[1] != 7) == "true")]
    fn odd_rules(v: &[u8]) {}
    odd_rules(&[1, 10, 0]);
    for broken in [&[11][..], &[2], &[1, 1, 1], &[1, 7]] {
        fires(PRE, || odd_rules(broken));
    }
}

#[test]
fn a_return_type_is_no_implication() {
    #[requires({ fn apply<F: Fn(u8) -> bool>(f: F, n: u8) -> bool { f(n) } apply(|n| n != 1, n) })]
    #[requires([n].iter().all(|n| -> bool { *n != 2 }))]
    #[requires((u8::is_power_of_two as fn(u8) -> bool)(n) -> n != 4)]
    fn picky(n: u8) {}
    picky(8);
    for broken in [1, 2, 4] {
        fires(PRE, || picky(broken));
    }
}

#[test]
fn commas_in_generics_and_closures_do_not_split_a_condition() {
    #[ensures(ret != HashMap::<u8, u8>::new(), ret.keys().fold(0, |a, b| a | b) > 0)]
    fn table(keys: &[u8]) -> HashMap<u8, u8> {
        keys.iter().map(|key| (*key, 0)).collect()
    }
    assert_eq!(table(&[1]).len(), 1);
    fires(POST, || table(&[]));
    fires(POST, || table(&[0]));
}

#[test]
fn old_is_found_in_macros_ranges_and_closures() {
    #[ensures(matches!(v.len() - old(v.len()), 1))]
    #[ensures(forall(0..old(v.len()), |i| v[i] == old(v.clone())[i]))]
    fn grow(v: &mut Vec<u8>, change: fn(&mut Vec<u8>)) {
        change(v);
    }
    grow(&mut vec![1, 2], |v| v.push(3));
    fires(POST, || grow(&mut vec![1], |v| v.extend([2, 3])));
    fires(POST, || grow(&mut vec![1], |v| v.insert(0, 3)));
}

#[test]
fn old_runs_once_after_the_preconditions() {
    #[ensures(old(calls.replace(calls.get() + 1)) == 0)]
    #[requires(is_allowed)]
    fn counted(calls: &Cell<u8>, is_allowed: bool) {}
    let calls = Cell::new(0);
    fires(PRE, || counted(&calls, false));
    assert_eq!(calls.get(), 0);
    counted(&calls, true);
    assert_eq!(calls.get(), 1);
}

#[test]
fn unchanged_is_a_frame_condition() {
    #[ensures(unchanged(pair.0))]
    fn edit(pair: &mut (String, u8), suffix: &str) {
        pair.0.push_str(suffix);
        pair.1 += 1;
    }
    edit(&mut (String::new(), 0), "");
    fires(POST, || edit(&mut (String::new(), 0), "x"));
}

#[test]
fn a_method_or_path_named_old_is_the_users_own() {
    struct Age(u8);
    impl Age {
        fn old(&self) -> bool {
            self.0 > 80
        }
    }
    #[requires(age.old(), Age::old(age))]
    fn retire(age: &Age) {}
    retire(&Age(90));
    fires(PRE, || retire(&Age(9)));
}

#[test]
fn a_clause_calls_functions_without_checking_them() {
    #[ensures(ret != is_odd(n))]
    fn is_even(n: u8) -> bool {
        n.is_multiple_of(2)
    }
    #[ensures(ret != is_even(n))]
    fn is_odd(n: u8) -> bool {
        n % 4 == 1
    }
    assert!(is_even(2) && is_odd(1));
    fires("Post-condition of is_odd", || is_odd(3));
}

#[test]
fn a_clause_on_primitives_is_quiet_inside_another_clause() {
    #[requires(n > 0)]
    fn twice(n: u8) -> u8 {
        n * 2
    }
    #[ensures(ret == twice(n))]
    fn double(n: u8) -> u8 {
        n + n
    }
    assert_eq!(double(0), 0);
    fires(PRE, || twice(0));
}

#[test]
fn checks_resume_after_a_clause_panics() {
    #[requires(v[0] > 0)]
    fn positive(v: &[u8]) {}
    fires("index out of bounds", || positive(&[]));
    fires(PRE, || positive(&[0]));
}

#[test]
fn a_clause_may_borrow_an_argument_mutably() {
    #[requires(items.peek() == Some(&1))]
    fn take_one(items: &mut std::iter::Peekable<std::ops::Range<u8>>) {
        items.next();
    }
    take_one(&mut (1..3).peekable());
    fires(PRE, || take_one(&mut (2..3).peekable()));
}

#[test]
fn operands_are_inferred_as_in_plain_rust() {
    #[ensures(ret.0 == v.iter().sum::<u32>(), ret.1 == None, *name == *"sum", ret.0 < 1 << 20)]
    fn total(v: &[u32], name: &str) -> (u32, Option<u8>) {
        (v.iter().take(2).sum(), None)
    }
    assert_eq!(total(&[1, 2], "sum").0, 3);
    fires(POST, || total(&[1, 2, 3], "sum"));
}

#[test]
fn an_invariant_on_a_function_holds_before_and_after() {
    #[invariant(n.is_multiple_of(2))]
    fn add(n: &mut u8, step: u8) {
        *n += step;
    }
    add(&mut 0, 2);
    fires("Invariant (as pre-condition) of add violated", || {
        add(&mut 1, 1)
    });
    fires("Invariant (as post-condition) of add violated", || {
        add(&mut 0, 1)
    });
}

#[test]
fn generated_names_do_not_meet_the_users() {
    #[requires(left < right, holds, caller == output)]
    #[ensures(ret == old(saved) + left, forall(0..1, |i| i < element))]
    fn clash([left, right, saved, element, caller, output]: [u8; 6], holds: bool) -> u8 {
        saved + left
    }
    assert_eq!(clash([1, 2, 3, 1, 5, 5], true), 4);
    fires(PRE, || clash([1, 2, 3, 1, 5, 6], true));
}

#[test]
fn a_macro_may_write_the_function_or_the_clause() {
    macro_rules! doubler {
        ($name:ident, $n:ident: $ty:ty, $promise:expr) => {
            #[requires($n < 100, "too large")]
            #[ensures($promise)]
            fn $name($n: $ty) -> $ty {
                $n * 2
            }
        };
    }
    doubler!(double, n: u8, ret > n);
    assert_eq!(double(2), 4);
    fires(
        "Pre-condition of double violated: too large: n < 100",
        || double(100),
    );
    fires("Post-condition of double violated: ret > n", || double(0));
}

#[test]
fn attributes_may_be_qualified_renamed_or_conditional() {
    use mantic::requires as pre;
    #[mantic::ensures(ret != 2)]
    #[pre(n != 0)]
    #[cfg_attr(test, ensures(ret != 3))]
    #[cfg_attr(not(test), ensures(false))]
    fn same(n: u8) -> u8 {
        n
    }
    assert_eq!(same(1), 1);
    fires(PRE, || same(0));
    fires(POST, || same(2));
    fires(POST, || same(3));
}
