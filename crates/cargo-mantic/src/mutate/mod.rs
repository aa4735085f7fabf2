//! From the text of one source file to its mutants. No I/O.
//!
//! The [`visitor`] offers each piece of syntax to the [`operators`], which propose mutations. The
//! [`filters`] veto some of those, and the [`collector`] gives the rest their ids.

mod analysis;
mod binary;
mod chain;
mod collector;
mod conditions;
mod constants;
mod filters;
mod former_ids;
mod ids;
mod includes;
mod literals;
mod logic_lines;
mod macros;
mod mutant;
mod operators;
mod orders;
mod proposal;
mod roles;
mod scope;
mod selection;
mod site;
mod skip_comments;
mod stores;
#[cfg(test)]
mod tests;
mod unobserved;
mod value_type;
mod visitor;

use mantic::ensures;
use mantic::spec::{distinct, forall};

use crate::model::Gap;
use crate::syntax::parse;

pub(crate) use binary::symbol;
pub(crate) use chain::{Chain, Subchain};
pub(crate) use collector::FileMutants;
pub(crate) use constants::mentions;
pub(crate) use macros::{MacroDefinition, not_code};
pub(crate) use mutant::{Mutant, Operator, action_of};
pub(crate) use operators::perturb::set_value_type;
pub(crate) use scope::{FileContext, Rules};
pub(crate) use selection::{Filter, Lines, Selection, globs};
pub(crate) use site::{Arm, Binding, Call, Difference, EntryProbe, ProbeKind, Site, StoredValue};
pub(crate) use value_type::ValueType;

/// Finds the mutants of a file. Code that cannot be parsed has none, and is a [`Gap`].
///
/// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
#[ensures(distinct(ret.mutants.iter().map(|mutant| &mutant.id)))]
#[ensures(forall(&ret.mutants, |mutant| file.source.text.get(mutant.range.clone()).is_some()))]
#[ensures(ret.sites.is_sorted_by(|a, b| a.mutants.end <= b.mutants.start), "blame searches them")]
pub(crate) fn find_mutants(file: &FileContext<'_>) -> FileMutants {
    let parsed = match parse(&file.source, file.edition) {
        Ok(parsed) => parsed,
        Err(cause) => {
            return FileMutants {
                gaps: vec![Gap::whole_file(file.name, cause)],
                ..FileMutants::default()
            };
        }
    };
    let mut found = visitor::visit(file, &parsed);
    found.includes = includes::scan(parsed.tokens, &file.source);
    found
}
