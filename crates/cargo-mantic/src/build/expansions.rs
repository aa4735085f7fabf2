//! Activates a mutant of a procedural macro, in the compilers of just those crates that expand it.
//!
//! Each crate has a file that says which mutant its compiler has. Cargo takes that file for an input,
//! and so compiles again only the crates whose files have changed, and what depends on them.

use std::collections::BTreeSet;
use std::process::{Command, Output};
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::Result;
use camino::Utf8PathBuf;
use mantic_runtime::table::InfectionLevel;
use serde::{Deserialize, Serialize};

use super::slots::Slots;
use super::{capture, shared_files};
use crate::model::Slot;
use crate::project::Layout;
use crate::table::{Setting, Table};
use crate::{files, process};

/// What a build says when it has been stopped in an endless loop of a macro.
pub(crate) const ENDLESS_MACRO: &str = "a procedural macro does not come to an end";

/// A compiler may take this long, plus its usual time and steps so many times over.
const LEAST_TIME: Duration = Duration::from_millis(250);
const LEAST_STEPS: u64 = 400_000;
const SLOWDOWN: u32 = 10;

/// The compilers of a build that has run with no mutant active.
#[derive(Debug)]
pub(crate) struct Expansions {
    layout: Layout,
    compilers: Vec<Compiler>,
}

/// What a compiler makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Product {
    Library,
    Program,
    Doctests,
}

/// One call of rustc or rustdoc, with no mutant active.
#[derive(Debug, Serialize, Deserialize)]
struct Compiler {
    name: String,
    product: Product,
    /// The slots of the mutants that would have changed what its macros do.
    infected: BTreeSet<u32>,
    steps: u64,
    time: Duration,
}

/// The mutant of one compiler, and the limits that it must pass together to be a hang.
#[derive(Debug, Serialize, Deserialize)]
struct Activation {
    slot: u32,
    steps: u64,
    time: Duration,
}

impl Expansions {
    /// Makes the next build compile every crate, and note what its macros run.
    pub(crate) fn forget(layout: &Layout) -> Result<()> {
        files::empty_folder(shared_files::expansions(layout))
    }

    pub(crate) fn read(layout: &Layout) -> Result<Expansions> {
        Ok(Expansions {
            layout: layout.clone(),
            compilers: capture::read_all(&shared_files::expansions(layout), "compiler")?,
        })
    }

    /// Gives `mutant` to the compilers that it infects, and none to the others. Returns what the
    /// former make.
    pub(crate) fn activate(&self, mutant: Option<Slot>) -> Result<BTreeSet<Product>> {
        let mut products = BTreeSet::new();
        for compiler in &self.compilers {
            let slot = mutant.filter(|slot| compiler.infected.contains(&slot.0));
            let activation = slot.map(|slot| Activation {
                slot: slot.0,
                steps: LEAST_STEPS + u64::from(SLOWDOWN) * compiler.steps,
                time: LEAST_TIME + SLOWDOWN * compiler.time,
            });
            let path = input(&self.layout, &compiler.name);
            files::write_if_changed(path, &serde_json::to_vec(&activation)?)?;
            products.extend(slot.map(|_| compiler.product));
        }
        Ok(products)
    }
}

/// The file that says which mutant the compiler called `name` has.
pub(super) fn input(layout: &Layout, name: &str) -> Utf8PathBuf {
    shared_files::expansions(layout).join(format!("{name}.mutant"))
}

/// In a wrapper, runs the compiler called `name` with its mutant. `None` if a macro hangs.
pub(super) fn compile(
    layout: &Layout,
    name: &str,
    product: Product,
    command: &mut Command,
) -> Result<Option<Output>> {
    let input = input(layout, name);
    let is_first = !input.exists();
    let activation: Option<Activation> = if is_first {
        None
    } else {
        files::read_json(&input)?
    };
    let slot_count = Slots::load(layout)?.used;
    let table = Table::create(&layout.temporary(&format!("{name}.table")), slot_count)?;
    table.reset(Setting {
        active: activation.as_ref().map(|it| Slot(it.slot)),
        recording: is_first,
        ..Setting::default()
    })?;
    let started = Instant::now();
    let hangs = |limits: &Activation| {
        started.elapsed() > limits.time && table.counters().is_ok_and(|it| it.steps > limits.steps)
    };
    command.env(layout.table_variable(), &table.path);
    let output = process::output_unless(command, || activation.as_ref().is_some_and(hangs))?;
    if is_first {
        let mut levels = table.levels(0..slot_count)?;
        levels.retain(|(_, level)| *level > InfectionLevel::Reached);
        let compiler = Compiler {
            name: name.to_owned(),
            product,
            infected: levels.into_iter().map(|(slot, _)| slot.0).collect(),
            steps: table.counters()?.steps,
            time: started.elapsed(),
        };
        files::write_json(input.with_extension("compiler"), &compiler)?;
        files::write(&input, serde_json::to_string(&activation)?)?;
        // Cargo would take an input that is newer than the start of its build for a changed one.
        fs_err::File::options()
            .write(true)
            .open(&input)?
            .file()
            .set_modified(UNIX_EPOCH)?;
    }
    Ok(output)
}
