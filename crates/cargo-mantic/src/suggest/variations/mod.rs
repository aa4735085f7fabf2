//! New tests that are existing ones with other literals. This also reaches private code, programs
//! and what needs a fixture.
//!
//! A copy of each check reads its literals from a file, so one build can try any values.

mod repair;
mod search;
mod template;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cargo_metadata::Package;
use mantic_calls::Value;

use super::changes::Changes;
use super::edits::indent_at;
use super::new_tests::{self, NewTest, Place};
use super::{Context, words};
use crate::build::Builder;
use crate::events::Stage;
use crate::harness::formatted_for;
use crate::model::{TestCase, TestId, TestIdx};
use crate::search::{Literals, Seeds};
use crate::secrets;
use crate::syntax::{
    SourceText, functions_with_attributes, on_large_stack, parse, with_unix_line_ends,
};
use crate::text::{count, numbered};
use search::{Search, Variation};
use template::Template;

const MAX_TEMPLATES: usize = 80;
const TEMPLATES_PER_TEST: usize = 3;
/// A test that takes more steps than this is too slow to try by the thousand.
const MAX_STEPS: u64 = 300_000;

/// A template, with where it comes from.
#[derive(Debug)]
struct Source {
    template: Template,
    /// The literals of each check that has this form.
    seeds: Vec<Vec<Value>>,
    test: TestId,
    file: String,
    /// The test's path in its file, and how it is indented there.
    path: Vec<String>,
    indent: String,
}

/// Tests for the `open` survivors, given by their positions. `base` has the tests as they will be.
pub(super) fn find(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
    base: &Changes,
    open: &BTreeSet<usize>,
) -> Result<Vec<NewTest>> {
    let scratch = &context.session.scratch;
    let texts = builder
        .sources
        .iter()
        .filter(|it| scratch.holds(it.as_str()));
    let texts = Vec::from_iter(
        texts.filter_map(|file| Some((file.to_string(), base.text(scratch, file.as_str()).ok()?))),
    );
    let tests = nearest_tests(context, open);
    let sources = on_large_stack(|| sources_of(context, &tests, &texts))?;
    if sources.is_empty() {
        return Ok(Vec::new());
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
    let literals = Literals::new(&Seeds::of_files(&texts)?, 0);
    let places = open
        .iter()
        .map(|&it| context.survivors[it].mutant)
        .map(|it| (it.file.as_str(), it.start.line));
    let near = open
        .iter()
        .copied()
        .zip(Seeds::near(&texts, &Vec::from_iter(places))?)
        .collect();
    let found = new_tests::with_built(
        context,
        builder,
        (base, &[]),
        copies,
        &mutants,
        |reruns, _| Search::new(context, reruns, &sources, &ids, &near, literals).run(),
    )?;

    let mut names: BTreeSet<String> = BTreeSet::new();
    let mut tests = Vec::new();
    for (
        Variation {
            source,
            seed,
            values,
        },
        catches,
    ) in found.unwrap_or_default()
    {
        let source = &sources[source];
        let mut changed = source
            .template
            .holes
            .iter()
            .zip(&values)
            .zip(&source.seeds[seed])
            .filter(|((_, new), old)| new != old);
        let input = changed
            .next()
            .map_or("other_input".to_owned(), |((hole, value), _)| {
                words::of_value(&hole.plain, value)
            });
        let wanted = format!(
            "{}_with_{input}",
            source.test.path_segments().last().unwrap_or_default()
        );
        let is_free = |name: &String| {
            !texts.iter().any(|it| it.1.contains(&format!("fn {name}(")))
                && names.insert(name.clone())
        };
        let name = numbered(&wanted).find(is_free).unwrap_or_default();
        let members = context.session.workspace.metadata.workspace_packages();
        if let Some(package) = members
            .into_iter()
            .find(|it| it.name == source.test.package)
        {
            let code = indented(
                package,
                &source.template.test(&name, &values),
                &source.indent,
            )?;
            tests.extend((!secrets::are_in(&code)).then(|| source.new_test(&name, code, catches)));
        }
    }
    Ok(tests)
}

impl Source {
    /// A test that stands right after this one's own.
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
            place: Place::After(self.path.clone()),
            code,
            catches,
        }
    }
}

/// The tests that can be varied, those that run most of the survivors' functions first.
fn nearest_tests(context: &Context<'_>, open: &BTreeSet<usize>) -> Vec<TestIdx> {
    let baseline = &context.audit.baseline;
    let functions = BTreeSet::from_iter(
        open.iter()
            .map(|&it| context.survivors[it].mutant)
            .map(|it| (&it.file, &it.function)),
    );
    let mut reached: BTreeMap<TestIdx, BTreeSet<usize>> = BTreeMap::new();
    for (slot, mutant) in &context.audit.mutants {
        if let Some(function) = functions
            .iter()
            .position(|it| *it == (&mutant.file, &mutant.function))
        {
            for (test, _) in baseline.reach.of(*slot) {
                reached.entry(test).or_default().insert(function);
            }
        }
    }
    // With other literals, a test that uses files or sockets could use any.
    reached.retain(|index, _| {
        let test = &baseline.tests[*index];
        let is_contained =
            !test.uses_shared_state && !test.deps.is_opaque && !test.deps.runs_a_build();
        let is_sound = !context.audit.unsound_tests.contains_key(index) && !test.fails_with_probes;
        is_contained
            && is_sound
            && test.steps <= MAX_STEPS
            && matches!(test.id.case, TestCase::Function(_))
    });
    // A function that few tests run counts for more.
    let weights = Vec::from_iter((0..functions.len()).map(|function| {
        100_000 / (1 + reached.values().filter(|it| it.contains(&function)).count())
    }));
    let mut tests = Vec::from_iter(reached.keys().copied());
    tests.sort_by_cached_key(|test| {
        std::cmp::Reverse(reached[test].iter().map(|&it| weights[it]).sum::<usize>())
    });
    tests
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
    let mut sources: Vec<Source> = Vec::new();
    for id in tests.iter().map(|&it| &context.audit.baseline.tests[it].id) {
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
        for instance in template::instances(function, source) {
            let has_room = added < TEMPLATES_PER_TEST && sources.len() < MAX_TEMPLATES;
            let is_alike = |it: &&mut Source| {
                it.template == instance.template
                    && it.file == **file
                    && it.test.is_in_program_of(id)
            };
            match sources.iter_mut().find(is_alike) {
                Some(known) => known.seeds.push(instance.values),
                None if has_room => {
                    let range = source.whole_range(function);
                    added += 1;
                    sources.push(Source {
                        template: instance.template,
                        seeds: vec![instance.values],
                        test: id.clone(),
                        file: (*file).clone(),
                        path: own_path.clone(),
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
    let lines = Vec::from_iter(laid_out.lines());
    Ok(lines[depth..lines.len() - depth].join("\n") + "\n")
}
