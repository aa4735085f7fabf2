//! Code that is woven into a crate: the inner oracles that tests declare, and the observations
//! from which `suggest` makes new assertions. No I/O.

mod code;
mod declaration;
mod directory;
mod layout;
mod locals;
mod observers;
mod oracles;
mod outline;
mod place;
mod points;

use cargo_metadata::cargo_platform::Cfg;
use serde::{Deserialize, Serialize};

pub(crate) use declaration::{Declaration, Origin, Place, declared_in, may_declare};
pub(crate) use observers::Observers;
pub(crate) use points::{ObservationPlan, Point, PointKind};

use crate::instrument::Subject;

/// A crate that is being compiled.
#[derive(Debug)]
pub(crate) struct Unit<'a> {
    pub name: &'a str,
    pub is_test: bool,
    pub cfg: &'a [Cfg],
    /// The names of the workspace's crates.
    pub workspace: &'a [String],
    /// What other crates' tests have declared about this one.
    pub foreign: &'a [Declaration],
    pub observing: Option<&'a ObservationPlan>,
}

/// One of its files. The crate's root comes first.
#[derive(Debug)]
pub(crate) struct Sheet<'a> {
    /// As the user knows it.
    pub name: &'a str,
    pub subject: &'a mut Subject,
}

#[derive(Debug, Default)]
pub(crate) struct Woven {
    /// The oracles behind the additions, as (a tag, where the oracle is declared).
    pub origins: Vec<(u64, Origin)>,
    pub points: Vec<Point>,
    pub problems: Vec<Problem>,
}

/// An inner oracle that cannot be woven.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub origin: Origin,
    pub message: String,
    pub notes: Vec<String>,
}

/// Adds to each sheet what must be woven into it.
///
/// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
pub(crate) fn weave(unit: &Unit<'_>, sheets: &mut [Sheet<'_>]) -> Woven {
    let texts: Vec<String> = sheets
        .iter()
        .map(|sheet| sheet.subject.text.clone())
        .collect();
    let mut outlines: Vec<outline::Outline<'_>> = Vec::new();
    for (sheet, text) in sheets.iter().zip(&texts) {
        outlines.push(outline::Outline::new(
            sheet.name,
            text,
            sheet.subject.edition,
            unit.cfg,
        ));
    }
    layout::place_in_modules(&mut outlines);

    let directory = directory::Directory::of(&outlines);
    let mut woven = Woven::default();
    oracles::weave(unit, &directory, sheets, &mut woven);
    if let Some(observing) = unit.observing {
        points::weave(unit, observing, &directory, sheets, &mut woven);
    }
    for sheet in sheets {
        // The sort is stable, so what wraps one range stays in the order of its making.
        let additions = &mut sheet.subject.additions;
        additions.sort_by_key(|addition| {
            (
                addition.range.start,
                !addition.range.is_empty(),
                std::cmp::Reverse(addition.range.end),
            )
        });
    }
    woven
}
