#[mantic::oracle(real = lru::LruCache<u8, u8>)]
impl Checked {
    pub fn new(cap: std::num::NonZeroUsize) -> Self;
    pub fn unbounded() -> Self;
    pub fn put(&mut self, key: u8, value: u8) -> Option<u8>;
    #[ensures(ret.real.iter().eq(self.real.iter()), ret.real.cap() == self.real.cap())]
    pub fn clone(&self) -> Self;
}
