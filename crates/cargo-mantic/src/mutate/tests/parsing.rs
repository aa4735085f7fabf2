//! Old, broken and huge files.

use super::*;

#[test]
fn old_editions_are_understood() {
    let text =
        "#!/usr/bin/env run\nfn async(dyn: Box<Fn(u8) -> u8>, f: &mut FnMut()) { try!(dyn(1)) }";
    expect![[r#"
        lib.rs:2:53: replace r#async with ()
        lib.rs:2:62: replace 1 with 2 in r#async
    "#]]
    .assert_eq(&listing(text, 2015));
}

#[test]
fn a_parameter_of_2015_needs_no_name() {
    let text = "trait T { fn f<F: Fn(u8) -> u8>(&self, F, Map<u8, u8>, n: u8); fn g(&self) { x } }";
    assert_eq!(listing(text, 2015), "lib.rs:1:78: replace T::g with ()\n");
}

#[test]
fn an_item_that_cannot_be_parsed_costs_only_its_own_mutants() {
    check(
        "fn a() { x }\nfn b() { let = ; }\nfn c() { x }",
        expect![[r#"
            lib.rs:1:10: replace a with ()
            lib.rs:3:10: replace c with ()
            not judged: lib.rs:2: this item cannot be parsed: expected one of: identifier, `::`, `<`, `_`, literal, `const`, `ref`, `mut`, `&`, parentheses, square brackets, `..`, `const`
        "#]],
    );
}

#[test]
fn absurd_nesting_is_refused() {
    let brackets = format!(
        "fn f() {{ {}1{} }}",
        "(".repeat(100_000),
        ")".repeat(100_000)
    );
    check(
        &brackets,
        expect![[r#"
            not judged: lib.rs: line 1 nests more than 256 brackets
        "#]],
    );
    check(
        &format!("fn f() {{ {}a }}", "!".repeat(100_000)),
        expect![[r#"
            not judged: lib.rs: an expression at line 1 nests more than 10000 tokens
        "#]],
    );
    check(
        &format!(
            "type T = {}u8{};",
            "A<u8, ".repeat(50_000),
            ">".repeat(50_000)
        ),
        expect![[r#"
            not judged: lib.rs: an expression at line 1 nests more than 10000 tokens
        "#]],
    );
}

#[test]
fn long_flat_code_is_not_taken_for_nesting() {
    let table = format!("fn f() -> u8 {{ g([{}]) }}", "1, ".repeat(50_000));
    assert_eq!(mutants_of(&table, 2021).mutants.len(), 2);
    assert_eq!(
        mutants_of(&"fn f() { x } ".repeat(5_000), 2021)
            .mutants
            .len(),
        5_000
    );
}
