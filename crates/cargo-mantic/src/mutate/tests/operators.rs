//! Which code gets which mutants.

use super::*;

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
fn globs_match_as_those_of_cargo_mutants_do() {
    let matches = |pattern: &str, path: &str| globs(&[pattern.to_owned()]).unwrap().is_match(path);
    assert!(matches("lib.rs", "crates/a/src/lib.rs"));
    assert!(matches("src", "crates/a/src/lib.rs"));
    assert!(matches("./src/", "src/a/b.rs"));
    assert!(matches("src/**/*.rs", "src/a/b.rs"));
    assert!(!matches("src/*.rs", "src/a/b.rs"));
    assert!(!matches("src/lib.rs", "crates/a/src/lib.rs"));
}

#[test]
fn a_sum_is_swapped_whatever_its_iterator_comes_from() {
    let found = listing("fn f() { g(items.map(h).product()) }", 2024);
    assert!(found.contains("replace product with sum"), "{found}");
}
