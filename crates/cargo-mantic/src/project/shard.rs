//! The value of `--shard`.

use std::str::FromStr;

const MAX_COUNT: usize = 100_000;

/// Part `index` of `count`, from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if index < count && count <= MAX_COUNT => {
                Ok(Shard { index, count })
            }
            _ => Err(format!(
                "expected K/N, with K from 0 to N - 1 and N at most {MAX_COUNT}"
            )),
        }
    }
}
