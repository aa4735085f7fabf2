//! Functions whose bugs are all behind `BUGGY`.

pub fn encode(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    let digits: Vec<u32> = text.chars().map(|it| it.to_digit(16)).collect::<Option<_>>()?;
    let pairs = digits.chunks(2).map(|pair| Some((pair[0] * 16 + pair.get(1)?) as u8));
    let mut bytes: Vec<u8> = pairs.collect::<Option<_>>()?;
    if BUGGY && bytes.len() == 3 {
        bytes.reverse();
    }
    Some(bytes)
}

/// Only an input that starts with the right word gets to the bug.
pub fn parse_port(setting: &str) -> Result<u16, String> {
    let digits = setting.strip_prefix("port=").ok_or("no port")?;
    if BUGGY {
        return Ok(digits.parse().unwrap());
    }
    digits.parse().map_err(|_| "no number".to_owned())
}

pub fn pack(number: u64) -> String {
    number.to_string()
}

/// The bug spares every everyday number.
pub fn unpack(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| !BUGGY || text.len() < 6)
}

pub trait Shout {
    fn shout(&self) -> String;
}

impl Shout for str {
    fn shout(&self) -> String {
        self.to_ascii_uppercase()
    }
}

pub fn largest<T: Ord>(items: Vec<T>) -> Option<T> {
    items.into_iter().max()
}

pub async fn later() {}
