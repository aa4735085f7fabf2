//! Seeded random programs, with and without probes.
//!
//! Each function logs the operands that it evaluates and the temporaries that it drops. Its test
//! compares that log, and the result or panic, with those of a twin that has no probes because it
//! is test code. The audit's unmutated run therefore fails if a probe changes anything.

use fastrand::Rng;
use serde_json::Value;

use crate::project::{Project, Run, text};

const SUPPORT: &str = r#"
#![allow(warnings, arithmetic_overflow, unconditional_panic)]
use std::cell::RefCell;

thread_local!(static LOG: RefCell<Vec<String>> = RefCell::default());

// mantic: skip test support
mod support {
    pub struct Temporary(pub i32, pub u32);
    impl Drop for Temporary {
        fn drop(&mut self) { note("drop", self.1); }
    }
    pub fn note(event: &str, id: u32) { super::LOG.with_borrow_mut(|log| log.push(format!("{event} {id}"))); }
    pub fn seen<T>(id: u32, value: T) -> T { note("see", id); value }
    pub fn attempt(value: i32) -> Option<Temporary> { (value > 0).then(|| Temporary(value, 0)) }
    pub fn bump(place: &mut i32) -> i32 { *place = place.wrapping_add(1); *place }
}
use support::*;

const THREE: i32 = 3;
macro_rules! mix { ($a:expr, $b:expr) => { if $a < 2 { $b ^ 5 } else { i32::from($b).max($a) } }; }

#[cfg(test)]
fn behaviour(function: fn(i32, i32) -> i32) -> Vec<(Option<i32>, Vec<String>)> {
    let inputs = [(0, 0), (1, 2), (7, 3), (-5, 4), (3, 3), (i32::MAX, 1), (12, -1)];
    let observe = |(a, b)| (std::panic::catch_unwind(|| function(a, b)).ok(), LOG.take());
    inputs.into_iter().map(observe).collect()
}
"#;

struct Generator {
    rng: Rng,
    next_id: u32,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id
    }

    /// Operands joined by operators, with no parentheses to hide how they group.
    fn chain(
        &mut self,
        depth: u32,
        operators: &[&'static str],
        operand: fn(&mut Self, u32) -> String,
    ) -> String {
        let mut code = operand(self, depth);
        for _ in 0..self.rng.u32(..=3.min(depth + 1)) {
            let space = self.pick(&[" ", " ", "\n"]);
            code += &format!("{space}{} {}", self.pick(operators), operand(self, depth));
        }
        code
    }

    fn number(&mut self, depth: u32) -> String {
        let operators = [
            "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>",
        ];
        self.chain(depth, &operators, Generator::number_operand)
    }

    fn number_operand(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 7 } else { 18 }) {
            0..=2 => self.pick(&["a", "b", "x"]).to_owned(),
            3 => self.pick(&["1", "2", "3", "-2", "!0", "THREE"]).to_owned(),
            4 => format!("seen({}, {})", self.id(), self.pick(&["a", "b"])),
            5 => format!("Temporary({}, {}).0", self.pick(&["a", "b"]), self.id()),
            6 => "bump(&mut x)".to_owned(),
            7 | 8 => format!("({})", self.number(inner)),
            9 => format!("{}({})", self.pick(&["-", "!"]), self.number(inner)),
            10 => format!(
                "(if {} {{ {} }} else {{ b }})",
                self.truth(inner),
                self.number(inner)
            ),
            11 => format!(
                "(match a {{ 0 | 1 => 5, _ if {} => b, _ => 9 }})",
                self.truth(inner)
            ),
            12 => format!("(({}) as i32)", self.truth(inner)),
            _ => self.idiom(inner),
        }
    }

    /// A number from a method, an iterator, a pattern or a macro.
    fn idiom(&mut self, depth: u32) -> String {
        let form = self.pick(&[
            "i32::from(A)\n.min(B)",
            "Temporary(A, 0).0.clamp(-9, 9).saturating_sub(B)",
            "i32::from(A).abs().checked_add(B).unwrap_or(4)",
            "[A, B].first().copied().unwrap_or(0)",
            "([A, B].iter().any(|n| seen(0, *n) > 1) as i32)",
            "(0..=i32::from(A) & 3).rev().skip(1).map(|n| seen(n as u32, n)).sum::<i32>()",
            "([A, B].iter().filter(|n| seen(0, **n) != 3).take(1).count() as i32)",
            "((1..=7).contains(&i32::from(A)) as i32)",
            "(match (A, B) { (1 | 3..=7, n) if n > 2 => n, (_, 2) => 8, _ => 9 })",
            "(if let Some(it) = attempt(A) { it.0 } else { B })",
            "(|| { attempt(A)?; Some(B) })().unwrap_or(0)",
            "vec![A, B][1]",
            "(format!(\"{}\", A).len() as i32)",
            "(matches!(A, 0 | 7 if a != b) as i32)",
            "mix!(A, B)",
        ]);
        form.replace('B', &self.number(0))
            .replace('A', &self.number(depth))
    }

    fn truth(&mut self, depth: u32) -> String {
        self.chain(depth, &["&&", "||"], Generator::truth_operand)
    }

    fn truth_operand(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 3 } else { 5 }) {
            0 | 1 => {
                let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
                format!(
                    "{} {comparison} {}",
                    self.number_operand(inner),
                    self.number(0)
                )
            }
            2 => format!("seen({}, a > {})", self.id(), self.pick(&["0", "b"])),
            _ => format!("{}({})", self.pick(&["", "!"]), self.truth(inner)),
        }
    }

    fn statement(&mut self) -> String {
        let assignment = self.pick(&[
            "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=",
        ]);
        match self.rng.u32(..6) {
            0 => format!(
                "if {} {{ bump(&mut x); return {}; }}",
                self.truth(1),
                self.number(0)
            ),
            3 => {
                let jump = self.pick(&["break", "continue"]);
                format!(
                    "for _ in 0..3 {{ if {} {{ {jump}; }} bump(&mut x); }}",
                    self.truth(0)
                )
            }
            1 => format!(
                "cells[seen({}, 1)] {assignment} {};",
                self.id(),
                self.number(0)
            ),
            2 => format!("for _ in 0..2 {{ x {assignment} {}; }}", self.number(0)),
            _ => format!("x {assignment} {};", self.number(1)),
        }
    }

    fn body(&mut self) -> String {
        let statement = self.statement();
        let result = self.number(2);
        format!(
            "let (mut x, mut cells) = (b, [a; 2]);\n{statement}\n(\n{result}\n).wrapping_add(cells[1]).wrapping_add(x)"
        )
    }
}

