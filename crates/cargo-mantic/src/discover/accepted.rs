//! The suspects and differences that the user has accepted.

use std::cell::RefCell;

use crate::events;
use crate::project::Accepted;

/// The entries of `accept_suspects` that have matched nothing so far.
#[derive(Debug)]
pub(crate) struct Acceptances(RefCell<Vec<Accepted>>);

impl Acceptances {
    pub(crate) fn new(entries: &[Accepted]) -> Acceptances {
        Acceptances(RefCell::new(entries.to_vec()))
    }

    /// Whether the user has accepted the finding with this id, which is then said.
    pub(super) fn take(&self, id: &str) -> bool {
        let taken = Vec::from_iter(self.0.borrow_mut().extract_if(.., |it| it.id == id));
        if let Some(entry) = taken.first() {
            events::status("Accepted", &format!("{id}: {}", entry.reason));
        }
        !taken.is_empty()
    }

    /// Warns of the entries for `prefix`, all of whose suspects have been looked for.
    pub(super) fn warn_of_the_rest(&self, prefix: &str) {
        for entry in self.0.borrow().iter() {
            if entry.id.rsplit_once('-').is_none_or(|it| it.0 == prefix) {
                events::warning(&format!(
                    "`{}` in `accept_suspects` matches no suspect",
                    entry.id
                ));
            }
        }
    }
}
