//! `discovered.json`, a stored format that `docs/stability.md` covers.

use serde::{Deserialize, Serialize};

pub(super) const FORMAT: u32 = 1;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Discovered {
    pub format: u32,
    #[serde(rename = "type")]
    pub subject: String,
    pub laws: Vec<Law>,
    pub suspects: Vec<Suspect>,
    /// The functions that were called.
    pub driven: Vec<String>,
    pub not_driven: Vec<NotDriven>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Law {
    pub text: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Suspect {
    /// The type's name, a dash, and a hash of the cause.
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

impl Suspect {
    pub(super) fn test_name(&self) -> String {
        format!("suspect_{}", self.id.rsplit('-').next().unwrap_or_default())
    }
}
