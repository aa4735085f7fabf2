//! Which tests to run, and how.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::project::TestArguments;

#[derive(Clone, Debug)]
pub(crate) struct TestFilter {
    pub packages: BTreeSet<String>,
    /// Parts of the names of tests to leave out. A test's whole name stands for that test alone.
    pub skip: Vec<String>,
    pub arguments: TestArguments,
    /// The user's runner, which goes before each program.
    pub runner: Vec<PathBuf>,
}
