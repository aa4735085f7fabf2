use mantic::{oracle, same_as};

#[oracle]
impl NoReal {}

#[oracle(real = Vec<u8>)]
impl Concrete<u8> {}

#[oracle(real = Vec<u8>, model = Vec<u8>, forward(DerefMut))]
impl StaleModel {}

#[oracle(real = Vec<T>, drive(U = u8))]
impl<T> Misnamed<T> {}

#[oracle(real = Vec<u8>)]
impl NoProducer {
    pub fn remove(&mut self, #[draw(returned_by(add))] index: usize) -> u8;
}

#[oracle(real = Vec<u8>)]
impl BothBorrowed {
    #[ensures(ret.is_some() != self.real.is_empty())]
    pub fn last_mut(&mut self) -> Option<&mut u8>;
}

#[same_as(1, unless = true)]
fn unknown_option() -> u8 {
    1
}

fn main() {}
