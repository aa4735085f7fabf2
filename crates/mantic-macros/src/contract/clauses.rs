//! All the clauses of one function.

use syn::{Error, Type};

use super::part::{Part, PartKind};
use crate::clause::Clause;
use crate::compare::{EnclosingType, SameAs};

#[derive(Default)]
pub(super) struct Contract {
    pub(super) requires: Vec<Clause>,
    pub(super) ensures: Vec<Clause>,
    /// The invariants on the function itself.
    pub(super) invariants: Vec<Clause>,
    /// The invariants on the enclosing `impl`, unless the method skips them.
    pub(super) object_invariants: Vec<Clause>,
    pub(super) same_as: Vec<SameAs>,
    pub(super) enclosing: EnclosingType,
    /// The result type as the enclosing `impl` resolves it.
    pub(super) returns: Option<Type>,
    pub(super) is_destructor: bool,
    /// Whether the result may hold objects that `returns` does not show.
    pub(super) has_opaque_result: bool,
    pub(super) is_on_trait: bool,
    /// Whether an invariant of the `impl` is left to the next call, because the function is `const`.
    pub(super) is_deferred: bool,
}

impl Contract {
    pub(super) fn parse(parts: &[Part]) -> syn::Result<Contract> {
        let mut contract = Contract::default();
        for part in parts {
            let clause = || Clause::parse(&part.name, part.arguments.clone());
            match part.kind {
                PartKind::Requires => contract.requires.push(clause()?),
                PartKind::Ensures => contract.ensures.push(clause()?),
                PartKind::Invariant => contract.invariants.push(clause()?),
                PartKind::ObjectInvariant => contract.object_invariants.push(clause()?),
                PartKind::Returns => contract.returns = Some(syn::parse2(part.arguments.clone())?),
                PartKind::Destructor => contract.is_destructor = true,
                PartKind::Opaque => contract.has_opaque_result = true,
                PartKind::OnTrait => contract.is_on_trait = true,
                PartKind::Deferred => contract.is_deferred = true,
                PartKind::SameAs => {
                    let same_as = SameAs::parse(&part.name, part.arguments.clone())?;
                    contract.same_as.push(same_as);
                }
                PartKind::Wrapper => contract.enclosing = syn::parse2(part.arguments.clone())?,
                PartKind::Skip | PartKind::Expanded => {}
            }
        }

        if let Some(skip) = parts.iter().find(|part| part.kind == PartKind::Skip) {
            if contract.object_invariants.is_empty() && !contract.is_deferred {
                let message = "there is nothing to skip: remove this, \
                               or put `#[invariant(..)]` on the enclosing `impl`";
                return Err(Error::new_spanned(&skip.arguments, message));
            }
            contract.object_invariants.clear();
            contract.is_deferred = false;
        }
        Ok(contract)
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        let own = self.requires.iter().chain(self.own_at_exit());
        own.chain(&self.object_invariants)
    }

    /// The function's own clauses that are checked after its body.
    pub(super) fn own_at_exit(&self) -> impl Iterator<Item = &Clause> {
        self.ensures.iter().chain(&self.invariants)
    }
}
