//! `discovered.json`, a stored format that `docs/stability.md` covers.

use serde::{Deserialize, Serialize};

pub(super) const FORMAT: u32 = 1;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Discovered {
    pub format: u32,
    /// The path of what was searched: a crate, a module, a type or a function.
    #[serde(rename = "type")]
    pub subject: String,
    pub laws: Vec<Law>,
    pub suspects: Vec<Suspect>,
    /// The functions that were called.
    pub driven: Vec<String>,
    pub not_driven: Vec<NotDriven>,
    /// Only under `--against`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub differences: Option<Vec<Difference>>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Law {
    pub text: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Suspect {
    /// The name of the type or of the crate, a dash, and a hash of the cause.
    pub id: String,
    pub text: String,
    pub tier: u8,
    /// One `#[test]` function.
    pub test: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct NotDriven {
    pub name: String,
    pub reason: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Difference {
    pub id: String,
    pub text: String,
    /// One `#[test]` function, which passes on the other version and fails on this one.
    pub test: String,
}

impl Discovered {
    pub(crate) fn is_clean(&self) -> bool {
        self.suspects.is_empty() && self.differences.as_ref().is_none_or(Vec::is_empty)
    }
}
