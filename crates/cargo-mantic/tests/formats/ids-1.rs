//! Frozen: `ids-1.txt` has the ids that release 0.1.0 gave to the mutants of this file.
#![allow(dead_code)]

use std::fmt;
use std::ops::Add;

pub const LIMIT: u32 = 4 * 1024 - 1;
static NAMES: [&str; 1 + 1] = ["low", "high"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range {
    pub start: i32,
    pub end: i32,
    pub is_open: bool,
}

macro_rules! twice {
    ($value:expr) => {
        $value * 2 + 0
    };
}

impl Range {
    pub const fn length(&self) -> i32 {
        self.end - self.start + 1
    }

    pub fn widened(self, by: i32) -> Range {
        assert!(by >= 0 && by < 100, "{}", by - 1);
        let shifts = vec![by + 1, twice!(by - 1), -by];
        Range {
            start: self.start - shifts[0],
            end: self.end.max(3) + shifts[1].abs(),
            ..self
        }
    }

    pub fn name(&self) -> Result<&'static str, String> {
        match self.length() {
            0 => return Err(format!("{}", self.start + 1)),
            n if n < 10 || !self.is_open => Ok(NAMES[0]),
            10..=20 => Ok("some"),
            _ => Ok(NAMES[1]),
        }
    }
}

impl Add for Range {
    type Output = Range;

    fn add(mut self, other: Range) -> Range {
        self.end += other.length();
        self.is_open |= other.is_open;
        self
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}..", self.start * 2)?;
        write!(formatter, "{}", self.end)
    }
}

pub trait Weight {
    fn weight(&self) -> u64 {
        1 << 3 ^ 5
    }
}

pub mod lists {
    pub fn tidy(items: &mut Vec<u8>, floor: u8) -> Option<usize> {
        fn is_even(item: u8) -> bool {
            item % 2 == 0
        }
        let mut kept = Vec::with_capacity(items.len() + 1);
        items.sort();
        items.reverse();
        for item in items.iter().filter(|it| **it > floor).skip(1) {
            if !is_even(*item) {
                continue;
            }
            kept.push(item >> 1 & 7);
        }
        let mut index = 0;
        while index < kept.len() && matches!(kept[index], n if n != 3) {
            index += 1;
        }
        let Some(last) = kept.last() else { return None };
        if let Some(first) = kept.first()
            && first <= last
        {
            items.truncate(index / 2);
        }
        Some(index.saturating_sub(1))
    }

    #[cfg(any())]
    pub fn scale(value: f64) -> f64 {
        value * 3.0
    }

    #[cfg(not(any()))]
    pub fn scale(value: f64) -> f64 {
        value * 2.0 - 0.5
    }

    pub async fn later(ready: bool) -> String {
        if ready { "now".to_owned() } else { String::new() }
    }
}
