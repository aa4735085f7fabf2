//! Edge-case arguments, for a type whose author has not said which values matter.
//!
//! Discovery has no `#[draw]` to go by, so it adds the ends of each integer type, positions near
//! the object's length, long lists, and texts that parsers are likely to accept.

use super::Generator;
use crate::engine::domain::{Distribution, Domain};
use crate::engine::value::{Call, Value};

const MAX_LEARNED: usize = 256;
const MAX_LEARNED_LEN: usize = 200;
/// Sizes at which storage often changes its form.
const BLOCK_SIZES: [i128; 12] = [4, 8, 8, 16, 16, 24, 32, 32, 64, 64, 128, 256];

#[derive(Debug, Default)]
pub struct EdgeCases {
    /// The chance, in percent, that a number is a boundary or a huge one.
    pub boundary_pct: u64,
    /// The chance, in percent, that a list or a text is long.
    pub long_pct: u64,
    /// The size of the current object, near which positions are drawn.
    pub len: i128,
    /// Objects that are known to build, for arguments.
    pub states: Vec<Vec<Call>>,
    /// The strings in the documentation's examples.
    words: &'static [&'static str],
    /// Texts that the type has accepted or printed.
    learned: Vec<String>,
}

impl EdgeCases {
    pub fn new(words: &'static [&'static str]) -> EdgeCases {
        EdgeCases {
            words,
            ..EdgeCases::default()
        }
    }
}

