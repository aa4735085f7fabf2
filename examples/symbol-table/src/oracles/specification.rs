//! Reads the table's fields as a map from identifiers to symbols, and specifies each call on it.

use std::collections::BTreeMap;

use mantic::spec::{bag, distinct, forall};

use super::IDS;
use crate::{Error, Id, MAX_SYMBOL_LENGTH, MAX_SYMBOLS, SymbolTable};

type Pairs = BTreeMap<Id, String>;

#[mantic::oracle(real = SymbolTable)]
#[invariant(distinct(self.pairs().values()))]
#[invariant(forall(self.pairs().values(), |symbol| symbol.chars().count() <= MAX_SYMBOL_LENGTH))]
#[invariant(bag(&self.real.sorted) == bag(self.pairs().keys()))]
#[invariant(self.real.sorted.is_sorted_by_key(|id| &self.real.slots[*id]))]
impl Checked {
    #[view]
    fn pairs(&self) -> Pairs {
        let slots = self.real.slots.iter().enumerate();
        slots
            .filter_map(|(id, slot)| Some((id, slot.clone()?)))
            .collect()
    }

    #[ensures(ret.pairs().is_empty())]
    pub fn new() -> Self;

    #[ensures(ret.err() == old(objection(&self.pairs(), symbol)))]
    #[ensures(ret.is_ok() -> adds(&old(self.pairs()), symbol, &self.pairs()))]
    #[ensures(ret.is_err() -> self.pairs() == old(self.pairs()))]
    pub fn insert(&mut self, symbol: &str) -> Result<(), Error>;

    #[ensures(ret == old(self.pairs().get(&id).map(drop).ok_or(Error::UnknownId)))]
    #[ensures(self.pairs() == old(without(self.pairs(), id)))]
    pub fn remove(&mut self, #[draw(IDS)] id: Id) -> Result<(), Error>;

    #[ensures(ret == self.pairs().len())]
    pub fn size(&self) -> usize;

    #[ensures(ret == self.pairs().contains_key(&id))]
    pub fn has_id(&self, #[draw(IDS)] id: Id) -> bool;

    #[ensures(ret == id_in(&self.pairs(), symbol).is_some())]
    pub fn has_symbol(&self, symbol: &str) -> bool;

    #[ensures(ret == self.pairs().get(&id).map(String::as_str).ok_or(Error::UnknownId))]
    pub fn symbol(&self, #[draw(IDS)] id: Id) -> Result<&str, Error>;

    #[ensures(ret == id_in(&self.pairs(), symbol).ok_or(Error::UnknownSymbol))]
    pub fn id(&self, symbol: &str) -> Result<Id, Error>;
}

fn objection(pairs: &Pairs, symbol: &str) -> Option<Error> {
    if symbol.chars().count() > MAX_SYMBOL_LENGTH {
        Some(Error::TooLong)
    } else if pairs.len() == MAX_SYMBOLS {
        Some(Error::Full)
    } else {
        id_in(pairs, symbol).map(|_| Error::Duplicate)
    }
}

/// Whether `after` is `before` and `symbol`, under the lowest identifier that was free.
fn adds(before: &Pairs, symbol: &str, after: &Pairs) -> bool {
    id_in(after, symbol).is_some_and(|id| {
        without(after.clone(), id) == *before && forall(0..id, |lower| before.contains_key(&lower))
    })
}

fn id_in(pairs: &Pairs, symbol: &str) -> Option<Id> {
    let pair = pairs.iter().find(|(_, other)| *other == symbol);
    pair.map(|(id, _)| *id)
}

fn without(mut pairs: Pairs, id: Id) -> Pairs {
    pairs.remove(&id);
    pairs
}