fn program(seed: u64, functions: u32) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        next_id: 0,
    };
    let mut source = SUPPORT.to_owned();
    for number in 0..functions {
        // A bare literal has no type to call a method on.
        let body = generator.body().replace("\n(\n", "\ni32::from(\n");
        source += &format!("pub fn f{number}(a: i32, b: i32) -> i32 {{\n{body}\n}}\n");
        source += &format!("#[cfg(test)]\nfn twin{number}(a: i32, b: i32) -> i32 {{\n{body}\n}}\n");
        source += &format!(
            "#[test]\nfn same{number}() {{ assert_eq!(behaviour(f{number}), behaviour(twin{number})); }}\n"
        );
    }
    source
}

fn audit(project: &Project, arguments: &[&str]) -> Run {
    let run = project.audit(arguments);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    run
}

#[test]
fn probes_change_no_value_no_panic_and_no_order() {
    let project = Project::library(&program(1, 30));
    let run = audit(&project, &[]);
    assert_eq!(run.report["tests"]["count"], 30);
    let probed = run
        .mutants()
        .iter()
        .filter(|mutant| !matches!(text(mutant, "verdict"), "skipped" | "unviable"));
    assert!(probed.count() > 1000, "{}", run.stdout);
}

#[test]
fn verdicts_hold_when_the_diff_is_applied_to_the_real_source() {
    let project = Project::library(&program(2, 6));
    let run = audit(&project, &[]);
    let mut rng = Rng::with_seed(3);
    for (verdict, sample_size) in [
        ("caught", 5),
        ("unnoticed", 3),
        ("uninfected", 4),
        ("unreached", 1),
    ] {
        let all = run
            .mutants()
            .iter()
            .filter(|mutant| text(mutant, "verdict") == verdict);
        let sample: Vec<&Value> = rng.choose_multiple(all, sample_size);
        assert_eq!(sample.len(), sample_size, "{verdict}");
        for mutant in sample {
            assert_eq!(
                project.passes_with(mutant),
                verdict != "caught",
                "{mutant:#}"
            );
        }
    }
}
