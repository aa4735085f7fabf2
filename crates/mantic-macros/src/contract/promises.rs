//! Everything that one function promises.

use syn::{Error, Type};

use super::part::{Part, Role};
use crate::clause::Clause;
use crate::compare::{Host, SameAs};

#[derive(Default)]
pub(super) struct Contract {
    pub(super) requires: Vec<Clause>,
    pub(super) ensures: Vec<Clause>,
    /// Those on the function itself.
    pub(super) invariants: Vec<Clause>,
    /// Those on the enclosing `impl`, unless the method skips them.
    pub(super) object_invariants: Vec<Clause>,
    pub(super) same_as: Vec<SameAs>,
    pub(super) host: Host,
    /// The result type as the enclosing `impl` resolves it.
    pub(super) returns: Option<Type>,
    pub(super) is_destructor: bool,
}

impl Contract {
    pub(super) fn parse(parts: &[Part]) -> syn::Result<Contract> {
        let mut contract = Contract::default();
        for part in parts {
            let clause = || Clause::parse(&part.name, part.arguments.clone());
            match part.role {
                Role::Requires => contract.requires.push(clause()?),
                Role::Ensures => contract.ensures.push(clause()?),
                Role::Invariant => contract.invariants.push(clause()?),
                Role::ObjectInvariant => contract.object_invariants.push(clause()?),
                Role::Returns => contract.returns = Some(syn::parse2(part.arguments.clone())?),
                Role::Destructor => contract.is_destructor = true,
                Role::SameAs => {
                    let same_as = SameAs::parse(&part.name, part.arguments.clone())?;
                    contract.same_as.push(same_as);
                }
                Role::Wrapper => contract.host = syn::parse2(part.arguments.clone())?,
                Role::Skip => {}
            }
        }

        if let Some(skip) = parts.iter().find(|part| part.role == Role::Skip) {
            if contract.object_invariants.is_empty() {
                let message = "there is nothing to skip: remove this, \
                               or put `#[invariant(..)]` on the enclosing `impl`";
                return Err(Error::new_spanned(&skip.arguments, message));
            }
            contract.object_invariants.clear();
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
