#[mantic::oracle(real = slab::Slab<u8>)]
impl Checked {
    pub fn new() -> Self;
    pub fn from_iter(entries: Vec<(usize, u8)>) -> Self;
    #[ensures(self.real.get(ret) == Some(&value))]
    pub fn insert(&mut self, value: u8) -> usize;
    #[panics_if(!self.real.contains(key))]
    pub fn remove(&mut self, #[draw(returned_by(insert))] key: usize) -> u8;
}
