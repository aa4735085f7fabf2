use mantic::oracle;

struct Token;

#[oracle(real = Vec<Token>, model = Vec<Token>)]
impl NotClone {
    pub fn push(&mut self, token: Token);
}

#[oracle(real = Vec<u8>)]
impl Closure {
    pub fn new() -> Self;
    pub fn retain(&mut self, keep: impl FnMut(&u8) -> bool);
}

fn main() {
    mantic::drive::<Closure>().run();
}
