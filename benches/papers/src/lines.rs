//! Counts lines of code, and tells those of oracles from the rest.

use std::ops::AddAssign;

use anyhow::Result;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Macro, Path};

const CONTRACTS: [&str; 3] = ["requires", "ensures", "invariant"];
const ASSERTIONS: [&str; 4] = ["assert", "assert_eq", "debug_assert", "debug_assert_eq"];

/// Lines that are neither blank nor comments.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lines {
    pub code: usize,
    pub contracts: usize,
    pub assertions: usize,
}

pub(crate) fn count(text: &str) -> usize {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
    text.lines().map(str::trim).filter(is_code).count()
}

pub(crate) fn by_kind(text: &str) -> Result<Lines> {
    let mut lines = Lines::default();
    lines.visit_file(&syn::parse_file(text)?);
    lines.code = count(text) - lines.contracts - lines.assertions;
    Ok(lines)
}

impl Visit<'_> for Lines {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        if is_among(attribute.path(), &CONTRACTS) {
            self.contracts += height(attribute.span());
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        if is_among(&call.path, &ASSERTIONS) {
            self.assertions += height(call.span());
        }
    }
}

impl AddAssign for Lines {
    fn add_assign(&mut self, other: Lines) {
        self.code += other.code;
        self.contracts += other.contracts;
        self.assertions += other.assertions;
    }
}

fn is_among(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.is_ident(name))
}

fn height(span: Span) -> usize {
    span.end().line - span.start().line + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_of_code_is_counted_once() {
        let text = "/// Halves.\n#[ensures(\n  ret <= n\n)]\nfn half(n: u8) -> u8 {\n\n  assert!(n > 0);\n  n / 2\n}";
        let expected = Lines {
            code: 3,
            contracts: 3,
            assertions: 1,
        };
        assert_eq!(by_kind(text).unwrap(), expected);
    }
}
