use expect_test::expect;

use super::rustc_messages::{CompileError, ErrorKind};
use super::*;
use crate::mutate::{FileContext, Rules, Selection, find_mutants};
use crate::syntax::SourceText;

fn file(text: &str) -> FileInstrumentation {
    let found = find_mutants(&FileContext {
        package: "shop",
        name: "lib.rs",
        source: SourceText::new(text),
        edition: 2024,
        cfg: &[],
        rules: &Rules::default(),
    });
    FileInstrumentation {
        text: text.to_owned(),
        edition: 2024,
        schema: Schema::new(found, &Selection::default().compile().unwrap()),
        injections: Injections::default(),
    }
}

/// Applies the fixes for `errors`, each of which points at the last place that has its text.
/// Returns the mutants that are then excluded.
fn fix(file: &mut FileInstrumentation, errors: Vec<(ErrorKind, &str)>) -> Vec<String> {
    let compiled = file.instrument();
    let locate = |(kind, code): (ErrorKind, &str)| {
        let start = compiled.text.rfind(code).unwrap();
        CompileError {
            kind,
            primary: Some(start..start + code.len()),
            others: Vec::new(),
        }
    };
    let errors: Vec<CompileError> = errors.into_iter().map(locate).collect();
    for fix in blame(file, &compiled, &errors) {
        file.apply(fix);
    }
    let mutants = file.schema.found.mutants.iter();
    mutants
        .filter_map(|mutant| {
            Some(format!(
                "{:?}: {}",
                mutant.exclusion.as_ref()?,
                mutant.description
            ))
        })
        .collect()
}

const SUM: &str = "fn f(a: A, b: B) -> C { a + b }";

#[test]
fn every_mutant_is_an_arm_beside_the_original() {
    let text = "fn is_adult(age: u8) -> bool {\n    age >= 18\n}\n";
    expect![[r#"
        fn is_adult(age: u8) -> bool {::__mantic::visit(1471);match ::__mantic::switch(0, 2) { 0 => {}, 1 => return true, 2 => return false, _ => ::__mantic::absent() };
            (match (&(age ), &( 18)) { (__l, __r) => match { if ::__mantic::can_compare(4, 1, &(__l, __r)) { ::__mantic::condition(4, 1, (*__l >= *__r) != (*__l >= 17)); } ::__mantic::enter(4, 1) } { 0 => match ::__mantic::compare(2, ::__mantic::Op::Ge, __l, __r) { 0 => *__l >= *__r, 1 => *__l < *__r, 2 => *__l > *__r, _ => ::__mantic::absent() }, 1 => *__l >= 17, _ => ::__mantic::absent() } })
        }
    "#]].assert_eq(&file(text).instrument().text);
}

#[test]
fn an_error_in_an_arm_makes_only_that_mutant_unviable() {
    let excluded = fix(&mut file(SUM), vec![(ErrorKind::Other, "__l * __r")]);
    assert_eq!(excluded, ["Unviable: replace + with * in f"]);
}

#[test]
fn a_mutant_of_another_type_is_left_to_be_built_alone() {
    let excluded = fix(
        &mut file(SUM),
        vec![(ErrorKind::IncompatibleArms, "__l - __r")],
    );
    assert_eq!(excluded, ["NoProbe: replace + with - in f"]);
}

#[test]
fn a_probe_that_fails_itself_is_simplified_and_its_mutants_are_not_blamed() {
    let mut file = file(SUM);
    let errors = ["__l + __r", "__l * __r"].map(|code| (ErrorKind::Other, code));
    assert_eq!(fix(&mut file, errors.into()), [""; 0]);
    assert!(file.instrument().text.contains("0 => a + b"));
}

#[test]
fn the_only_assignment_after_a_move_cannot_be_deleted() {
    let mut file = file("fn f(mut v: V) { g(v); v = h(); k(v) }");
    let moved = ErrorKind::UsedAfterMove("v".to_owned(), None);
    let excluded = fix(&mut file, vec![(moved, "k(v)")]);
    assert_eq!(excluded, ["Unviable: delete statement v = h() in f"]);
}

#[test]
fn an_unexplained_error_costs_its_function_one_kind_of_probe_in_each_round() {
    let mut file = file("fn f() -> Wrong { g(|| a); h(); }");
    let mut round = || {
        let excluded = fix(&mut file, vec![(ErrorKind::Other, "Wrong")]);
        (excluded.len(), file.instrument().text.contains("tick"))
    };
    // The last statement, the other statement, the body, and then the closure's step.
    let rounds = [round(), round(), round(), round()];
    assert_eq!(rounds, [(1, true), (2, true), (3, true), (3, false)]);
}
