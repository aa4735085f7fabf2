//! A type without a list of items, whose methods therefore have few models.

use std::ops::Range;

/// With `IDLE` 1, `insert` does nothing, and with 2, `scramble` does nothing.
#[derive(Clone, Debug, Default)]
pub struct Spans<const IDLE: u8>(Vec<(Range<u8>, u8)>);

impl<const IDLE: u8> Spans<IDLE> {
    pub fn insert(&mut self, range: Range<u8>, value: u8) {
        assert!(!range.is_empty(), "the range has no key");
        if IDLE != 1 {
            self.0.push((range, value));
        }
    }

    pub fn get(&self, key: u8) -> Option<u8> {
        let span = self.0.iter().rfind(|(range, _)| range.contains(&key))?;
        Some(span.1)
    }

    pub fn scramble(&mut self) {
        for (_, value) in self.0.iter_mut().filter(|_| IDLE != 2) {
            *value = value.wrapping_mul(7).wrapping_add(3);
        }
    }
}
