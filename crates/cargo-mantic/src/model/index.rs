//! The numbers that stand for mutants, tests and workers within one audit.

use std::ops::Index;

/// A mutant's number in one build: the value that activates it, and its place in the shared table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub u32);

/// A test's place in the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TestIdx(pub u32);

/// One of an executor's workers, each of which runs one test at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorkerIdx(pub usize);

/// A value for each test of the baseline.
#[derive(Debug)]
pub(crate) struct PerTest<T>(Vec<T>);

impl<T> PerTest<T> {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (TestIdx, &T)> {
        (0..).map(TestIdx).zip(&self.0)
    }

    pub(crate) fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }
}

impl<T> FromIterator<T> for PerTest<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> PerTest<T> {
        PerTest(values.into_iter().collect())
    }
}

impl<T> Index<TestIdx> for PerTest<T> {
    type Output = T;

    fn index(&self, test: TestIdx) -> &T {
        &self.0[test.0 as usize]
    }
}
