//! The program that can make every call of a table. Each function has one line, so that a compile
//! error names the one to drop.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use cargo_metadata::diagnostic::Diagnostic;
use mantic_discover::fill;

use super::instrument;
use super::table::{CallTable, Function, Kind};
use crate::digest::digest;
use crate::exit::Exit;
use crate::harness::{Build, Harness, line_in};
use crate::project::Tools;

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

/// The compiler and the libraries of an audit's build.
#[derive(Debug)]
pub(crate) struct Linkage<'a> {
    pub tools: &'a Tools,
    pub libraries: &'a [Artifact],
    /// The names of the libraries that calls may name.
    pub names: Vec<String>,
}

/// The same, linked to the libraries that an audit has instrumented.
pub(crate) fn build_with_probes(
    harness: &Harness<'_>,
    table: &mut CallTable,
    linkage: &Linkage<'_>,
) -> Result<Utf8PathBuf> {
    let rustc = |source: &Utf8Path, flags: &[&str]| {
        let mut command = Command::new(&linkage.tools.rustc);
        command.arg(source).args(flags).args(
            linkage
                .tools
                .cross_target
                .iter()
                .map(|it| format!("--target={it}")),
        );
        command
    };
    let version = digest(&[&linkage.tools.rustc_version, &linkage.tools.triple]);
    let embedded = harness.folder.join("embedded/mantic-calls");
    let calls = embedded.join(format!("libmantic_calls-{}.rlib", &version[..12]));
    if !calls.exists() {
        let flags = [
            "--crate-name=mantic_calls",
            "--crate-type=rlib",
            "--edition=2024",
            "-Copt-level=2",
            "--cap-lints=allow",
        ];
        let build = harness.run_rustc(rustc(&embedded.join("src/lib.rs"), &flags), &calls)?;
        ensure!(
            build.program.is_some(),
            "the harness's library does not compile:\n{}",
            build.report()
        );
    }
    let files = || {
        linkage
            .libraries
            .iter()
            .flat_map(|it| it.filenames.iter().map(move |file| (it, file)))
    };
    let folders = files()
        .filter_map(|(_, file)| file.parent())
        .flat_map(|it| [it.to_owned(), it.join("deps")]);
    let mut flags = Vec::from_iter(
        BTreeSet::from_iter(folders)
            .iter()
            .map(|it| format!("-Ldependency={it}")),
    );
    for name in &linkage.names {
        let is_it = |(library, file): &(&Artifact, &Utf8PathBuf)| {
            library.target.name.replace('-', "_") == *name && file.extension() == Some("rlib")
        };
        flags.extend(
            files()
                .rfind(is_it)
                .map(|(_, file)| format!("--extern={name}={file}")),
        );
    }
    let package = harness.folder.join(&harness.name);
    build(table, |source| {
        harness.write("src/main.rs", source)?;
        let mut command = rustc(
            &package.join("src/main.rs"),
            &["--edition=2021", &format!("--extern=mantic_calls={calls}")],
        );
        command.args(&flags);
        harness.run_rustc(command, &package.join(format!("calls{EXE_SUFFIX}")))
    })
}

/// Has `compile` make the program from its source, as often as it takes.
fn build(
    table: &mut CallTable,
    mut compile: impl FnMut(&str) -> Result<Build>,
) -> Result<Utf8PathBuf> {
    for _ in 0..MAX_BUILDS {
        let build = compile(&source(table))?;
        if let Some(program) = build.program {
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
