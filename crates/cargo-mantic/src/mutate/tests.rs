use cargo_metadata::cargo_platform::Cfg;
use expect_test::{Expect, expect};

use super::*;
use crate::syntax::{SourceText, on_large_stack};

fn mutants_of(text: &str, edition: u16) -> FileMutants {
    mutants_in("lib.rs", text, edition, false)
}

fn mutants_in(name: &str, text: &str, edition: u16, perturb: bool) -> FileMutants {
    let cfg: Vec<Cfg> = ["unix", r#"feature="on""#]
        .map(|option| option.parse().unwrap())
        .into();
    let rules = Rules {
        perturb,
        like_cargo_mutants: false,
        skip_calls: vec!["with_capacity".to_owned()],
        error_values: vec!["Failure".to_owned()],
    };
    let file = FileContext {
        package: "shop",
        name,
        source: SourceText::new(text),
        edition,
        cfg: &cfg,
        rules: &rules,
    };
    on_large_stack(|| find_mutants(&file)).unwrap()
}

fn listing(text: &str, edition: u16) -> String {
    let found = mutants_of(text, edition);
    let mut lines = String::new();
    for (index, mutant) in found.mutants.iter().enumerate() {
        if !found.inactive.contains(&index) {
            let exclusion = mutant
                .exclusion
                .as_ref()
                .map_or(String::new(), |exclusion| format!(" [{exclusion:?}]"));
            lines += &format!("{}{exclusion}\n", mutant.name());
        }
    }
    lines.extend(found.gaps.iter().map(|gap| format!("not judged: {gap}\n")));
    lines.extend(found.warnings.iter().map(|it| format!("warning: {it}\n")));
    lines
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&listing(text, 2024));
}

