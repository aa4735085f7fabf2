//! The program that can make every call of a table. Each function has one line, so that a compile
//! error names the one to drop.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::Diagnostic;
use mantic_discover::fill;

use super::instrument;
use super::table::{CallTable, Function, Kind};
use crate::exit::Exit;
use crate::harness::{Build, Harness, line_in};

/// Each build drops every function that has an error, so few are needed.
const MAX_BUILDS: usize = 10;
const HEAD: &str = "\
#![allow(warnings, arithmetic_overflow, unconditional_panic)]
use mantic_calls::{Allocator, Function, Stack, absent, collected, leak};
#[global_allocator] static ALLOCATOR: Allocator = Allocator;
fn main() -> std::io::Result<std::process::ExitCode> { mantic_calls::run(FUNCTIONS) }
";

/// Builds the program with feedback from the package `subject`, and takes from `table` what does
/// not compile.
pub(crate) fn build_with_coverage(
    harness: &Harness<'_>,
    table: &mut CallTable,
    subject: &str,
) -> Result<Utf8PathBuf> {
    build(table, |source| {
        harness.write("src/main.rs", source)?;
        let mut cargo = harness.cargo.command_for_json("build");
        instrument::install(&mut cargo, &harness.folder, &[subject, &harness.name])?;
        harness.run_cargo(cargo, &["--bins"])
    })
}

/// Has `compile` make the program from its source, as often as it takes.
fn build(
    table: &mut CallTable,
    mut compile: impl FnMut(&str) -> Result<Build>,
) -> Result<Utf8PathBuf> {
    for _ in 0..MAX_BUILDS {
        let build = compile(&source(table))?;
        if let Some(program) = build.program() {
            return Ok(program);
        }
        let blamed = |error: &Diagnostic| {
            let function = line_in(error, "main.rs")?.checked_sub(HEAD.lines().count() + 1)?;
            (function < table.functions.len()).then(|| (function, error.message.clone()))
        };
        let blamed = Vec::from_iter(build.errors.iter().filter_map(blamed));
        if blamed.is_empty() {
            return Err(
                Exit::Baseline.error(format!("the crate does not build:\n{}", build.report()))
            );
        }
        for (function, message) in blamed {
            table.omit(function, &format!("its call does not compile: {message}"));
        }
    }
    bail!("the harness still does not build after {MAX_BUILDS} attempts")
}

fn source(table: &CallTable) -> String {
    let (mut text, mut list) = (HEAD.to_owned(), String::new());
    for (number, function) in table.functions.iter().enumerate() {
        let ty = &table.types[function.output].code;
        match function.kind {
            Kind::Variable(_) => list += "absent, ",
            _ if !function.is_usable => list += "absent, ",
            kind => {
                let body = match kind {
                    Kind::Literal => format!("stack.literal::<{ty}>()"),
                    Kind::Show => format!("stack.show::<{ty}>()"),
                    _ => body(table, function),
                };
                text += &format!("fn f{number}(stack: &mut Stack) -> Option<()> {{ {body} }}");
                list += &format!("f{number}, ");
            }
        }
        text.push('\n');
    }
    text + &format!("static FUNCTIONS: &[Function] = &[{list}];\n")
}

fn body(table: &CallTable, function: &Function) -> String {
    let names = Vec::from_iter((0..function.inputs.len()).map(|at| format!("x{at}")));
    let taken = names.iter().zip(&function.inputs).rev();
    let taken = String::from_iter(
        taken.map(|(name, &ty)| format!("let {name}: {} = stack.take()?; ", table.types[ty].code)),
    );
    let (ty, code) = (
        &table.types[function.output].code,
        fill(&function.code, "", &names),
    );
    format!("{taken}let result: {ty} = {code}; stack.put(result)")
}
