//! New tests that are existing ones with other literals. This also reaches private code, programs
//! and what needs a fixture.
//!
//! A copy of each check reads its literals from a file, so one build can try any values.

mod command_line;
mod finder;
mod help;
mod holes;
mod names;
mod nearest;
mod programs;
mod proposals;
mod repair;
mod search;
mod statements;
mod template;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::Package;
use mantic_calls::Value;

use super::Context;
use super::calls::TestFile;
use super::changes::Changes;
use super::edits::indent_at;
use super::new_tests::{self, NewTest, Place};
use super::rerun::Reruns;
use crate::build::Builder;
use crate::events::Stage;
use crate::harness::formatted_for;
use crate::model::{Executor, Limits, RunSpec, TestId, TestIdx};

use crate::secrets;
use crate::syntax::{
    SourceText, functions_with_attributes, on_large_stack, parse, with_unix_line_ends,
};
use crate::text::{count, numbered};
use proposals::Proposer;
use search::Search;
use template::Template;

const MAX_TEMPLATES: usize = 80;
const TEMPLATES_PER_TEST: usize = 3;

/// A template, with where it comes from.
#[derive(Debug)]
struct Source {
    template: Template,
    /// The literals of each check that has this form.
    seeds: Vec<Vec<Value>>,
    /// The test of each seed, if they come from tests.
    origins: Vec<TestIdx>,
    test: TestId,
    file: String,
    /// Where a new test goes, and how it is indented there.
    place: Place,
    indent: String,
}

/// Literals for the template at position `source`, made from its seed at position `seed`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Variation {
    source: usize,
    seed: usize,
    values: Vec<Value>,
}

/// Tests for the `open` survivors, given by their positions. `base` has the tests as they will be.
/// Some of the tests go into new files, which come with them.
pub(super) fn find(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
    base: &Changes,
    open: &BTreeSet<usize>,
) -> Result<(Vec<NewTest>, Vec<TestFile>)> {
    let scratch = &context.session.scratch;
    let texts = builder
        .sources
        .iter()
        .filter(|it| scratch.holds(it.as_str()));
    let texts = Vec::from_iter(
        texts.filter_map(|file| Some((file.to_string(), base.text(scratch, file.as_str()).ok()?))),
    );
    let tests = nearest::tests(context, open);
    let mut sources = on_large_stack(|| sources_of(context, &tests, &texts))?;
    let programs = programs::add_sources(context, open, &texts, &mut sources)?;
    let (files, help_tests): (Vec<TestFile>, Vec<NewTest>) = programs.into_iter().unzip();
    if sources.is_empty() {
        return Ok(Default::default());
    }

    let _progress = Stage::begin(
        "Varying",
        &format!("the nearest tests for {}", count(open.len(), "mutant")),
    );
    let variable = scratch.layout.table_variable();
    let copies = Vec::from_iter(sources.iter().enumerate().map(|(number, source)| {
        let name = format!("mantic_variation_{number}");
        source.new_test(
            &name,
            source
                .template
                .reading_copy(&name, &variable, &source.seeds[0]),
            BTreeSet::new(),
        )
    }));
    let ids = Vec::from_iter(copies.iter().map(|it| it.id.clone()));
    let mutants = open
        .iter()
        .map(|&it| context.survivors[it].mutant.id.clone())
        .collect();

    let found = new_tests::with_built(
        context,
        builder,
        (base, &files),
        [copies, help_tests.clone()].concat(),
        &mutants,
        |reruns, _| {
            let options = listed_options(reruns, &help_tests)?;
            let proposer = Proposer::new(context, &sources, &texts, open, &options)?;
            Search::new(context, reruns, &ids, open, proposer).run()
        },
    )?;

    let mut names: BTreeSet<String> = BTreeSet::new();
    let mut tests = Vec::new();
    for (variation, catches) in found.unwrap_or_default() {
        let (source, values) = (&sources[variation.source], &variation.values);
        let mutants = Vec::from_iter(catches.iter().map(|&it| context.survivors[it].mutant));
        let [wanted, longer] = names::of_variation(source, &variation, &mutants);
        let is_free = |name: &String| {
            !texts.iter().any(|it| it.1.contains(&format!("fn {name}(")))
                && names.insert(name.clone())
        };
        let name = [wanted]
            .into_iter()
            .chain(numbered(&longer))
            .find(is_free)
            .unwrap_or_default();
        let members = context.session.workspace.metadata.workspace_packages();
        if let Some(package) = members
            .into_iter()
            .find(|it| it.name == source.test.package)
        {
            let code = indented(
                package,
                &source.template.test(&name, values),
                &source.indent,
            )?;
            tests.extend((!secrets::are_in(&code)).then(|| source.new_test(&name, code, catches)));
        }
    }
    Ok((tests, files))
}

