//! Test functions made from doctests, for the mutants that only a doctest runs.
//!
//! A doctest has no function to put an oracle on, and assertions would clutter the documentation.
//! So its code is copied to the end of an integration test's file, and kept if it earns a suggestion.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;

use crate::files;
use crate::model::{Baseline, TestCase, TestId, TestIdx, TestTarget};
use crate::project::{Scratch, Workspace};
use crate::syntax::SourceText;
use crate::text::numbered;

#[derive(Debug, Default)]
pub(super) struct Examples {
    /// For each file that has some, the text without the examples and with them.
    pub files: BTreeMap<String, (String, String)>,
    /// By the doctest's index in the baseline.
    pub tests: BTreeMap<TestIdx, Example>,
}

#[derive(Debug)]
pub(super) struct Example {
    pub id: TestId,
    pub file: String,
    /// The function's bytes in the file's text with examples.
    pub range: Range<usize>,
}

impl Examples {
    /// The `doctests` that can stand as a plain test function, and have a file to go in.
    pub(super) fn of(
        doctests: &BTreeSet<TestIdx>,
        baseline: &Baseline,
        workspace: &Workspace,
        scratch: &Scratch,
    ) -> Examples {
        let mut examples = Examples::default();
        for &doctest in doctests {
            examples.add(doctest, baseline, workspace, scratch);
        }
        examples
    }

    fn add(
        &mut self,
        doctest: TestIdx,
        baseline: &Baseline,
        workspace: &Workspace,
        scratch: &Scratch,
    ) -> Option<()> {
        let TestId { package, case, .. } = &baseline.tests[doctest].id;
        let TestCase::Doctest { file, item, line } = case else {
            return None;
        };
        let body = code_at(&files::read_text(scratch.tree.join(file)).ok()?, *line)?;
        let (target, file) = integration_test_of(package, baseline, workspace)
            .filter(|(_, file)| scratch.holds(file))?;

        let original = files::read(scratch.tree.join(&file)).ok()?;
        let (_, text) = self
            .files
            .entry(file.clone())
            .or_insert((original.clone(), original));
        let last_word = item
            .rsplit("::")
            .next()
            .filter(|word| !word.is_empty())
            .unwrap_or("documented");
        let stem = format!(
            "{}_example",
            last_word
                .to_lowercase()
                .replace(|letter: char| !letter.is_alphanumeric(), "_")
        );
        let function = numbered(&stem).find(|name| !text.contains(&format!("fn {name}(")))?;
        let code = format!("\n#[test]\nfn {function}() {{\n{body}}}\n");
        let start = text.len();
        let code = SourceText::new(text).with_own_line_ends(&code);
        *text += &code;
        let id = TestId::function(package, target, &function);
        self.tests.insert(
            doctest,
            Example {
                id,
                file,
                range: start..text.len(),
            },
        );
        Some(())
    }

    /// Does `work` while the examples are in the scratch copy.
    pub(super) fn in_place<T>(
        &self,
        scratch: &Scratch,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let texts = self
            .files
            .iter()
            .map(|(file, (before, after))| (file.as_str(), before.as_str(), after.as_str()));
        scratch.with_texts(&texts.collect::<Vec<_>>(), work)
    }
}

/// An integration test of `package` that has a harness, and its root file.
fn integration_test_of(
    package: &str,
    baseline: &Baseline,
    workspace: &Workspace,
) -> Option<(TestTarget, String)> {
    let name = baseline.tests.values().find_map(|test| match &test.id {
        TestId {
            target: TestTarget::Test(name),
            case: TestCase::Function(_),
            ..
        } if test.id.package == package => Some(name),
        _ => None,
    })?;
    let package = workspace
        .metadata
        .packages
        .iter()
        .find(|known| known.name == package)?;
    let target = package
        .targets
        .iter()
        .find(|target| target.is_test() && target.name == *name)?;
    Some((
        TestTarget::Test(name.clone()),
        files::without_dots(target.src_path.strip_prefix(workspace.root()).ok()?),
    ))
}

/// The example whose opening fence is on `line`, indented as a function's body. `None` if it is
/// more than a list of statements, or is meant to panic.
fn code_at(text: &str, line: usize) -> Option<String> {
    let uncommented = |line: &str| -> String {
        let content = ["///", "//!"]
            .iter()
            .find_map(|mark| line.trim_start().strip_prefix(mark));
        content
            .map_or(line, |content| content.strip_prefix(' ').unwrap_or(content))
            .to_owned()
    };
    let mut lines = text.lines().skip(line.checked_sub(1)?).map(uncommented);
    lines
        .next()
        .filter(|fence| fence.trim_start().starts_with("```") && !fence.contains("should_panic"))?;
    let mut body = String::new();
    for line in lines.take_while(|line| !line.trim_start().starts_with("```")) {
        let shown = line.trim_start().strip_prefix("# ").unwrap_or(&line);
        let indent = if matches!(shown.trim(), "" | "#") {
            ""
        } else {
            "    "
        };
        body += &format!("{indent}{}\n", if indent.is_empty() { "" } else { shown });
    }
    let needs_its_own_main = ["fn main", "extern crate", "#![", "Ok::<"]
        .iter()
        .any(|sign| body.contains(sign));
    (!needs_its_own_main).then_some(body)
}
