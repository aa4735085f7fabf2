//! A test's identity, which is the same in every build.

use std::fmt;

/// One test. Tests sort by their names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TestId {
    /// `PACKAGE::TARGET CASE`, as users see it and as reports store it.
    name: String,
    pub package: String,
    pub target: TestTarget,
    pub case: TestCase,
}

/// The part of a package that a test is in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TestTarget {
    Lib,
    Doc,
    Bin(String),
    Test(String),
    Example(String),
    Bench(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TestCase {
    /// A `#[test]` function, by its path in its crate.
    Function(String),
    /// The example that starts on `line`. `item` is empty for the documentation of the crate itself.
    Doctest {
        file: String,
        item: String,
        line: usize,
    },
    /// The `main` of a target that has `harness = false`.
    WholeProgram,
    /// Several test functions of a target, in one process.
    Together,
}

impl TestId {
    pub(crate) fn function(package: &str, target: TestTarget, path: &str) -> TestId {
        TestId::new(package, target, TestCase::Function(path.to_owned()), path)
    }

    pub(crate) fn whole_program(package: &str, target: TestTarget) -> TestId {
        TestId::new(package, target, TestCase::WholeProgram, "main")
    }

    /// A group whose tests run one after another.
    pub(crate) fn together(package: &str, target: TestTarget) -> TestId {
        TestId::new(package, target, TestCase::Together, "(tests together)")
    }

    /// A group whose tests run on several threads.
    pub(crate) fn side_by_side(package: &str, target: TestTarget) -> TestId {
        TestId::new(package, target, TestCase::Together, "(tests side by side)")
    }

    /// `name` is rustdoc's: `FILE - ITEM (line N)`.
    pub(crate) fn doctest(package: &str, name: &str) -> TestId {
        let (place, line) = name.rsplit_once("(line ").unwrap_or((name, ""));
        let (file, item) = place.rsplit_once(" - ").unwrap_or((place, ""));
        let case = TestCase::Doctest {
            file: file.to_owned(),
            item: item.trim().to_owned(),
            line: line.trim_end_matches(')').parse().unwrap_or(0),
        };
        TestId::new(package, TestTarget::Doc, case, name)
    }

    fn new(package: &str, target: TestTarget, case: TestCase, case_name: &str) -> TestId {
        TestId {
            name: format!("{package}::{target} {case_name}"),
            package: package.to_owned(),
            target,
            case,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_doctest(&self) -> bool {
        self.target == TestTarget::Doc
    }

    pub(crate) fn is_group(&self) -> bool {
        self.case == TestCase::Together
    }

    pub(crate) fn is_in_program_of(&self, other: &TestId) -> bool {
        self.package == other.package && self.target == other.target
    }

    /// The name by which its harness knows the test.
    pub(crate) fn case_name(&self) -> &str {
        split_test_name(&self.name).1
    }

    /// The modules and the name of a test function. Other kinds of test have none.
    pub(crate) fn path_segments(&self) -> impl Iterator<Item = &str> {
        let path = match &self.case {
            TestCase::Function(path) => Some(path),
            _ => None,
        };
        path.into_iter().flat_map(|path| path.split("::"))
    }
}

impl TestTarget {
    /// Cargo's word for the kind, in flags and in manifests, and the target's name if it needs one.
    pub(crate) fn kind_and_name(&self) -> (&'static str, Option<&str>) {
        match self {
            TestTarget::Lib => ("lib", None),
            TestTarget::Doc => ("doc", None),
            TestTarget::Bin(name) => ("bin", Some(name)),
            TestTarget::Test(name) => ("test", Some(name)),
            TestTarget::Example(name) => ("example", Some(name)),
            TestTarget::Bench(name) => ("bench", Some(name)),
        }
    }

    /// The arguments that make `cargo test` choose this target.
    pub(crate) fn cargo_arguments(&self) -> Vec<String> {
        let (kind, name) = self.kind_and_name();
        let name = name.map(str::to_owned);
        [format!("--{kind}")].into_iter().chain(name).collect()
    }
}

/// Splits a name that a report has stored into `PACKAGE::TARGET` and the case.
pub(crate) fn split_test_name(name: &str) -> (&str, &str) {
    name.split_once(' ').unwrap_or(("", name))
}

impl fmt::Display for TestId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl fmt::Display for TestTarget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind_and_name() {
            (kind, Some(name)) => write!(formatter, "{kind}/{name}"),
            (kind, None) => formatter.write_str(kind),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doctest_keeps_the_name_that_rustdoc_gave_it_and_knows_its_place() {
        for (name, file, item, line) in [
            (
                "src/a.rs - Till::add (line 12)",
                "src/a.rs",
                "Till::add",
                12,
            ),
            ("src/a - b.rs - (line 3)", "src/a - b.rs", "", 3),
        ] {
            let id = TestId::doctest("shop", name);
            assert_eq!(id.name(), format!("shop::doc {name}"));
            let (file, item) = (file.to_owned(), item.to_owned());
            assert_eq!(id.case, TestCase::Doctest { file, item, line });
        }
    }
}
