//! Wrappers of real components: fixtures, errors without `==`, and free functions.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use mantic::{FailureKind, drive, ensures, oracle, same_as};

use crate::outcome::{fires, panic_message};
use crate::wrappers::{finds, passes};

/// Stands for a temporary folder.
#[derive(Default)]
struct Folder(Rc<Cell<bool>>);

impl Drop for Folder {
    fn drop(&mut self) {
        self.0.set(true);
    }
}

struct Store {
    is_gone: Rc<Cell<bool>>,
    total: u8,
}

impl Store {
    fn open(folder: &Folder) -> Store {
        Store {
            is_gone: Rc::clone(&folder.0),
            total: 0,
        }
    }

    /// The error differs between any two stores, as one with a path in it would.
    fn add(&mut self, amount: u8) -> io::Result<u8> {
        assert!(!self.is_gone.get());
        let error = || io::Error::other(format!("{:p} is full", self.is_gone));
        self.total = self.total.checked_add(amount).ok_or_else(error)?;
        Ok(self.total)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        assert!(!self.is_gone.get(), "a fixture outlives the real object");
    }
}

struct Total<const LIMIT: u8>(u8);

impl<const LIMIT: u8> Total<LIMIT> {
    fn add(&mut self, amount: u8) -> Result<u8, ()> {
        self.0 = self
            .0
            .checked_add(amount)
            .filter(|sum| *sum <= LIMIT)
            .ok_or(())?;
        Ok(self.0)
    }
}

#[oracle(real = Store, model = Total<LIMIT>, fixtures(folder: Folder), drive(LIMIT = 255), drive(LIMIT = 99))]
impl<const LIMIT: u8> Stored<LIMIT> {
    pub fn new() -> Self {
        let (folder, model) = (Folder::default(), Total(0));
        Self {
            real: Store::open(&folder),
            model,
            folder,
        }
    }
    #[same_as(self.real.add(amount))]
    pub fn add(&mut self, amount: u8) -> io::Result<u8>;
}

#[test]
fn each_twin_keeps_its_fixtures_and_errors_are_alike() {
    passes(drive::<Stored<255>>());
    finds(
        drive::<Stored<99>>(),
        FailureKind::Model,
        "result of the call:  Ok(100)",
    );
}

#[oracle(real = Store, model = Folder)]
impl FolderAsModel {
    pub fn new() -> Self {
        let model = Folder::default();
        Self {
            real: Store::open(&model),
            model,
        }
    }
    #[same_as(self.real.add(1))]
    pub fn bump(&mut self) -> io::Result<u8> {
        self.real.add(1)
    }
}

#[test]
fn a_twin_keeps_the_model_that_it_was_made_with_alive() {
    passes(drive::<FolderAsModel>());
}

fn parse(text: &str) -> io::Result<u8> {
    text.parse().map_err(io::Error::other)
}

#[same_as(parse(text))]
fn trimmed(text: &str) -> io::Result<u8> {
    text.trim()
        .parse()
        .map_err(|_| io::ErrorKind::InvalidData.into())
}

#[same_as(text.split(',').map(parse).collect::<Vec<_>>())]
fn listed(text: &str) -> Vec<io::Result<u8>> {
    text.split([',', ';']).map(parse).collect()
}

#[same_as(text.split(',').map(parse))]
fn lazy(text: &str) -> impl Iterator<Item = io::Result<u8>> + Clone {
    text.split([',', ';']).map(parse)
}

struct Opaque;

#[same_as(n.checked_sub(1).ok_or(Opaque))]
fn previous(n: u8) -> Result<u8, Opaque> {
    (n % 9).checked_sub(1).ok_or(Opaque)
}

#[test]
fn errors_without_eq_are_alike_and_differ_from_any_value() {
    assert_eq!((trimmed("1").unwrap(), trimmed("x").is_err()), (1, true));
    let message = panic_message(|| trimmed(" 1"));
    assert!(message.contains("alternative: Err(Custom"), "{message}");
    assert_eq!((listed("1,x").len(), lazy("1,x").count()), (2, 2));
    fires("Cross-check of listed violated", || listed("1;2"));
    fires("Cross-check of lazy violated", || lazy("1;2").count());
    assert!(previous(0).is_err() && previous(1).is_ok());
    fires("Cross-check of previous violated", || previous(9));
}

#[ensures(ret.parse() == Ok(n))]
fn print(n: u32) -> String {
    (n % 1000).to_string()
}

#[oracle]
impl Codec {
    pub fn print(n: u32) -> String;
    #[same_as(text.parse::<u8>().map_err(io::Error::other))]
    pub fn parse(text: &str) -> io::Result<u8>;
}

#[test]
fn free_functions_need_no_object() {
    passes(drive::<Codec>().weight("print", 0));
    let test = "fn print_regression() {\n    let _ = Codec::print(1000);\n}";
    finds(drive::<Codec>(), FailureKind::Postcondition, test);
    drive::<Codec>().replay("v1 parse('7') print(7)");
}
