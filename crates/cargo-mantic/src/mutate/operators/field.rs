//! Deletes a field from a struct expression that has a `..base` to take it from.

use syn::Expr;

use crate::model::Exclusion;
use crate::mutate::mutant::Operator;
use crate::mutate::proposal::{Candidate, Mutation, Proposal};
use crate::mutate::site::ProbeKind;
use crate::syntax::{attributes, pretty};

pub(super) fn propose(candidate: Candidate<'_>) -> Option<Proposal> {
    let Expr::Struct(value) = candidate.expr()? else {
        return None;
    };
    value.rest.as_ref()?;
    let (source, owner) = (candidate.source, pretty(&value.path));
    let mut mutations = Vec::new();
    for with_comma in value.fields.pairs() {
        let field = with_comma.value();
        let name = pretty(&field.member);
        let action = format!("delete field {name} from struct {owner} expression");
        let mutation = Mutation::new(Operator::Field, source.whole_range(&with_comma), "", action);
        // Deleting a field that is not compiled would change nothing.
        let is_inactive = attributes::read(&field.attrs, candidate.file.cfg).inactive;
        mutations.push(mutation.excluded_if(is_inactive, Exclusion::Unviable));
    }
    let probe = ProbeKind::Switch;
    Some(Proposal::new(probe, mutations))
}
