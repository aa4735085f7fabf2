//! Numbers for tests, so that a file names each only once.

use std::collections::HashMap;

#[derive(Debug, Default)]
pub(super) struct Roster<'a> {
    /// By number.
    pub names: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Roster<'a> {
    pub(super) fn number(&mut self, test: &'a str) -> usize {
        *self.numbers.entry(test).or_insert_with(|| {
            self.names.push(test);
            self.names.len() - 1
        })
    }
}
