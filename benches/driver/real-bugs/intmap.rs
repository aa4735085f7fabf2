#[mantic::oracle(real = intmap::IntMap<u8>, model = std::collections::BTreeMap<u64, u8>)]
impl Checked {
    pub fn new() -> Self;
    pub fn insert(&mut self, key: u64, value: u8) {
        self.real.remove(key);
        self.real.insert(key, value);
        self.model.insert(key, value);
    }
    pub fn eq(&self, other: &Self) -> bool;
}
