#[mantic::oracle(real = patricia_tree::PatriciaMap<u8>)]
#[invariant(self.real.len() == self.real.iter().count())]
impl Checked {
    pub fn new() -> Self;
    pub fn insert(&mut self, key: &[u8], value: u8) -> Option<u8>;
    pub fn remove(&mut self, key: &[u8]) -> Option<u8>;
}
