//! The integration test file that takes the new tests of one package's API, or of its program.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cargo_metadata::{Edition, Package};
use mantic_calls::Value;

use super::names::{self, Name};
use crate::audit::Session;
use crate::harness::formatted_for;
use crate::model::{TestId, TestTarget};
use crate::project::Scratch;
use crate::search::{CallTable, Expr, Imports, Printer};
use crate::suggest::changes::Changes;
use crate::suggest::new_tests::{NewTest, Place};
use crate::syntax::{SourceText, has_word, with_unix_line_ends};
use crate::text::numbered;
use crate::{files, secrets};

const MAX_STATEMENTS: usize = 7;
/// Cases of one behaviour share a function of up to this many statements.
const MAX_SHARED_STATEMENTS: usize = 20;

#[derive(Debug)]
pub(in crate::suggest) struct TestFile {
    /// From the workspace's root.
    pub file: String,
    pub target: String,
    package: Package,
    manifest: String,
    /// The features that are on only since the user has asked for them. The tests may need any.
    features: Vec<String>,
    /// The libraries that the tests may name.
    crates: Vec<String>,
    /// Those of all tests so far, so that no two give one name to different items.
    imports: Imports,
    /// By the code of each test so far.
    names: BTreeMap<String, Name>,
}

impl TestFile {
    /// A file that the package does not have yet, with `stem` in its name.
    pub(in crate::suggest) fn of(
        stem: &str,
        package: &Package,
        session: &Session<'_>,
        crates: Vec<String>,
    ) -> Result<TestFile> {
        let workspace = session.workspace;
        let manifest = package.manifest_path.strip_prefix(workspace.root())?;
        let path = |target: &str| manifest.with_file_name(format!("tests/{target}.rs"));
        let is_free = |target: &String| {
            !workspace.root().join(path(target)).exists()
                && package.targets.iter().all(|it| it.name != *target)
        };
        let target = numbered(stem).find(is_free).unwrap_or_default();
        Ok(TestFile {
            file: files::without_dots(&path(&target)),
            target,
            package: package.clone(),
            manifest: files::without_dots(manifest),
            features: without_defaults(session.options().features_of(package), package),
            crates,
            imports: Imports::default(),
            names: BTreeMap::new(),
        })
    }

    /// The test that `case` gives `value`, unless it would be long or show a secret. Until
    /// [`finish`](Self::finish), its code is only its statements.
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
        let (name, code) = (names::of_test(table, case, value), lines.join("\n"));
        let id = self.id_of(&name.alone);
        self.names.insert(code.clone(), name);
        (lines.len() <= MAX_STATEMENTS && !secrets::are_in(&code)).then(|| NewTest {
            id,
            file: self.file.clone(),
            place: Place::InTestFile(self.imports.clone()),
            code,
            catches,
        })
    }

    /// Takes this file's tests from `tests`, and gives them as they are to be placed. Cases of one
    /// behaviour share a function, and all is laid out as rustfmt would.
    pub(in crate::suggest) fn finish(&self, tests: &mut Vec<NewTest>) -> Result<Vec<NewTest>> {
        let mut groups: Vec<Vec<NewTest>> = Vec::new();
        for test in tests.extract_if(.., |it| it.file == self.file) {
            match groups.iter_mut().find(|it| self.can_join(&test, it)) {
                Some(group) => group.push(test),
                None => groups.push(vec![test]),
            }
        }
        let mut names = BTreeSet::new();
        let mut own = Vec::from_iter(groups.iter().map(|it| self.function_of(it, &mut names)));
        let all = formatted_for(
            &self.package,
            &Vec::from_iter(own.iter().map(|it| it.code.as_str())).join("\n"),
        )?;
        // No string has a line break in it, so this can only be the start of a test.
        let all = with_unix_line_ends(&format!("\n{all}"));
        for (test, code) in own.iter_mut().zip(all.split("\n#[test]\n").skip(1)) {
            test.code = format!("#[test]\n{}\n", code.trim_end());
        }
        Ok(own)
    }

    fn can_join(&self, test: &NewTest, group: &[NewTest]) -> bool {
        let (own, theirs) = (&self.names[&test.code], &self.names[&group[0].code]);
        let all = || group.iter().chain([test]);
        // A case that takes several statements keeps a function to itself, if it has a name for that.
        let is_alike = own.alone == theirs.alone
            || own.shared == theirs.shared && all().all(|it| it.code.lines().count() == 1);
        is_alike && all().map(|it| it.code.lines().count()).sum::<usize>() <= MAX_SHARED_STATEMENTS
    }

    /// One function with all the cases of `group`, under a name that is not among `taken`.
    fn function_of(&self, group: &[NewTest], taken: &mut BTreeSet<String>) -> NewTest {
        let Name { alone, shared } = &self.names[&group[0].code];
        let is_alone = group.iter().all(|it| self.names[&it.code].alone == *alone);
        let name =
            numbered(if is_alone { alone } else { shared }).find(|it| taken.insert(it.clone()));
        let name = name.unwrap_or_default();
        let (mut imports, mut catches) = (Imports::default(), BTreeSet::new());
        for test in group {
            catches.extend(&test.catches);
            if let Place::InTestFile(own) = &test.place {
                imports.add_uses_of(own);
            }
        }
        let gap = if group.iter().any(|it| it.code.contains('\n')) {
            "\n\n"
        } else {
            "\n"
        };
        let body = Vec::from_iter(group.iter().map(|it| it.code.as_str())).join(gap);
        let lines = body
            .lines()
            .map(|it| format!("    {it}").trim_end().to_owned() + "\n");
        NewTest {
            id: self.id_of(&name),
            file: self.file.clone(),
            place: Place::InTestFile(imports),
            code: format!("#[test]\nfn {name}() {{\n{}}}\n", String::from_iter(lines)),
            catches,
        }
    }

    pub(in crate::suggest) fn id_of(&self, name: &str) -> TestId {
        TestId::function(
            &self.package.name,
            TestTarget::Test(self.target.clone()),
            name,
        )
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
        let conditions = Vec::from_iter(self.features.iter().map(|it| format!("feature = {it:?}")));
        let groups = [
            match &conditions[..] {
                [] => Vec::new(),
                [only] => vec![format!("#![cfg({only})]")],
                all => vec![format!("#![cfg(all({}))]", all.join(", "))],
            },
            Vec::from_iter(declared.map(|it| format!("extern crate {it};"))),
            of_std,
            others,
            Vec::from_iter(imports.helpers),
        ];
        let head = Vec::from_iter(
            groups
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| it.join("\n")),
        )
        .join("\n\n");
        let head = with_unix_line_ends(&formatted_for(&self.package, &head)?);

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

fn without_defaults(mut features: Vec<String>, package: &Package) -> Vec<String> {
    let (mut defaults, mut pending) = (BTreeSet::new(), vec!["default"]);
    while let Some(feature) = pending.pop() {
        if defaults.insert(feature) {
            pending.extend(
                package
                    .features
                    .get(feature)
                    .into_iter()
                    .flatten()
                    .map(String::as_str),
            );
        }
    }
    features.retain(|it| !defaults.contains(it.as_str()));
    features
}
