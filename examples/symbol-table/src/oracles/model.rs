//! Makes each call on a second, simpler table too, and compares the results.

use std::collections::BTreeMap;

use super::IDS;
use crate::{Error, Id, MAX_SYMBOL_LENGTH, MAX_SYMBOLS, SymbolTable};

#[mantic::oracle(real = SymbolTable, model = Model)]
impl Checked {
    pub fn new() -> Self;
    pub fn insert(&mut self, symbol: &str) -> Result<(), Error>;
    pub fn remove(&mut self, #[draw(IDS)] id: Id) -> Result<(), Error>;
    pub fn size(&self) -> usize;
    pub fn has_id(&self, #[draw(IDS)] id: Id) -> bool;
    pub fn has_symbol(&self, symbol: &str) -> bool;
    pub fn symbol(&self, #[draw(IDS)] id: Id) -> Result<&str, Error>;
    pub fn id(&self, symbol: &str) -> Result<Id, Error>;
}

#[derive(Debug)]
pub(super) struct Model(BTreeMap<Id, String>);

impl Model {
    fn new() -> Model {
        Model(BTreeMap::new())
    }

    fn insert(&mut self, symbol: &str) -> Result<(), Error> {
        if symbol.chars().count() > MAX_SYMBOL_LENGTH {
            return Err(Error::TooLong);
        }
        let id = (0..MAX_SYMBOLS)
            .find(|id| !self.has_id(*id))
            .ok_or(Error::Full)?;
        if self.has_symbol(symbol) {
            return Err(Error::Duplicate);
        }
        self.0.insert(id, symbol.to_owned());
        Ok(())
    }

    fn remove(&mut self, id: Id) -> Result<(), Error> {
        self.0.remove(&id).map(drop).ok_or(Error::UnknownId)
    }

    fn size(&self) -> usize {
        self.0.len()
    }

    fn has_id(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    fn has_symbol(&self, symbol: &str) -> bool {
        self.id(symbol).is_ok()
    }

    fn symbol(&self, id: Id) -> Result<&str, Error> {
        self.0.get(&id).map(String::as_str).ok_or(Error::UnknownId)
    }

    fn id(&self, symbol: &str) -> Result<Id, Error> {
        let pair = self.0.iter().find(|(_, other)| *other == symbol);
        pair.map(|(id, _)| *id).ok_or(Error::UnknownSymbol)
    }
}
