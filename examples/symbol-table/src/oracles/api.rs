//! Checks each call by other calls of the public API. It needs no access to the table's insides.

use super::IDS;
use crate::{Error, Id, MAX_SYMBOL_LENGTH, MAX_SYMBOLS, SymbolTable};

#[mantic::oracle(real = SymbolTable)]
impl Checked {
    #[ensures(ret.real.size() == 0)]
    pub fn new() -> Self;

    #[ensures(ret.is_ok() == old(self.has_room_for(symbol) && !self.real.has_symbol(symbol)))]
    #[ensures(ret.is_ok() -> self.real.has_symbol(symbol))]
    #[ensures(self.real.size() == old(self.real.size()) + usize::from(ret.is_ok()))]
    pub fn insert(&mut self, symbol: &str) -> Result<(), Error>;

    #[ensures(ret.is_ok() == old(self.real.has_id(id)))]
    #[ensures(old(self.real.symbol(id).map(str::to_owned)).iter().all(|gone| {
        !self.real.has_symbol(gone)
    }))]
    #[ensures(self.real.size() + usize::from(ret.is_ok()) == old(self.real.size()))]
    pub fn remove(&mut self, #[draw(IDS)] id: Id) -> Result<(), Error>;

    /// No other call tells the size, so only `insert` and `remove` check it.
    pub fn size(&self) -> usize;

    #[ensures(ret == self.real.symbol(id).is_ok_and(|symbol| self.real.has_symbol(symbol)))]
    pub fn has_id(&self, #[draw(IDS)] id: Id) -> bool;

    #[ensures(ret == self.real.id(symbol).is_ok_and(|id| self.real.has_id(id)))]
    pub fn has_symbol(&self, symbol: &str) -> bool;

    #[ensures(ret.iter().all(|symbol| self.real.id(symbol) == Ok(id)))]
    pub fn symbol(&self, #[draw(IDS)] id: Id) -> Result<&str, Error>;

    #[ensures(ret.iter().all(|id| self.real.symbol(*id) == Ok(symbol)))]
    pub fn id(&self, symbol: &str) -> Result<Id, Error>;

    fn has_room_for(&self, symbol: &str) -> bool {
        self.real.size() < MAX_SYMBOLS && symbol.chars().count() <= MAX_SYMBOL_LENGTH
    }
}
