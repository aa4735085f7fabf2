//! A package's program: its help, and checks to vary if no test runs it. Those start from the command
//! lines that the package's other tests and its README have.

use std::collections::BTreeSet;

use anyhow::Result;
use cargo_metadata::Package;
use mantic_calls::Value;

use super::holes::text_of;
use super::{Source, template};
use crate::files;
use crate::model::TestTarget;
use crate::search::Imports;
use crate::suggest::Context;
use crate::suggest::calls::TestFile;
use crate::suggest::new_tests::{NewTest, Place};
use crate::syntax::SourceText;

const MAX_LINES: usize = 40;
const INPUTS: [&str; 2] = ["a b c\n1 2 3\n", "a,b:c"];

const HELPER: &str = r#"use std::io::Write;
use std::process::{Command, Stdio};

/// What the program prints, or else its exit code.
fn run(arguments: &[&str], input: &str) -> Result<String, i32> {
    let mut child = Command::new(env!("CARGO_BIN_EXE_PROGRAM"))
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // The program may end without reading its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    match output.status.code().unwrap() {
        0 => Ok(String::from_utf8(output.stdout).unwrap()),
        code => Err(code),
    }
}
"#;
const CHECKS: &str = r#"#[test] fn checks() {
    assert_eq!(run(&["-x"], "").unwrap(), "");
    assert_eq!(run(&["-x"], "").unwrap_err(), 1);
}"#;

/// It fails, since the harness shows only what a failed test has printed.
const HELP_TEST: &str = r#"#[test]
fn mantic_help() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_PROGRAM"));
    let output = command.arg("--help").output().unwrap();
    panic!("{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}
"#;

/// For each package that has a program and one of the `open` survivors, gives a file for new tests
/// and a test that prints the help. Adds sources if no test runs the program. `texts` are the
/// project's files, as (path, text).
pub(super) fn add_sources(
    context: &Context<'_>,
    open: &BTreeSet<usize>,
    texts: &[(String, String)],
    sources: &mut Vec<Source>,
) -> Result<Vec<(TestFile, NewTest)>> {
    let (session, mut files) = (context.session, Vec::new());
    // Only the sandbox makes it safe to run a program on arguments that nobody has chosen.
    if !session.scratch.sandbox.enforces_and_traces() {
        return Ok(files);
    }
    for package in session.workspace.metadata.workspace_packages() {
        let mutants = open.iter().map(|&it| context.survivors[it].mutant);
        let mutated = BTreeSet::from_iter(
            mutants
                .filter(|it| package.name == it.package)
                .map(|it| &it.file),
        );
        let mut own_texts = texts.iter().filter(|it| mutated.contains(&it.0));
        let is_unsteady = own_texts.any(|(_, text)| template::is_unsteady(text));
        let own = Vec::from_iter(sources.iter().filter(|it| package.name == it.test.package));
        let is_run = own.iter().any(|it| {
            matches!(it.test.target, TestTarget::Test(_))
                && it.template.holes.iter().any(|it| it.is_list_of_texts())
        });
        let program = package
            .targets
            .iter()
            .find(|it| it.is_bin() && it.required_features.is_empty());
        let Some(program) = program.filter(|_| !mutated.is_empty() && (is_run || !is_unsteady))
        else {
            continue;
        };
        let file = TestFile::of("command_line", package, session, Vec::new())?;
        if !is_run {
            let lines = command_lines(package, &program.name, &own);
            sources.extend(sources_for(&program.name, &lines, &file)?);
        }
        let help = NewTest {
            id: file.id_of("mantic_help"),
            file: file.file.clone(),
            place: Place::InTestFile(Imports::default()),
            code: HELP_TEST.replace("PROGRAM", &program.name),
            catches: BTreeSet::new(),
        };
        files.push((file, help));
    }
    Ok(files)
}

fn sources_for(program: &str, lines: &[Value], file: &TestFile) -> Result<Vec<Source>> {
    let mut imports = Imports::default();
    imports.helpers.insert(HELPER.replace("PROGRAM", program));
    let source = |instance: template::Instance| {
        let seed = |(line, input): (&Value, &&str)| {
            vec![
                line.clone(),
                Value::Text((*input).to_owned()),
                instance.values[2].clone(),
            ]
        };
        Source {
            seeds: lines
                .iter()
                .flat_map(|line| INPUTS.iter().map(move |it| (line, it)))
                .map(seed)
                .collect(),
            template: instance.template,
            origins: Vec::new(),
            test: file.id_of("program"),
            file: file.file.clone(),
            place: Place::InTestFile(imports.clone()),
            indent: String::new(),
        }
    };
    let instances = template::instances(&syn::parse_str(CHECKS)?, &SourceText::new(CHECKS));
    Ok(instances.into_iter().map(source).collect())
}

/// Each is a list of arguments, and has at least one.
fn command_lines(package: &Package, program: &str, sources: &[&Source]) -> Vec<Value> {
    let readme = package
        .readme()
        .and_then(|it| files::read_text(it).ok())
        .unwrap_or_default();
    let of_readme = readme
        .lines()
        .filter_map(|line| arguments_in(line, program));
    let lists = sources
        .iter()
        .flat_map(|it| &it.seeds)
        .flatten()
        .map(Value::items);
    let of_tests = lists.filter_map(|it| {
        Some(
            it.split_first()
                .filter(|it| text_of(it.0) == program)?
                .1
                .to_vec(),
        )
    });
    let of_nothing = ["1", "a"].map(|it| vec![Value::Text(it.to_owned())]);
    let mut lines = Vec::from_iter(BTreeSet::from_iter(
        of_readme.chain(of_tests).chain(of_nothing),
    ));
    lines.retain(|it| !it.is_empty());
    let stride = lines.len().div_ceil(MAX_LINES);
    lines.into_iter().step_by(stride).map(Value::List).collect()
}

/// The arguments with which a line of a shell runs `program`, if none of them has a space.
fn arguments_in(line: &str, program: &str) -> Option<Vec<Value>> {
    let command = line
        .rsplit(['|', '$'])
        .next()?
        .split(['#', '<', '>', '`'])
        .next()?;
    let mut words = command.split_whitespace();
    words.next().filter(|it| *it == program)?;
    let argument = |word: &str| Value::Text(word.trim_matches(['\'', '"']).to_owned());
    Some(words.map(argument).collect()).filter(|_| !command.contains("://"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_line_is_found_after_a_prompt_or_a_pipe() {
        let arguments = |line: &str| {
            Some(Vec::from_iter(arguments_in(line, "cut")?.iter().map(text_of)).join(" "))
        };
        assert_eq!(
            arguments("$ echo a | cut -d ':' 2 # the second").unwrap(),
            "-d : 2"
        );
        assert_eq!(arguments("    $ cut 1 < file").unwrap(), "1");
        assert_eq!(arguments("You can cut it"), None);
    }
}
