//! The driver's rare values: long strings and lists, awkward characters, and numbers of any size.
//!
//! Discovery has [edge cases](super::edge_cases) in their place.

use std::mem;

use super::Generator;
use crate::engine::domain::Domain;
use crate::engine::value::Value;

/// Characters that line breaking, trimming, escaping, case and encodings treat specially.
const AWKWARD: &[char] = &[
    '\r',
    '\r',
    '\n',
    '\'',
    '"',
    '\\',
    '%',
    '&',
    '<',
    '{',
    '/',
    '.',
    ',',
    '$',
    '\u{1b}',
    '\u{7f}',
    '\u{80}',
    '\u{85}',
    '\u{a0}',
    '\u{ff}',
    'Ⱥ',
    'ǅ',
    'Σ',
    '\u{663}',
    '\u{200b}',
    '\u{200d}',
    '\u{2028}',
    '\u{202e}',
    '\u{212a}',
    '\u{3000}',
    '\u{d7ff}',
    '\u{e000}',
    '\u{feff}',
    '\u{fffd}',
    '\u{ffff}',
    '\u{10000}',
    char::MAX,
];

impl Generator<'_> {
    /// Now and then, a value that the usual distribution would hardly give.
    pub(super) fn rare(&mut self, domain: &Domain) -> Option<Value> {
        Some(match domain {
            _ if self.edge_cases.is_some() => return None,
            Domain::Float(None) if self.entropy.percent(10) => Value::Float(self.any_float()?),
            Domain::Text if self.entropy.percent(self.long_pct) => {
                let len = self.long_len(4096);
                let awkward_pct = self.entropy.pick(&[None, Some(0), Some(10)]);
                Value::Text(self.text(len, awkward_pct))
            }
            Domain::Text if self.entropy.percent(25) => {
                let len = self.len();
                Value::Text(self.text(len, Some(40)))
            }
            Domain::Bytes if self.entropy.percent(self.long_pct) => Value::Bytes(
                (0..self.long_len(4096))
                    .map(|_| self.entropy.up_to(255) as u8)
                    .collect(),
            ),
            Domain::List(item) if self.entropy.percent(self.long_pct) => self.long_list(item),
            _ => return None,
        })
    }

    /// Mostly a length next to a power of two, where a buffer or a counter ends.
    fn long_len(&mut self, longest: usize) -> usize {
        match self.entropy.percent(30) {
            true => 40 + self.entropy.below(260),
            false => {
                self.entropy.pick(&[64, 128, 256, 256, 512, 1024, longest]) - 1
                    + self.entropy.below(3)
            }
        }
    }

    /// The items are not long themselves, and do not crowd out the values that later calls repeat.
    fn long_list(&mut self, item: &Domain) -> Value {
        let (len, long_pct) = (self.long_len(256), mem::take(&mut self.long_pct));
        let known = (self.integers.len(), self.others.len());
        let items = Vec::from_iter((0..len).filter_map(|_| self.value(item, None)));
        self.integers.truncate(known.0 + 1);
        self.others.truncate(known.1 + 1);
        self.long_pct = long_pct;
        Value::List(items)
    }

    /// Without a share of awkward characters the text is ASCII, so that `len` counts its bytes too.
    fn text(&mut self, len: usize, awkward_pct: Option<u64>) -> String {
        let mut text = String::new();
        for _ in 0..len {
            let letter = match awkward_pct {
                None => char::from(b'a' + self.small().min(25) as u8),
                Some(_) if text.ends_with('\r') && self.entropy.percent(30) => '\n',
                Some(chance) if self.entropy.percent(chance) => self.awkward_letter(),
                Some(_) => self.letter(),
            };
            text.push(letter);
        }
        text
    }

    pub(super) fn awkward_letter(&mut self) -> char {
        let last = match self.entropy.up_to(9) {
            0 | 1 => 0x1f,
            2 => 0x7ff,
            3 => 0xffff,
            _ => return self.entropy.pick(AWKWARD),
        };
        char::from_u32(self.entropy.up_to(last) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// A number whose count of bits is uniform. A uniform number almost always has most of them.
    pub(super) fn of_any_magnitude(&mut self, min: i128, max: i128) -> i128 {
        let top = 1 << self.entropy.up_to(max.max(1).ilog2().into());
        let magnitude = top + self.entropy.between(0, top - 1);
        match min < 0 && self.entropy.percent(50) {
            true => -magnitude,
            false => magnitude,
        }
    }

    /// Any bits of an `f64` or an `f32`, often those of a subnormal one, unless they are a NaN.
    fn any_float(&mut self) -> Option<f64> {
        let shift = self.entropy.pick(&[0, 0, 12]);
        let bits = self.entropy.up_to(u64::MAX) >> shift;
        let number = match self.entropy.percent(50) {
            true => f64::from_bits(bits),
            false => f32::from_bits((bits >> 32) as u32).into(),
        };
        Some(number).filter(|number| !number.is_nan())
    }
}
