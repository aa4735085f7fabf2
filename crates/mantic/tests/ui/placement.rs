use mantic::{ensures, invariant, requires};

trait Store {
    #[requires(key > 0)]
    #[ensures(ret > 0)]
    fn get(&self, key: u8) -> u8;
}

#[invariant(self.0 > 0)]
struct Level(u8);

#[requires(true)]
impl Level {}

#[invariant(skip)]
impl Level {}

impl Level {
    #[invariant(skip)]
    fn unguarded(&self) {}
}

fn main() {}
