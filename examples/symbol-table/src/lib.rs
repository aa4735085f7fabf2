//! A bounded table of symbols, each with an identifier of its own.

#[cfg(test)]
mod oracles;

/// The most symbols that a table holds.
pub const MAX_SYMBOLS: usize = 50;
/// The most characters in a symbol.
pub const MAX_SYMBOL_LENGTH: usize = 20;

/// A symbol's identifier. A new symbol gets the lowest one that is free.
pub type Id = usize;

/// Why a call was refused. The table is then as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The symbol has more than [`MAX_SYMBOL_LENGTH`] characters.
    TooLong,
    /// The table has [`MAX_SYMBOLS`] symbols.
    Full,
    /// The table has the symbol already.
    Duplicate,
    /// No symbol has the identifier.
    UnknownId,
    /// The table does not have the symbol.
    UnknownSymbol,
}

/// Pairs of a symbol and an identifier, in which neither repeats.
#[derive(Debug)]
pub struct SymbolTable {
    /// The symbols, by identifier.
    slots: [Option<String>; MAX_SYMBOLS],
    /// The identifiers in use, in the order of their symbols.
    sorted: Vec<Id>,
}

impl SymbolTable {
    /// An empty table.
    pub fn new() -> SymbolTable {
        SymbolTable {
            slots: [const { None }; MAX_SYMBOLS],
            sorted: Vec::new(),
        }
    }

    /// Adds a symbol.
    ///
    /// # Errors
    ///
    /// The first that applies of [`Error::TooLong`], [`Error::Full`] and [`Error::Duplicate`].
    pub fn insert(&mut self, symbol: &str) -> Result<(), Error> {
        if symbol.chars().count() > MAX_SYMBOL_LENGTH {
            return Err(Error::TooLong);
        }
        let id = self.lowest_free_id().ok_or(Error::Full)?;
        let Err(rank) = self.search(symbol) else {
            return Err(Error::Duplicate);
        };
        self.slots[id] = Some(symbol.to_owned());
        self.sorted.insert(rank, id);
        Ok(())
    }

    /// Removes an identifier and its symbol.
    pub fn remove(&mut self, id: Id) -> Result<(), Error> {
        if !self.has_id(id) {
            return Err(Error::UnknownId);
        }
        self.sorted.retain(|other| *other != id);
        self.slots[id] = None;
        Ok(())
    }

    /// The number of symbols.
    pub fn size(&self) -> usize {
        self.sorted.len()
    }

    /// Whether some symbol has this identifier.
    pub fn has_id(&self, id: Id) -> bool {
        id < MAX_SYMBOLS && self.slots[id].is_some()
    }

    /// Whether the table has this symbol.
    pub fn has_symbol(&self, symbol: &str) -> bool {
        self.search(symbol).is_ok()
    }

    /// The symbol that has this identifier.
    pub fn symbol(&self, id: Id) -> Result<&str, Error> {
        let slot = self.slots.get(id).and_then(Option::as_deref);
        slot.ok_or(Error::UnknownId)
    }

    /// The identifier of this symbol.
    pub fn id(&self, symbol: &str) -> Result<Id, Error> {
        let rank = self.search(symbol).map_err(|_| Error::UnknownSymbol)?;
        Ok(self.sorted[rank])
    }

    fn lowest_free_id(&self) -> Option<Id> {
        self.slots.iter().position(Option::is_none)
    }

    /// Where `symbol` is in `sorted`, or else where it belongs.
    fn search(&self, symbol: &str) -> Result<usize, usize> {
        let (mut low, mut high) = (0, self.sorted.len());
        while low < high {
            let middle = low + (high - low) / 2;
            let found = self.slots[self.sorted[middle]].as_deref();
            if found == Some(symbol) {
                return Ok(middle);
            }
            if found < Some(symbol) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Err(low)
    }
}

impl Default for SymbolTable {
    fn default() -> SymbolTable {
        SymbolTable::new()
    }
}
