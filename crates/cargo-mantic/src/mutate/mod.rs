//! From the text of one source file to its mutants. No I/O.

mod analysis;
mod chain;
mod comments;
mod expressions;
mod faults;
mod filter;
mod finder;
mod items;
mod mentions;
mod mutant;
mod operators;
mod returns;
mod site;
mod stores;
mod swaps;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use cargo_metadata::cargo_platform::Cfg;
use mantic::ensures;
use mantic::spec::{distinct, forall};
use serde::{Deserialize, Serialize};

use crate::syntax::{Source, parse};

pub(crate) use chain::{Chain, Node};
pub(crate) use faults::ValueType;
pub(crate) use filter::{Filter, Lines, Selection, globs};
pub(crate) use mentions::Mentions;
pub(crate) use mutant::{Mutant, Operator};
pub(crate) use operators::symbol;
pub(crate) use site::{Body, Shape, Site, Step, Store};

/// The settings that decide which mutants exist.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    /// Functions and methods whose arguments are left alone.
    pub skip_calls: Vec<String>,
    /// Expressions to return as `Err(..)` from functions that return a `Result`.
    pub error_values: Vec<String>,
    /// Whether stored values are corrupted.
    pub perturb: bool,
}

/// Where a file stands in a build.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Context<'a> {
    pub package: &'a str,
    /// Relative to the workspace root, with `/` between names.
    pub file: &'a str,
    pub edition: u16,
    /// The options that the build sets, without `test`.
    pub cfg: &'a [Cfg],
    pub rules: &'a Rules,
}

/// All that one file has to say. The list of mutants does not depend on `cfg`, so that a mutant
/// has one slot in every build of its file.
#[derive(Debug, Default)]
pub(crate) struct Examined {
    pub mutants: Vec<Mutant>,
    /// The indexes of the mutants in code that this build does not compile.
    pub inactive: Vec<usize>,
    /// Outer sites come before the sites inside them.
    pub sites: Vec<Site>,
    pub steps: Vec<Step>,
    pub bodies: Vec<Body>,
    /// The lines of the functions that are not test code.
    pub functions: Vec<RangeInclusive<usize>>,
    /// The `mod NAME;` declarations whose files have no mutants, or only skipped ones.
    pub skipped_modules: Vec<SkippedModule>,
    /// The names that compile-time code uses: (the `const fn` that uses it, if any; the name).
    pub const_uses: Vec<(Option<String>, String)>,
    pub mentions: Mentions,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct SkippedModule {
    /// The enclosing inline modules and then the name, or the value of `#[path]`.
    pub path: String,
    pub reason: String,
}

/// Finds the mutants of a file. What cannot be parsed has none, and gets a warning.
///
/// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
#[ensures(distinct(ret.mutants.iter().map(|mutant| &mutant.id)))]
#[ensures(forall(&ret.mutants, |mutant| text.get(mutant.range.clone()).is_some()))]
#[ensures(ret.sites.is_sorted_by(|a, b| a.mutants.end <= b.mutants.start), "blame searches them")]
#[ensures(ret.inactive.is_sorted())]
pub(crate) fn examine(text: &str, context: Context<'_>) -> Examined {
    let source = Source::new(text);
    let parsed = match parse(&source, context.edition) {
        Ok(parsed) => parsed,
        Err(cause) => {
            return Examined {
                warnings: vec![format!("{} has no mutants, because {cause}", context.file)],
                ..Examined::default()
            };
        }
    };
    let mut examined = finder::Finder::new(&source, context).find(&parsed.file);
    examined.mentions = mentions::scan(parsed.tokens, &source);
    for (line, cause) in parsed.unparsed {
        let place = format!("{}:{line}", context.file);
        let warning = format!("the item at {place} has no mutants, because it cannot be parsed");
        examined.warnings.push(format!("{warning}: {cause}"));
    }
    examined
}
