//! The kinds of oracle, and the syntax of `MANTIC_ORACLES`.
//!
//! The parser is `const` because a `const fn`, and any code without `std`, can read the variable
//! only while it is compiled.

/// A kind of oracle. Its value is its bit in a set of kinds.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Kind {
    /// `#[requires]`.
    Precondition = 1,
    /// `#[ensures]`.
    Postcondition = 1 << 1,
    /// `#[invariant]`.
    Invariant = 1 << 2,
    /// A comparison with a model.
    Model = 1 << 3,
    /// A comparison with an equivalent call.
    CrossCheck = 1 << 4,
    /// An assertion on what a mark saw.
    Inner = 1 << 5,
}

pub const ALL: u8 = (1 << 6) - 1;

const WORDS: [(&str, u8); 9] = [
    ("precondition", Kind::Precondition as u8),
    ("postcondition", Kind::Postcondition as u8),
    ("invariant", Kind::Invariant as u8),
    ("model", Kind::Model as u8),
    ("cross-check", Kind::CrossCheck as u8),
    ("inner", Kind::Inner as u8),
    ("all", ALL),
    ("none", 0),
    ("", 0),
];

pub const BAD_LIST: &str = "MANTIC_ORACLES must be `all`, `none`, or some of \
    `precondition,postcondition,invariant,model,cross-check,inner`";

/// Whether `kind` is on, given the variable's value at compile time.
pub const fn is_listed(kind: Kind, list: Option<&str>) -> bool {
    let Some(list) = list else {
        return true;
    };
    match parse(list) {
        Ok(kinds) => kinds & kind as u8 != 0,
        Err(_) => panic!("{}", BAD_LIST),
    }
}

/// The set of kinds in a comma-separated list, or the first word that names none.
pub const fn parse(mut list: &str) -> Result<u8, &str> {
    let mut kinds = 0;
    while !list.is_empty() {
        let (word, rest) = split_at_comma(list);
        match look_up(word.trim_ascii()) {
            Some(named) => kinds |= named,
            None => return Err(word),
        }
        list = rest;
    }
    Ok(kinds)
}

const fn split_at_comma(list: &str) -> (&str, &str) {
    let mut index = 0;
    while index < list.len() {
        if list.as_bytes()[index] == b',' {
            return (list.split_at(index).0, list.split_at(index + 1).1);
        }
        index += 1;
    }
    (list, "")
}

const fn look_up(word: &str) -> Option<u8> {
    let mut index = 0;
    while index < WORDS.len() {
        let (known, kinds) = WORDS[index];
        if word.eq_ignore_ascii_case(known) {
            return Some(kinds);
        }
        index += 1;
    }
    None
}
