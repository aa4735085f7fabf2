//! Joins attributes that are imported under other names, such as `requires as pre`.
//!
//! A macro sees only the names of the attributes below it, so it cannot know that one of them is a
//! contract. If one may be, the expansion leaves a record of the function as it was. A contract that
//! finds the record goes back to it, and the body is wrapped once, with its checks in order.

use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, LitInt};

use super::part::{self, Attributed, Part, PartKind};
use crate::syntax::attributes::may_be_macro;

/// The record for an item whose `parts` are about to be expanded, if it needs one. It must follow
/// the user's attributes, and precede those that the expansion adds.
pub(super) fn record(parts: &[Part], item: &Attributed) -> Option<Attribute> {
    let macros = count_macros(&item.attributes);
    let (parts, rest) = (parts.iter().map(Part::attribute), &item.rest);
    let record = || Part::new(PartKind::Expanded, quote!(#macros #(#parts)* #rest));
    (macros > 0).then(|| record().attribute())
}

/// Undoes the expansion that has left a record, unless another macro has changed the item since.
pub(super) fn undo_expansion(item: &mut Attributed) {
    let records = item.attributes.iter().map(Part::of).enumerate();
    let mut records = records.filter_map(|(index, part)| Some((index, part?)));
    let Some((index, record)) = records.find(|(_, part)| part.kind == PartKind::Expanded) else {
        return;
    };
    item.attributes.remove(index);
    let Ok((macros, mut earlier)) = parse_record.parse2(record.arguments) else {
        return;
    };
    // The attribute that is being expanded was among those counted.
    if count_macros(&item.attributes[..index]) + 1 == macros {
        item.attributes.truncate(index);
        item.rest = earlier.rest;
        for part in part::take_all(&mut earlier.attributes) {
            part.attach(&mut item.attributes);
        }
    }
}

fn parse_record(input: ParseStream<'_>) -> syn::Result<(usize, Attributed)> {
    Ok((input.parse::<LitInt>()?.base10_parse()?, input.parse()?))
}

fn count_macros(attributes: &[Attribute]) -> usize {
    attributes.iter().filter(|it| may_be_macro(it)).count()
}
