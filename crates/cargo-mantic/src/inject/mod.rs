//! Code that is injected into a crate: the inner oracles that tests declare, and the observations
//! from which `suggest` makes new assertions. No I/O.

mod declaration;
mod index;
mod items;
mod locals;
mod modules;
mod observers;
mod oracles;
mod points;
mod statements;
mod target;

use std::cmp::Reverse;
use std::collections::HashMap;

use cargo_metadata::cargo_platform::Cfg;

pub(crate) use declaration::{Declaration, OracleError, Origin, Place, declared_in, may_declare};
pub(crate) use observers::Observers;
pub(crate) use points::{ObservationPlan, Point, PointKind};

use crate::instrument::{FileInstrumentation, Injection};

/// The crate that is being compiled.
#[derive(Debug)]
pub(crate) struct CrateContext<'a> {
    pub name: &'a str,
    pub is_test: bool,
    pub cfg: &'a [Cfg],
    /// The names of the workspace's crates.
    pub workspace: &'a [String],
    /// What other crates' tests have declared about this one.
    pub foreign: &'a [Declaration],
    pub observing: Option<&'a ObservationPlan>,
}

#[derive(Debug, Default)]
pub(crate) struct Injected {
    /// For the tag of each injection that belongs to an inner oracle, where that is declared.
    pub origins: HashMap<u64, Origin>,
    pub points: Vec<Point>,
    pub errors: Vec<OracleError>,
}

impl Injected {
    /// Several oracles may share the wrapping of a body. The first of them answers for it.
    fn add_origin(&mut self, tag: u64, origin: &Origin) {
        self.origins.entry(tag).or_insert_with(|| origin.clone());
    }
}

/// Adds the injections to the crate's files. Each file comes with its name as the user knows it,
/// and the crate's root comes first.
///
/// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
pub(crate) fn inject<'a>(
    context: &CrateContext<'_>,
    files: impl Iterator<Item = (&'a str, &'a mut FileInstrumentation)>,
) -> Injected {
    let (mut parsed, mut injections) = (Vec::new(), Vec::new());
    for (name, file) in files {
        let mut items = items::FileItems::new(name, &file.text, file.edition, context.cfg);
        items.production_lines = &file.schema.found.functions;
        parsed.push(items);
        injections.push(&mut file.injections);
    }
    modules::assign(&mut parsed);

    let index = index::FunctionIndex::new(&parsed);
    let mut injected = Injected::default();
    oracles::inject(context, &index, &mut injections, &mut injected);
    if let Some(plan) = context.observing {
        injected.points = points::inject(context, plan, &index, &mut injections);
    }
    for file in injections {
        // The sort is stable, so the injections round one range stay in the order they were made
        // in.
        let outer_first = |Injection { range, .. }: &Injection| {
            (range.start, !range.is_empty(), Reverse(range.end))
        };
        file.code.sort_by_key(outer_first);
    }
    injected
}
