//! Which mutants cannot matter.

use super::*;

/// The places of the mutants that are taken to be equivalent, in a function with this `body`.
fn equivalents(body: &str) -> Vec<String> {
    let mutants = mutants_of(&format!("fn f() {{ {body}; go() }}"), 2024).mutants;
    let equivalent = mutants.into_iter().filter(|it| it.equivalence.is_some());
    equivalent.map(|mutant| mutant.description).collect()
}

#[test]
fn a_condition_rules_out_a_mutant_until_its_operands_may_change() {
    let is_ruled_out =
        |body: &str| equivalents(body).contains(&"replace > with >= in f".to_owned());
    for body in [
        "if a != b { g(a); h(a > b) }",
        "if b == a { return; } h(a > b)",
        "if a == b {} else { h(a > b) }",
        "h(s.len() != 0 && s.len() > 0)",
        "if a < 3 { h(a > 7) }",
    ] {
        assert!(is_ruled_out(body), "{body}");
    }
    for body in [
        "if a == b { g(); } h(a > b)",
        "if a != b { a += 1; h(a > b) }",
        "if a != b { let b = c; h(a > b) }",
        "if a != b { g(&mut a); h(a > b) }",
        "if a != b && step(&mut a) { h(a > b) }",
        "if a != b { loop { h(a > b); a = c; } }",
        "if s.n != b { s.grow(); h(s.n > b) }",
        "if s.n != b { grow(s); h(s.n > b) }",
        "if a != b { bump!(a); h(a > b) }",
        "if a != b || c { h(a > b) }",
        "if next() != b { h(next() > b) }",
    ] {
        assert!(!is_ruled_out(body), "{body}");
    }
}

#[test]
fn code_that_does_more_than_log_or_reserve_matters() {
    for body in [
        "let n = a + b; debug!(\"{n}\"); g(n)",
        "let n = g(a + b); debug!(\"{n}\")",
        "if !send() { warn!(\"lost\"); }",
        "if a < b { error!(\"may return\"); }",
        "v.reserve(a + b); unsafe { v.set_len(a) }",
        "self.reserve(a + b)",
        "if cfg!(test) && a { g(); }",
    ] {
        assert_eq!(equivalents(body), [""; 0], "{body}");
    }
}