impl Generator<'_> {
    /// Adds a value that the object has returned to those that later arguments may repeat.
    pub fn remember(&mut self, value: &Value) {
        match value {
            Value::Int(number) => self.integers.push(*number),
            Value::Text(text) if text.len() <= MAX_LEARNED_LEN => {
                self.others.push(value.clone());
                self.learn(text);
            }
            Value::List(items) if !items.is_empty() => {
                if items.len() <= MAX_LEARNED_LEN {
                    self.others.push(value.clone());
                }
                for position in [0, self.entropy.below(items.len()), items.len() - 1] {
                    self.remember(&items[position]);
                }
            }
            Value::Variant(_, content) => self.remember(content),
            _ => {}
        }
    }

    /// Keeps a text for all later sequences.
    pub fn learn(&mut self, text: &str) {
        let slot = self.entropy.below(MAX_LEARNED);
        let Some(EdgeCases { learned, .. }) = &mut self.edge_cases else {
            return;
        };
        if text.len() > MAX_LEARNED_LEN || learned.iter().any(|known| known == text) {
            return;
        }
        match learned.len() < MAX_LEARNED {
            true => learned.push(text.to_string()),
            false => learned[slot] = text.to_string(),
        }
    }

    pub(super) fn edge_integer(
        &mut self,
        min: i128,
        max: i128,
        distribution: Distribution,
    ) -> Option<i128> {
        let &EdgeCases {
            boundary_pct, len, ..
        } = self.edge_cases.as_ref()?;
        if distribution == Distribution::Letter {
            return None;
        }
        let is_size = distribution == Distribution::Size;
        let mut number = if is_size && len > 0 && self.entropy.percent(50) {
            let inside = self.entropy.between(0, len - 1);
            let choices = [0, len - 1, len, inside, inside, inside, inside, inside];
            self.entropy.pick(&choices)
        } else if !self.integers.is_empty() && self.entropy.percent(self.reuse_pct) {
            let step = self.entropy.pick(&[0, 0, 0, 0, 0, 1, -1]);
            self.entropy.pick(&self.integers).saturating_add(step)
        } else if self.entropy.percent(boundary_pct) {
            self.boundary(min, max)
        } else if self.entropy.percent(if is_size { 15 } else { 4 }) {
            self.entropy.pick(&BLOCK_SIZES) + self.entropy.between(-1, 1)
        } else if min < 0 && self.entropy.percent(30) {
            -self.small()
        } else {
            self.small()
        };
        if number < min || number > max {
            number = self.small().clamp(min, max);
        }
        self.integers.push(number);
        Some(number)
    }

    fn boundary(&mut self, min: i128, max: i128) -> i128 {
        let bits = u64::from(max.max(1).ilog2());
        let step = self.entropy.pick(&[0, 0, -1, 1]);
        let magnitude = match self.entropy.up_to(9) {
            0..2 => return self.entropy.pick(&[min, max, max, min + 1, max - 1]),
            2 => return self.entropy.between(min, max),
            3 => (1 << self.entropy.up_to(bits)) + step,
            4 => (1 << (8 * self.entropy.up_to(bits / 8))) + step,
            5 => 10_i128.pow(self.entropy.up_to(max.max(1).ilog10().into()) as u32) + step,
            6 => self.small().saturating_mul(1 << self.entropy.up_to(bits)),
            _ => {
                let top = 1 << self.entropy.up_to(bits);
                top + self.entropy.between(0, top - 1)
            }
        };
        match min < 0 && self.entropy.percent(40) {
            true => -magnitude,
            false => magnitude,
        }
    }

    pub(super) fn edge_value(&mut self, domain: &Domain) -> Option<Value> {
        let edge_cases = self.edge_cases.as_ref()?;
        let (boundary_pct, long_pct) = (edge_cases.boundary_pct, edge_cases.long_pct);
        let value = match domain {
            Domain::State if !edge_cases.states.is_empty() => {
                let calls = &edge_cases.states[self.entropy.below(edge_cases.states.len())];
                return Some(Value::State(calls.clone()));
            }
            Domain::Float(None) if self.entropy.percent(boundary_pct) => {
                let whole = self.boundary(i128::MIN, i128::MAX) as f64;
                let exponent = self.entropy.pick(&[0, 0, 0, -1, -9, -20, -40, 100]);
                Value::Float(whole * 10_f64.powi(exponent))
            }
            Domain::Text if self.entropy.percent(long_pct) => Value::Text(self.long_text()),
            Domain::Text if self.entropy.percent(70) => Value::Text(self.likely_text()),
            Domain::List(item) if self.entropy.percent(long_pct) => {
                let len = self.entropy.pick(&BLOCK_SIZES) + self.entropy.between(-1, 2);
                let long_pct = self
                    .edge_cases
                    .as_mut()
                    .map(|it| std::mem::take(&mut it.long_pct));
                let items = Vec::from_iter((0..len).filter_map(|_| self.value(item, None)));
                self.edge_cases.as_mut()?.long_pct = long_pct?;
                Value::List(items)
            }
            Domain::List(item) if matches!(**item, Domain::Int(0, 255, _)) => {
                let text = self.entropy.percent(20).then(|| self.likely_text())?;
                Value::List(text.bytes().map(|byte| Value::Int(byte.into())).collect())
            }
            _ => return None,
        };
        self.others.push(value.clone());
        Some(value)
    }

    fn long_text(&mut self) -> String {
        let len = self.entropy.pick(&[12, 16, 24, 32, 64, 256, 1024, 2500]);
        let len = len - 2 + self.entropy.below(5);
        let mut piece = String::from_iter((0..=self.entropy.below(4)).map(|_| self.letter()));
        piece += self.entropy.pick(&["", "", "", "\n", "\r\n"]);
        piece.chars().cycle().take(len).collect()
    }

    fn likely_text(&mut self) -> String {
        let mut letters = Vec::from_iter(self.word().chars());
        for _ in 0..self.entropy.pick(&[0, 0, 0, 1, 1, 1, 2, 3]) {
            self.mutate_token(&mut letters);
        }
        String::from_iter(letters)
    }

    fn word(&mut self) -> String {
        let Some(EdgeCases { words, learned, .. }) = &self.edge_cases else {
            return String::new();
        };
        match self.entropy.up_to(9) {
            0..4 if !words.is_empty() => self.entropy.pick(words).to_string(),
            0..8 if !learned.is_empty() => learned[self.entropy.below(learned.len())].clone(),
            _ => {
                let mut number = self.entropy.pick(&["", "", "", "-"]).to_string();
                number += &self.digits();
                for _ in 0..self.entropy.pick(&[0, 1, 1, 2]) {
                    number += self
                        .entropy
                        .pick(&[".", ".", ".", ".", "e", "e-", "/", ":"]);
                    number += &self.digits();
                }
                number
            }
        }
    }

    fn digits(&mut self) -> String {
        let boundary_pct = self
            .edge_cases
            .as_ref()
            .map_or(0, |edge_cases| edge_cases.boundary_pct);
        if !self.entropy.percent(boundary_pct + 5) {
            return self.small().to_string();
        }
        if self.entropy.percent(40) {
            let max = self.entropy.pick(&[1 << 16, 1 << 32, 1 << 64, 1 << 96]);
            return self.boundary(0, max).to_string();
        }
        let alphabets: [&[u8]; 4] = [b"0123456789", b"0000000001", b"9999999995", b"05"];
        let alphabet = self.entropy.pick(&alphabets);
        let len = self.entropy.between(1, 32);
        String::from_iter((0..len).map(|_| char::from(self.entropy.pick(alphabet))))
    }

    /// Changes one token: a run of letters and digits, or a single other character.
    fn mutate_token(&mut self, letters: &mut Vec<char>) {
        const PUNCTUATION: [&str; 20] = [
            "", ".", "..", "/", "//", "-", "+", "_", ":", " ", "#", "?", "@", "%", "0", "*", ",",
            "=", "\\", "\r\n",
        ];
        let mut start = self.entropy.below(letters.len() + 1);
        let mut end = letters.len().min(start + 1);
        if letters.get(start).is_some_and(|it| it.is_alphanumeric()) {
            let is_inside = |letter: &&char| letter.is_alphanumeric();
            end += letters[end..].iter().take_while(is_inside).count();
            start -= letters[..start].iter().rev().take_while(is_inside).count();
        }
        let (place, new) = match self.entropy.up_to(9) {
            0..3 => (start..end, self.digits()),
            3 => (start..end, self.entropy.pick(&PUNCTUATION).to_string()),
            4 => (end..end, self.entropy.pick(&PUNCTUATION).to_string()),
            5 => (end..end, self.letter().to_string()),
            6 => (end..letters.len(), String::new()),
            7 => (0..start, String::new()),
            8 => (end..end, String::from_iter(&letters[start..end])),
            _ => {
                let other = self.word();
                let skipped = self.entropy.below(other.chars().count() + 1);
                (end..letters.len(), other.chars().skip(skipped).collect())
            }
        };
        letters.splice(place, new.chars());
    }
}
