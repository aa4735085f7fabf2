//! Puts clauses into the item's documentation.

use syn::{Attribute, parse_quote};

use super::clauses::Contract;
use crate::clause::Clause;

/// The function's own clauses, if it has any. Those of its `impl` are shown there.
pub(super) fn function(contract: &Contract) -> Option<Attribute> {
    let groups = [
        ("requires", &contract.requires),
        ("ensures", &contract.ensures),
        ("invariant", &contract.invariants),
    ];
    let mut lines = String::new();
    for (keyword, clauses) in groups {
        lines.extend(clauses.iter().map(|clause| line(keyword, clause)));
    }
    for same_as in &contract.same_as {
        lines += &format!(" same_as {}\n", same_as.text);
    }
    (!lines.is_empty()).then(|| attribute(&format!(" # Contract\n\n ```text\n{lines} ```")))
}

pub(super) fn object_invariant(clause: &Clause) -> Attribute {
    attribute(&format!(" ```text\n{} ```", line("invariant", clause)))
}

/// A line starts with a keyword, so the user's text can never close the block and become markup.
fn line(keyword: &str, clause: &Clause) -> String {
    format!(" {keyword} {}\n", clause.text())
}

fn attribute(markdown: &str) -> Attribute {
    let paragraph = format!("\n\n{markdown}");
    parse_quote!(#[doc = #paragraph])
}