#[test]
fn operators_have_the_names_that_cargo_mutants_gives_them() {
    check(
        "fn f(a: i32, b: i32) { g(a + b, a % b, a ^ b, a << b, a < b, a >= b, a != b, -a, !(p && q)) }",
        expect![[r#"
            lib.rs:1:24: replace f with ()
            lib.rs:1:28: replace + with - in f
            lib.rs:1:28: replace + with * in f
            lib.rs:1:35: replace % with / in f
            lib.rs:1:35: replace % with + in f
            lib.rs:1:42: replace ^ with | in f
            lib.rs:1:42: replace ^ with & in f
            lib.rs:1:49: replace << with >> in f
            lib.rs:1:57: replace < with == in f
            lib.rs:1:57: replace < with > in f
            lib.rs:1:57: replace < with <= in f
            lib.rs:1:64: replace >= with < in f
            lib.rs:1:64: replace >= with > in f
            lib.rs:1:72: replace != with == in f
            lib.rs:1:78: delete - in f
            lib.rs:1:82: delete ! in f
            lib.rs:1:86: replace && with || in f
        "#]],
    );
}

#[test]
fn bodies_are_replaced_with_values_of_the_return_type() {
    check(
        "fn a() -> Result<Option<bool>, E> { x }
fn b() -> (u8, &'static str) { x }
fn c() -> impl Iterator<Item = String> { x }
fn d() -> &mut [Cow<'_, str>] { x }
fn e() -> HashMap<K, bool> { x }
fn f() -> ! { x }
fn g() -> bool { true }
fn empty() {}",
        expect![[r#"
            lib.rs:1:37: replace a -> Result<Option<bool>, E> with Ok(None)
            lib.rs:1:37: replace a -> Result<Option<bool>, E> with Ok(Some(true))
            lib.rs:1:37: replace a -> Result<Option<bool>, E> with Ok(Some(false))
            lib.rs:1:37: replace a -> Result<Option<bool>, E> with Err(Failure)
            lib.rs:2:32: replace b -> (u8, &'static str) with (0, "")
            lib.rs:2:32: replace b -> (u8, &'static str) with (0, "xyzzy")
            lib.rs:2:32: replace b -> (u8, &'static str) with (1, "")
            lib.rs:2:32: replace b -> (u8, &'static str) with (1, "xyzzy")
            lib.rs:3:42: replace c -> impl Iterator<Item = String> with ::std::iter::empty()
            lib.rs:3:42: replace c -> impl Iterator<Item = String> with ::std::iter::once(String::new())
            lib.rs:3:42: replace c -> impl Iterator<Item = String> with ::std::iter::once("xyzzy".into())
            lib.rs:4:33: replace d -> &mut[Cow<'_, str>] with Vec::leak(Vec::new())
            lib.rs:4:33: replace d -> &mut[Cow<'_, str>] with Vec::leak(vec![Cow::Borrowed("")])
            lib.rs:4:33: replace d -> &mut[Cow<'_, str>] with Vec::leak(vec![Cow::Owned("".to_owned())])
            lib.rs:4:33: replace d -> &mut[Cow<'_, str>] with Vec::leak(vec![Cow::Borrowed("xyzzy")])
            lib.rs:4:33: replace d -> &mut[Cow<'_, str>] with Vec::leak(vec![Cow::Owned("xyzzy".to_owned())])
            lib.rs:5:30: replace e -> HashMap<K, bool> with HashMap::new()
            lib.rs:5:30: replace e -> HashMap<K, bool> with HashMap::from_iter([(Default::default(), true)])
            lib.rs:5:30: replace e -> HashMap<K, bool> with HashMap::from_iter([(Default::default(), false)])
            lib.rs:7:18: replace g -> bool with false
        "#]],
    );
}

#[test]
fn functions_are_named_after_what_encloses_them() {
    check(
        "mod m { impl<T> Stack<T> { fn pop(&self) { fn inner() { x } } } }
impl<'a> fmt::Display for &'a Stack<u8> { fn fmt(&self) { x } }
trait Shape { fn area(&self) { x } fn required(&self); }",
        expect![[r#"
            lib.rs:1:44: replace m::Stack<T>::pop with ()
            lib.rs:1:57: replace m::Stack<T>::pop::inner with ()
            lib.rs:2:59: replace <impl fmt::Display for &'a Stack<u8>>::fmt with ()
            lib.rs:3:32: replace Shape::area with ()
        "#]],
    );
}

#[test]
fn constructors_keep_their_bodies_but_not_their_operators() {
    check(
        "impl S { fn new() -> S { S(!0) } } impl Default for S { fn default() -> S { S(-1) } }",
        expect![[r#"
            lib.rs:1:28: delete ! in S::new
            lib.rs:1:29: replace 0 with 1 in S::new
            lib.rs:1:79: delete - in <impl Default for S>::default
            lib.rs:1:80: replace 1 with 2 in <impl Default for S>::default
        "#]],
    );
}

#[test]
fn arms_guards_and_fields_are_deleted_where_the_rest_can_stand_in() {
    check(
        "impl S { fn new() {
match x { A | B => 1, C(n) if ready(n) => 2, _ => 3 };
match x { A => 1, B => 2 };
S { a: 1, b, ..base }; S { a: 1 }
} }",
        expect![[r#"
            lib.rs:2:11: delete match arm A | B in S::new
            lib.rs:2:20: replace 1 with 2 in S::new
            lib.rs:2:31: replace match guard ready(n) with false in S::new
            lib.rs:2:31: replace match guard ready(n) with true in S::new
            lib.rs:2:43: replace 2 with 1 in S::new
            lib.rs:2:51: replace 3 with 2 in S::new
            lib.rs:3:16: replace 1 with 2 in S::new
            lib.rs:3:24: replace 2 with 1 in S::new
            lib.rs:4:5: delete field a from struct S expression in S::new
            lib.rs:4:11: delete field b from struct S expression in S::new
            lib.rs:4:8: replace 1 with 2 in S::new
            lib.rs:4:31: replace 1 with 2 in S::new
        "#]],
    );
}

#[test]
fn conditions_are_forced_and_statements_deleted() {
    check(
        "fn f() {
if ready() { self.count = 0; } else if let Some(x) = y && x { send(x).await?; }
while more { drop(guard); let z = g(); assert!(z); }
if cfg!(unix) {}
}
fn only() { g(); }",
        expect![[r#"
            lib.rs:2:1: replace f with ()
            lib.rs:2:4: replace condition ready() with false in f
            lib.rs:2:4: replace condition ready() with true in f
            lib.rs:2:14: delete statement self.count = 0 in f
            lib.rs:2:27: replace 0 with 1 in f
            lib.rs:2:56: replace && with || in f [Unviable]
            lib.rs:2:63: delete statement send(x).await? in f
            lib.rs:2:76: ignore the error of send(x).await in f
            lib.rs:3:7: replace condition more with false in f
            lib.rs:6:13: replace only with ()
        "#]],
    );
}

#[test]
fn test_code_and_code_for_other_builds_have_no_mutants() {
    check(
        r#"#[test] fn a() { x }
#[tokio::test] async fn b() { x }
#[cfg(test)] mod tests { fn c() { x } }
#[cfg(any(test, feature = "off"))] fn d() { x }
#[cfg_attr(unix, cfg(windows))] fn e() { x }
#[cfg(all(unix, feature = "on", not(test),))] fn kept() { #[cfg(windows)] g(); #[cfg(windows)] { h(); } }
unsafe fn f() { x }
#[mantic::oracle] impl Checked { fn g() { x } }"#,
        expect![[r#"
            lib.rs:6:59: replace kept with ()
            lib.rs:7:17: replace f with ()
        "#]],
    );
}

#[test]
fn a_contract_is_never_mutated() {
    check(
        "#[requires(a < b + 1)] #[ensures(ret == a)] fn f() {}",
        expect![],
    );
}

#[test]
fn skipped_code_keeps_its_reason() {
    check(
        "#[cfg_attr(test, mutants::skip)] fn a() { x }
/// Docs.
// mantic: skip only logs
#[inline]
fn b() { x }
impl S { fn new() {
    // mantic: skip a hint
    let v = !a;
    Vec::with_capacity(!b);
} }
// mantic: skip nothing here
struct T;
const C: u8 = !0; // mantic: skip too late",
        expect![[r#"
            lib.rs:1:43: replace a with () [Suppressed("marked #[mutants::skip]")]
            lib.rs:5:10: replace b with () [Suppressed("only logs")]
            lib.rs:8:13: delete ! in S::new [Suppressed("a hint")]
            lib.rs:9:5: delete statement Vec::with_capacity(!b) in S::new
            lib.rs:13:15: delete ! [CompileTime]
            warning: the `mantic: skip` comment at lib.rs:11 skips no mutant; remove it, or put it on a line of its own above a statement or item
            warning: the `mantic: skip` comment at lib.rs:13 skips no mutant; remove it, or put it on a line of its own above a statement or item
        "#]],
    );
}

#[test]
fn only_the_compiler_runs_constants_but_not_the_closures_in_them() {
    check(
        "const A: [u8; !0] = [0; -1]; static B: Lazy<bool> = Lazy::new(|| !ready()); enum E { V = -1 }",
        expect![[r#"
            lib.rs:1:15: delete ! [CompileTime]
            lib.rs:1:25: delete - [CompileTime]
            lib.rs:1:66: delete !
            lib.rs:1:90: delete - [CompileTime]
        "#]],
    );
}

#[test]
fn a_swap_that_would_not_parse_is_unviable() {
    check(
        "const A: bool = a as u8 > b as u8 >> 1;",
        expect![[r#"
        lib.rs:1:25: replace > with == [CompileTime]
        lib.rs:1:25: replace > with < [Unviable]
        lib.rs:1:25: replace > with >= [CompileTime]
        lib.rs:1:35: replace >> with << [Unviable]
    "#]],
    );
}

#[test]
fn line_endings_and_a_byte_order_mark_change_no_name_or_id() {
    let plain = "fn größe() -> bool {\n    \"é\" == a\n        && b\n}\n";
    let saved = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let names = |text: &str| -> Vec<(String, String)> {
        mutants_of(text, 2021)
            .mutants
            .iter()
            .map(|mutant| (mutant.id.clone(), mutant.name()))
            .collect()
    };
    assert_eq!(names(&saved), names(plain));
    assert!(
        names(plain)
            .iter()
            .any(|(_, name)| name == "lib.rs:2:9: replace == with != in größe")
    );
}

#[test]
fn ids_are_unique_and_survive_edits_to_other_items() {
    let ids = |text: &str| -> Vec<String> {
        let mutants = mutants_of(text, 2021).mutants;
        mutants
            .into_iter()
            .filter(|m| m.function.as_deref() == Some("f"))
            .map(|m| m.id)
            .collect()
    };
    let twins =
        "#[cfg(unix)] fn f() -> u8 { a + a + a } #[cfg(windows)] fn f() -> u8 { a + a + a }";
    let mut before = ids(twins);
    assert_eq!(ids(&format!("fn g() -> u8 {{ 1 + 2 }}\n\n{twins}")), before);
    before.sort();
    before.dedup();
    assert_eq!(before.len(), 12);
}

/// The ids of the mutants whose description has `part`, in a function with this `body`.
fn ids_in_body(body: &str, part: &str) -> Vec<String> {
    let mutants = mutants_of(&format!("fn f() {{ {body} }}"), 2024).mutants;
    let wanted = mutants.into_iter().filter(|it| it.name().contains(part));
    wanted.map(|mutant| mutant.id).collect()
}

#[test]
fn an_id_survives_layout_and_edits_to_other_statements() {
    let ids = ids_in_body("v.reserve(8); put(a + b, c);", "+ with");
    assert_eq!(ids.len(), 2);
    let edited = "if x < y { go(); }\n// Why.\nput(\n    a + b,\n    c,\n);\nv.sort();";
    assert_eq!(ids_in_body(edited, "+ with"), ids);
}

#[test]
fn an_id_never_passes_to_another_mutant() {
    let lapses = |before: &str, after: &str, part: &str| {
        let gone = &ids_in_body(before, part)[0];
        !ids_in_body(after, "").contains(gone)
    };
    assert!(lapses(
        "v.reserve(8); v.sort(); x",
        "v.sort(); x",
        "reserve"
    ));
    assert!(lapses("put(a + b)", "put(a + c)", "+ with -"));
    let twins = "v.pop(); look(); v.pop(); x";
    assert!(lapses(twins, "look(); v.pop(); x", "v.pop"));
}

#[test]
fn the_ids_of_the_first_release_mean_the_same_mutants() {
    let source = include_str!("../../tests/formats/ids-1.rs");
    let mutants = mutants_in("src/lib.rs", source, 2024, true).mutants;
    for line in include_str!("../../tests/formats/ids-1.txt").lines() {
        let (id, name) = line.split_once(' ').unwrap();
        let mut meant = mutants
            .iter()
            .filter(|it| it.former_id.as_deref() == Some(id));
        let mutant = meant.next().unwrap_or_else(|| panic!("{line} is lost"));
        assert!(meant.next().is_none(), "{line} is ambiguous");
        // A `perturb` mutant is described only once the compiler has named its type.
        let place = format!("src/lib.rs:{}:{}:", mutant.start.line, mutant.start.column);
        let is_perturb = mutant.operator == Operator::Perturb;
        assert!(
            is_perturb && name.starts_with(&place) || mutant.name() == name,
            "{line}"
        );
    }
}

#[test]
fn only_an_attribute_that_is_named_for_tests_marks_one() {
    let text = "#[latest] fn a() -> bool { x } #[tokio::test] fn b() -> bool { x }
        #[wasm_bindgen_test] fn c() -> bool { x } #[rstest] fn d() -> bool { x }";
    let mutants = mutants_of(text, 2024).mutants;
    let functions = mutants.iter().filter_map(|it| it.function.as_deref());
    assert_eq!(Vec::from_iter(functions), ["a", "a"]);
}

#[test]
fn an_attribute_can_skip_the_mutants_whose_names_match() {
    let text = r#"#[cfg_attr(test, mutants::exclude_re("with true"))] fn a() -> bool { x }"#;
    let mutants = mutants_of(text, 2024).mutants;
    let skipped = mutants
        .iter()
        .map(|it| (&*it.replacement, it.exclusion.is_some()));
    assert_eq!(Vec::from_iter(skipped), [("true", true), ("false", false)]);
}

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

#[test]
fn a_probe_in_a_rule_never_crosses_a_repetition() {
    check(
        "macro_rules! m { ($($x:expr),*) => { g(a $(* $x)* + b, $(!$x)&&*); $(h(-$x);)* }; }",
        expect![[r#"
            lib.rs:1:70: delete statement h(-$x) in m!
            lib.rs:1:72: delete - in m!
        "#]],
    );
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

#[test]
fn globs_match_as_those_of_cargo_mutants_do() {
    let matches = |pattern: &str, path: &str| globs(&[pattern.to_owned()]).unwrap().is_match(path);
    assert!(matches("lib.rs", "crates/a/src/lib.rs"));
    assert!(matches("src", "crates/a/src/lib.rs"));
    assert!(matches("./src/", "src/a/b.rs"));
    assert!(matches("src/**/*.rs", "src/a/b.rs"));
    assert!(!matches("src/*.rs", "src/a/b.rs"));
    assert!(!matches("src/lib.rs", "crates/a/src/lib.rs"));
}
