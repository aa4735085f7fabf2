//! Numbers for tests, so that a file names each only once.

use std::collections::HashMap;

use super::format::TestName;

#[derive(Debug, Default)]
pub(super) struct TestIndex {
    /// By number.
    pub names: Vec<TestName>,
    numbers: HashMap<TestName, usize>,
}

impl TestIndex {
    pub(super) fn number(&mut self, test: TestName) -> usize {
        *self.numbers.entry(test).or_insert_with(|| {
            self.names.push(test);
            self.names.len() - 1
        })
    }
}
