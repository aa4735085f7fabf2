#[mantic::oracle(real = fixedbitset::FixedBitSet)]
impl Checked {
    pub fn with_capacity(bits: usize) -> Self;
    #[panics_if(bit >= self.real.len())]
    pub fn insert(&mut self, bit: usize);
    #[same_as(self.real.difference(&other.real).count())]
    pub fn difference_count(&self, other: &Self) -> usize;
}
