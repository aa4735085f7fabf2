use mantic::ensures;

#[ensures(ret >= n)]
fn mutated(mut n: u8) -> u8 {
    n += 1;
    n
}

#[ensures(ret.len() > text.len())]
fn mutated_and_owned(mut text: String) -> String {
    text.push('!');
    text
}

#[ensures(v.is_empty())]
fn repointed(mut v: &mut [u8]) {
    v = &mut v[1..];
}

#[ensures(names.contains(&name))]
fn moved(names: &mut Vec<String>, name: String) {
    names.push(name);
}

struct Name(String);

impl Name {
    #[ensures(ret.len() == self.0.len())]
    fn consumed(self) -> Vec<u8> {
        self.into_bytes()
    }

    fn into_bytes(self) -> Vec<u8> {
        self.0.into_bytes()
    }
}

fn main() {}
