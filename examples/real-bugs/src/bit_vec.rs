//! A bit vector must hold what a vector of booleans holds.

#[mantic::oracle(real = bit_vec::BitVec, model = Vec<bool>)]
#[invariant(Vec::from_iter(&self.real) == self.model)]
impl Checked {
    pub fn new() -> Self;
    pub fn push(&mut self, bit: bool);
    pub fn pop(&mut self) -> Option<bool>;
    pub fn truncate(&mut self, len: usize);
    #[requires(self.model.len() < 200)]
    pub fn append(&mut self, other: &mut Self);
}
