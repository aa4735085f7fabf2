//! The integration test file that takes the new tests of one package's API.

use std::collections::BTreeSet;

use anyhow::Result;
use cargo_metadata::{Edition, Package};
use mantic_calls::Value;

use super::names;
use crate::harness::formatted_for;
use crate::model::{TestId, TestTarget};
use crate::project::{Scratch, Workspace};
use crate::search::{CallTable, Expr, Imports, Printer};
use crate::suggest::changes::Changes;
use crate::suggest::new_tests::{NewTest, Place};
use crate::syntax::{SourceText, has_word};
use crate::{files, secrets};

const STEM: &str = "edge_cases";
const MAX_STATEMENTS: usize = 7;

#[derive(Debug)]
pub(in crate::suggest) struct TestFile {
    /// From the workspace's root.
    pub file: String,
    pub target: String,
    package: Package,
    manifest: String,
    /// The libraries that the tests may name.
    crates: Vec<String>,
    /// Those of all tests so far, so that no two give one name to different items.
    imports: Imports,
    names: BTreeSet<String>,
}

impl TestFile {
    /// A file that the package does not have yet.
    pub(super) fn of(
        package: &Package,
        workspace: &Workspace,
        crates: Vec<String>,
    ) -> Result<TestFile> {
        let manifest = package.manifest_path.strip_prefix(workspace.root())?;
        let path = |target: &str| manifest.with_file_name(format!("tests/{target}.rs"));
        let is_free = |target: &String| {
            !workspace.root().join(path(target)).exists()
                && package.targets.iter().all(|it| it.name != *target)
        };
        let mut targets = [STEM.to_owned()]
            .into_iter()
            .chain((2..).map(|number| format!("{STEM}_{number}")));
        let target = targets.find(is_free).unwrap_or_default();
        Ok(TestFile {
            file: files::without_dots(&path(&target)),
            target,
            package: package.clone(),
            manifest: files::without_dots(manifest),
            crates,
            imports: Imports::default(),
            names: BTreeSet::new(),
        })
    }

    /// The test that `case` gives `value`, unless it would be long or show a secret.
    pub(super) fn test(
        &mut self,
        table: &CallTable,
        case: &Expr,
        value: &Value,
        catches: BTreeSet<usize>,
    ) -> Option<NewTest> {
        self.imports.forget_uses();
        let mut printer = Printer::new(table, &mut self.imports);
        printer.assert_value(case, value);
        let lines = printer.finish();
        let wanted = names::of_test(table, case, value);
        let mut names = [wanted.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{wanted}_{number}")));
        let name = names.find(|it| self.names.insert(it.clone()))?;
        let code = format!(
            "#[test]\nfn {name}() {{\n    {}\n}}\n",
            lines.join("\n    ")
        );
        (lines.len() <= MAX_STATEMENTS && !secrets::are_in(&code)).then(|| NewTest {
            id: TestId::function(
                &self.package.name,
                TestTarget::Test(self.target.clone()),
                &name,
            ),
            file: self.file.clone(),
            place: Place::InTestFile(self.imports.clone()),
            code,
            catches,
        })
    }

    /// Lays out `tests` as rustfmt would, which must come before they are placed.
    pub(in crate::suggest) fn format(&self, tests: &mut [NewTest]) -> Result<()> {
        let mut own = Vec::from_iter(tests.iter_mut().filter(|it| it.file == self.file));
        let all = formatted_for(
            &self.package,
            &Vec::from_iter(own.iter().map(|it| it.code.as_str())).join("\n"),
        )?;
        // No string has a line break in it, so this can only be the start of a test.
        let all = crate::syntax::with_unix_line_ends(&format!("\n{all}"));
        for (test, code) in own.iter_mut().zip(all.split("\n#[test]\n").skip(1)) {
            test.code = format!("#[test]\n{}\n", code.trim_end());
        }
        Ok(())
    }

    /// Adds the file with `tests` in it to `changes`, and its entry to a manifest that needs one.
    pub(in crate::suggest) fn write(
        &self,
        tests: &[&NewTest],
        scratch: &Scratch,
        changes: &mut Changes,
    ) -> Result<()> {
        let mut imports = Imports::default();
        for test in tests {
            if let Place::InTestFile(own) = &test.place {
                imports.add_uses_of(own);
            }
        }
        let body = Vec::from_iter(tests.iter().map(|it| it.code.as_str())).join("\n");
        let declarations = imports.declarations();
        let (of_std, others): (Vec<String>, Vec<String>) = declarations
            .into_iter()
            .partition(|it| it.starts_with("use std::"));
        let is_used = |name: &&String| {
            has_word(&others.concat(), name) || body.contains(&format!("{name}::"))
        };
        let declared = self
            .crates
            .iter()
            .filter(|_| self.package.edition == Edition::E2015)
            .filter(is_used);
        let groups = [
            Vec::from_iter(declared.map(|it| format!("extern crate {it};"))),
            of_std,
            others,
        ];
        let head = Vec::from_iter(
            groups
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| it.join("\n")),
        )
        .join("\n\n");
        let head = crate::syntax::with_unix_line_ends(&formatted_for(&self.package, &head)?);

        let manifest = changes.text(scratch, &self.manifest)?;
        let source = SourceText::new(&manifest);
        changes.set(
            &self.file,
            None,
            source.with_own_line_ends(format!("{head}\n{body}").trim_start()),
        );
        let table: toml::Table = source.visible().parse()?;
        let setting = table
            .get("package")
            .and_then(|it| it.get("autotests")?.as_bool());
        // The edition of 2015 finds no tests by itself once the manifest lists one.
        if !setting.unwrap_or(self.package.edition != Edition::E2015 || !table.contains_key("test"))
        {
            let entry = format!(
                "\n\n[[test]]\nname = \"{0}\"\npath = \"tests/{0}.rs\"\n",
                self.target
            );
            changes.set(
                &self.manifest,
                Some(&manifest),
                manifest.trim_end().to_owned() + &source.with_own_line_ends(&entry),
            );
        }
        Ok(())
    }
}