/// The options that the programs list, which `help_tests` print.
fn listed_options(reruns: &Reruns<'_>, help_tests: &[NewTest]) -> Result<Vec<Value>> {
    let spec = RunSpec::within(Limits {
        time: Some(Duration::from_secs(2)),
        ..new_tests::limits()
    });
    let outcomes = reruns.pool.map(help_tests, |worker, test| {
        reruns.run_as(worker, &test.id, None, spec)
    })?;
    Ok(Vec::from_iter(
        outcomes
            .iter()
            .flatten()
            .flat_map(|it| help::options_in(&it.output)),
    ))
}

impl Source {
    fn new_test(&self, name: &str, code: String, catches: BTreeSet<usize>) -> NewTest {
        let mut path = Vec::from_iter(self.test.path_segments());
        path.pop();
        path.push(name);
        let id = TestId::function(
            &self.test.package,
            self.test.target.clone(),
            &path.join("::"),
        );
        NewTest {
            id,
            file: self.file.clone(),
            place: self.place.clone(),
            code,
            catches,
        }
    }
}

/// Call it inside [`on_large_stack`].
fn sources_of(context: &Context<'_>, tests: &[TestIdx], texts: &[(String, String)]) -> Vec<Source> {
    let files = texts
        .iter()
        .filter(|it| it.1.contains("test"))
        .map(|(file, text)| (file, SourceText::new(text)));
    let files = Vec::from_iter(
        files.filter_map(|(file, source)| Some((file, parse(&source, 2015).ok()?.file, source))),
    );
    let mut functions = Vec::new();
    for (file, syntax, source) in &files {
        functions.extend(
            functions_with_attributes(syntax)
                .into_iter()
                .map(|(path, function)| (*file, source, path, function)),
        );
    }
    // A test that only calls one of these asserts nothing.
    let paths = context
        .audit
        .mutants
        .iter()
        .filter_map(|it| it.1.function.as_deref());
    let under_test = BTreeSet::from_iter(paths.filter_map(|it| it.rsplit("::").next()));
    let mut sources: Vec<Source> = Vec::new();
    for &test in tests {
        let id = &context.audit.baseline.tests[test].id;
        let path = Vec::from_iter(id.path_segments());
        let mut namesakes = Vec::from_iter(
            functions
                .iter()
                .filter(|it| path.ends_with(&Vec::from_iter(it.2.iter().map(String::as_str)))),
        );
        if namesakes.len() > 1 {
            let stem = |file: &str| {
                camino::Utf8Path::new(file)
                    .file_stem()
                    .map(str::to_owned)
                    .unwrap_or_default()
            };
            namesakes.retain(|it| {
                path.contains(&&*stem(it.0)) || id.target.kind_and_name().1 == Some(&stem(it.0))
            });
        }
        let [(file, source, own_path, function)] = namesakes[..] else {
            continue;
        };
        let mut added = 0;
        let mut instances = template::instances(function, source);
        instances.retain(|it| {
            it.checker
                .as_deref()
                .is_none_or(|it| !under_test.contains(it))
        });
        for instance in instances {
            let has_room = added < TEMPLATES_PER_TEST && sources.len() < MAX_TEMPLATES;
            let is_alike = |it: &&mut Source| {
                it.template == instance.template
                    && it.file == **file
                    && it.test.is_in_program_of(id)
            };
            match sources.iter_mut().find(is_alike) {
                Some(known) => {
                    known.seeds.push(instance.values);
                    known.origins.push(test);
                }
                None if has_room => {
                    let range = source.whole_range(function);
                    added += 1;
                    sources.push(Source {
                        template: instance.template,
                        seeds: vec![instance.values],
                        origins: vec![test],
                        test: id.clone(),
                        file: (*file).clone(),
                        place: Place::After(own_path.clone()),
                        indent: indent_at(source.text, range.start).to_owned(),
                    });
                }
                None => {}
            }
        }
    }
    sources
}

/// `code` as rustfmt lays it out in as many modules as `indent` suggests.
fn indented(package: &Package, code: &str, indent: &str) -> Result<String> {
    let depth = indent.matches('\t').count() + indent.matches(' ').count().div_ceil(4);
    let nested = format!(
        "{}{code}{}",
        "mod outer {\n".repeat(depth),
        "}\n".repeat(depth)
    );
    let laid_out = with_unix_line_ends(&formatted_for(package, &nested)?);
    let mut lines = Vec::from_iter(laid_out.lines().map(str::to_owned));
    // rustfmt leaves the lines of a string where they are.
    for at in 1..lines.len() {
        let before = &lines[at - 1];
        if before.ends_with("\\n\\") {
            let opens_string = !lines[at.saturating_sub(2)].ends_with("\\n\\");
            let spaces = before.len() - before.trim_start().len();
            lines[at] = format!(
                "{}{}{}",
                &before[..spaces],
                if opens_string { " " } else { "" },
                lines[at].trim_start()
            );
        }
    }
    Ok(lines[depth..lines.len() - depth].join("\n") + "\n")
}
