//! The type whose laws `format-1-laws.rs` has.

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Till(Vec<u8>);

impl Till {
    pub(crate) fn new() -> Self {
        Till(Vec::new())
    }

    pub(crate) fn with(coins: &[u8]) -> Option<Self> {
        (!coins.is_empty()).then(|| Till(coins.to_vec()))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &u8> {
        self.0.iter()
    }

    pub(crate) fn push(&mut self, coin: u8) {
        self.0.push(coin);
    }

    pub(crate) fn pop(&mut self) -> Option<u8> {
        self.0.pop()
    }

    /// # Panics
    ///
    /// If there is no such coin.
    pub(crate) fn remove(&mut self, index: usize) -> u8 {
        self.0.remove(index)
    }
}
