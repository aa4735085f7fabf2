//! A contract never changes what a function does. Functions of every shape are generated with and
//! without contracts, and must drop their arguments, locals and temporaries in the same order.

use std::fmt::Write;

use crate::project::{DEBUG_ASSERTIONS, Project, succeed, text};

const SUPPORT: &str = include_str!("../fixtures/effects.rs");

/// One kind of parameter list. Each has an argument `last`, which the body never moves.
struct Parameters {
    declared: &'static str,
    passed: &'static str,
    /// What the body moves, if it is told to.
    moved: [&'static str; 2],
    /// Whether a pattern leaves a part of its argument without a name.
    has_unnamed_part: bool,
}

const fn parameters(
    declared: &'static str,
    passed: &'static str,
    moved: [&'static str; 2],
) -> Parameters {
    Parameters {
        declared,
        passed,
        moved,
        has_unnamed_part: false,
    }
}

const THREE: &str = r#"Step("a"), Step("b"), Step("c")"#;
const WITH_TUPLE: &str = r#"Step("a"), (Step("b"), Step("c")), Step("d")"#;
const WITH_PAIR: &str = r#"pair(), Step("a"), Step("b")"#;

const PARAMETERS: [Parameters; 9] = [
    parameters("a: Step, b: Step, last: Step", THREE, ["a", "b"]),
    parameters("a: Step, _: Step, last: Step", THREE, ["a", r#"Step("")"#]),
    parameters(
        "_a: impl Sized, mut b: Step, last: Step",
        THREE,
        ["b", r#"Step("")"#],
    ),
    parameters(
        "a: Step, (b, c): (Step, Step), last: Step",
        WITH_TUPLE,
        ["a", "c"],
    ),
    parameters(
        "both: Pair, a: Step, last: Step",
        WITH_PAIR,
        ["both.right", "a"],
    ),
    parameters("self, a: Step, last: Step", WITH_PAIR, ["self.right", "a"]),
    parameters(
        "&mut self, a: Step, b: &mut Step, last: Step",
        r#"&mut pair(), Step("a"), &mut Step("b"), Step("c")"#,
        ["a", r#"std::mem::replace(b, Step("new"))"#],
    ),
    Parameters {
        has_unnamed_part: true,
        ..parameters(
            "a: Step, (_, c): (Step, Step), last: Step",
            WITH_TUPLE,
            ["a", "c"],
        )
    },
    Parameters {
        has_unnamed_part: true,
        ..parameters(
            "a: Step, Pair { right, .. }: Pair, last: Step",
            r#"Step("a"), pair(), Step("b")"#,
            ["a", "right"],
        )
    },
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Contract {
    Precondition,
    Postcondition,
    /// The postcondition reads an argument, which must therefore outlive the body.
    ReadsArgument,
    BorrowsInOld,
    Invariant,
}

impl Contract {
    /// The attributes of the `impl` and of the function.
    fn attributes(self) -> [&'static str; 2] {
        match self {
            Contract::Precondition => ["", "#[requires(!last.0.is_empty())]"],
            Contract::Postcondition => ["", "#[ensures(moves < 9)]"],
            Contract::ReadsArgument => {
                ["", "#[requires(moves < 9)] #[ensures(!last.0.is_empty())]"]
            }
            Contract::BorrowsInOld => ["", r#"#[ensures(old(last.name()) != "")]"#],
            Contract::Invariant => ["#[invariant(true)]", ""],
        }
    }
}

#[derive(Clone, Copy)]
struct Case<'a> {
    parameters: &'a Parameters,
    contract: Contract,
    is_async: bool,
    /// A body with a macro has a primitive result, and one without it has a `?`.
    has_macro: bool,
}

impl Case<'_> {
    /// The limit in `docs/contracts.md`: an argument that must stay outside the closure, which alone
    /// can catch a macro's `return`.
    fn has_known_limit(self) -> bool {
        let stays_outside = self.parameters.has_unnamed_part
            || matches!(
                self.contract,
                Contract::ReadsArgument | Contract::BorrowsInOld
            );
        self.has_macro && stays_outside && self.contract != Contract::Precondition
    }

    fn function(self, name: &str) -> String {
        let Parameters {
            declared,
            moved: [first, second],
            ..
        } = self.parameters;
        let (keyword, wait) = match self.is_async {
            true => (
                "async",
                "if exit == Exit::Cancel { std::future::pending::<()>().await; }",
            ),
            false => ("", ""),
        };
        let (output, wrap, exit) = match self.has_macro {
            true => ("usize", "", "if exit == Exit::Macro { bail!(0); }"),
            false => (
                "Option<usize>",
                "Some",
                "(exit != Exit::QuestionMark).then_some(Step(\"tried\"))?;",
            ),
        };
        format!(
            r#"{keyword} fn {name}({declared}, exit: Exit, moves: u8) -> {output} {{
                let _local = Step("local");
                if moves & 1 != 0 {{ {first}.finish(); }}
                if moves & 2 != 0 {{ {second}.finish(); }}
                {wait}
                if exit == Exit::Return {{ return {wrap}(Step("returned").0.len()); }}
                {exit}
                assert!(exit != Exit::Panic);
                {wrap}(Step("temporary").0.len())
            }}"#
        )
    }

    fn call(self, name: &str) -> String {
        let call = format!("Pair::{name}({}, exit, moves)", self.parameters.passed);
        let wait = if self.is_async { "poll_once" } else { "drop" };
        format!("|exit, moves| {{ {wait}({call}); }}")
    }
}

fn cases() -> Vec<Case<'static>> {
    use Contract::*;
    let mut cases = Vec::new();
    for parameters in &PARAMETERS {
        for contract in [
            Precondition,
            Postcondition,
            ReadsArgument,
            BorrowsInOld,
            Invariant,
        ] {
            for (is_async, has_macro) in
                [(false, false), (false, true), (true, false), (true, true)]
            {
                cases.push(Case {
                    parameters,
                    contract,
                    is_async,
                    has_macro,
                });
            }
        }
    }
    cases.retain(|case| case.contract != Invariant || case.parameters.declared.contains("self"));
    cases.retain(|case| !case.has_known_limit());
    cases
}

fn program(cases: &[Case<'_>]) -> String {
    let (mut functions, mut table) = (String::new(), String::new());
    for (index, case) in cases.iter().enumerate() {
        let names = [format!("bare_{index}"), format!("checked_{index}")];
        let [bare, checked] = names.each_ref().map(|name| case.function(name));
        let [on_impl, on_function] = case.contract.attributes();
        writeln!(
            functions,
            "impl Pair {{ {bare} }} {on_impl} impl Pair {{ {on_function} {checked} }}"
        )
        .unwrap();
        let title = format!("{:?} on {}", case.contract, checked.lines().next().unwrap());
        let [bare, checked] = names.each_ref().map(|name| case.call(name));
        writeln!(table, "({title:?}, {bare}, {checked}),").unwrap();
    }
    format!(
        "{SUPPORT} use mantic::{{ensures, invariant, requires}}; {functions}
        const CASES: &[(&str, Function, Function)] = &[{table}];"
    )
}

#[track_caller]
fn check(name: &'static str, edition: u16) {
    let cases = cases();
    let project = Project::with_text(name, &program(&cases), "main.rs", edition);
    for assertions in [DEBUG_ASSERTIONS, "-Cdebug-assertions=off"] {
        succeed(
            project
                .cargo("rustc")
                .args(["--", "-Copt-level=0", assertions]),
        );
        let differences = text(&succeed(&mut project.program()).stdout);
        let expected = format!("{} calls", cases.len() * 24);
        assert!(differences == expected, "{assertions}\n{differences}");
    }
}

#[test]
fn effects_keep_their_order_in_edition_2018() {
    check("effects_2018", 2018);
}

#[test]
fn effects_keep_their_order_in_edition_2021() {
    check("effects_2021", 2021);
}

#[test]
fn effects_keep_their_order_in_edition_2024() {
    check("effects_2024", 2024);
}
