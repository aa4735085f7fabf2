use mantic::{ensures, invariant, requires};

#[requires(n + 1)]
fn not_a_condition(n: u8) {}

#[ensures(ret == "one")]
fn wrong_operand() -> u8 {
    1
}

#[ensures(ret > 0)]
fn wrong_body() -> u8 {
    "one"
}

struct Level(u8);

#[invariant(self.height > 0)]
impl Level {
    fn new() -> Self {
        Level(1)
    }

    fn raise(&mut self) {}
}

fn main() {}
