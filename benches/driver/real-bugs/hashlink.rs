#[mantic::oracle(real = hashlink::LruCache<u8, u8>)]
impl Checked {
    pub fn new(capacity: usize) -> Self;
    pub fn insert(&mut self, key: u8, value: u8) -> Option<u8>;
    pub fn remove_lru(&mut self) -> Option<(u8, u8)>;
    #[same_as(self.real.peek(key).is_some())]
    pub fn contains_key(&mut self, key: &u8) -> bool;
}
