//! Stable hashes, for mutant ids and for telling whether something has changed.

use anyhow::Result;
use serde::Serialize;
use sha2::{Digest, Sha256};

/// The SHA-256 of `parts` in hexadecimal. Where one part ends and the next begins counts.
pub(crate) fn digest(parts: &[impl AsRef<[u8]>]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The digest of a value, in the form that its `Serialize` states.
pub(crate) fn of_value(value: &impl Serialize) -> Result<String> {
    Ok(digest(&[serde_json::to_vec(value)?]))
}

/// A hash of `parts` that fits in code as a number.
pub(crate) fn number(parts: &[impl AsRef<[u8]>]) -> u64 {
    u64::from_str_radix(&digest(parts)[..15], 16).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_do_not_run_into_each_other() {
        assert_ne!(digest(&["ab", "c"]), digest(&["a", "bc"]));
        assert_ne!(number(&["ab", "c"]), number(&["a", "bc"]));
    }
}
