//! The statistics of a run that passed.

use std::fmt::{self, Debug, Display, Formatter};

use mantic_core::check::switch::is_on;
use mantic_core::compare::twin::take_cross_check_count;
use mantic_core::engine::{CallOutcome, Operation, OperationTable};

use super::failure::Failure;

/// The counts of a run that passed. Print it for a table.
#[derive(Clone)]
pub struct Summary {
    pub(super) wrapper: String,
    pub(super) seed: u64,
    pub(super) sequences: u64,
    pub(super) operations: Vec<Counts>,
    pub(super) private: &'static [&'static str],
    pub(super) threads: Option<ThreadCounts>,
}

/// What a run with threads has covered.
#[derive(Clone, Default)]
pub(super) struct ThreadCounts {
    pub(super) histories: u64,
    /// The histories in which two calls were running at once.
    pub(super) overlapping: u64,
    /// The operations that were called only before the threads started.
    pub(super) sequential: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub(super) struct Counts {
    name: &'static str,
    pub(super) calls: u64,
    pub(super) skips: u64,
    pub(super) checks: u64,
    /// Apart from cross-checks, which count themselves.
    pub(super) checks_in_each_call: u64,
}

impl Counts {
    pub(super) fn new(operation: &Operation) -> Counts {
        let checks = operation.checks.iter().filter(|kind| is_on(**kind));
        Counts {
            name: operation.name,
            calls: 0,
            skips: 0,
            checks: 0,
            checks_in_each_call: checks.count() as u64,
        }
    }

    #[inline]
    pub(super) fn add_call(&mut self, outcome: CallOutcome) {
        self.calls += 1;
        self.checks += take_cross_check_count();
        self.checks += match outcome {
            CallOutcome::Panicked => 1,
            _ => self.checks_in_each_call,
        };
    }
}

impl Summary {
    pub(super) fn new(
        table: &OperationTable,
        seed: u64,
        sequences: u64,
        operations: Vec<Counts>,
    ) -> Summary {
        Summary {
            wrapper: table.type_name(),
            seed,
            sequences,
            operations,
            private: table.private,
            threads: None,
        }
    }

    /// A run that found no fault has still failed if it left part of the wrapper untested.
    pub(super) fn if_complete(
        self,
        table: &OperationTable,
        enabled: &[bool],
        has_given_up: bool,
    ) -> Result<Summary, Failure> {
        let positions = (0..table.operations.len()).filter(|each| enabled[*each]);
        let untested = positions.filter(|each| self.operations[*each].calls == 0 || has_given_up);
        let worst = untested.max_by_key(|each| {
            let Counts { calls, skips, .. } = self.operations[*each];
            skips / (calls + 1)
        });
        let Some(position) = worst else {
            return Ok(self);
        };

        let operation = &table.operations[position];
        let Counts { calls, skips, .. } = self.operations[position];
        let cause = match (skips, operation.requires) {
            (0, _) => "it was never chosen; raise `calls`, `max_len` or its weight".to_owned(),
            (_, "") => format!(
                "{skips} times its arguments could not be drawn; check that its `#[draw]` is not \
                 empty, and that what `returned_by` names does return a handle"
            ),
            (_, requires) => format!(
                "{skips} times its precondition `{requires}` was false; narrow its arguments \
                 with `#[draw(..)]`, or add an operation that makes it true"
            ),
        };
        let (name, ran) = (operation.name, if calls == 0 { "never" } else { "hardly" });
        Err(Failure::setup(format!(
            "`{name}` {ran} ran: {cause}\n  to leave it out, give it the weight 0\n\n{}",
            self.table()
        )))
    }

    /// How many calls were made.
    pub fn calls(&self) -> u64 {
        self.operations.iter().map(|counts| counts.calls).sum()
    }

    /// How many objects were made and called.
    pub fn sequences(&self) -> u64 {
        self.sequences
    }

    /// How often an operation was called, or `None` if there is none of this name.
    pub fn calls_of(&self, operation: &str) -> Option<u64> {
        self.find(operation).map(|counts| counts.calls)
    }

    /// How often an operation was chosen but not called, as when its precondition was false.
    pub fn skips_of(&self, operation: &str) -> Option<u64> {
        self.find(operation).map(|counts| counts.skips)
    }

    /// How many clauses and comparisons an operation's calls have passed.
    pub fn checks_of(&self, operation: &str) -> Option<u64> {
        self.find(operation).map(|counts| counts.checks)
    }

    /// The upper 95% confidence bound on the chance that a sequence fails. It holds for this
    /// run's profile and generators only.
    pub fn failure_bound(&self) -> f64 {
        1.0 - 0.05_f64.powf(1.0 / self.sequences as f64)
    }

    fn find(&self, name: &str) -> Option<&Counts> {
        self.operations.iter().find(|counts| counts.name == name)
    }

    pub(super) fn table(&self) -> String {
        let names = self.operations.iter().map(|counts| counts.name);
        let width = names.chain(["operation"]).map(str::len).max().unwrap_or(0);
        let row = |name: &str, [calls, skips, checks]: [&dyn Display; 3]| {
            format!("  {name:width$} {calls:>9} {skips:>9} {checks:>9}\n")
        };
        let mut table = row("operation", [&"calls", &"skips", &"checks"]);
        for counts in &self.operations {
            table += &row(counts.name, [&counts.calls, &counts.skips, &counts.checks]);
        }
        if !self.private.is_empty() {
            table += &format!("  not `pub`, so not called: {}\n", self.private.join(", "));
        }
        if let Some(ThreadCounts {
            histories,
            overlapping,
            sequential,
        }) = &self.threads
        {
            table += &format!(
                "  {histories} histories were linearizable; calls overlapped in {overlapping}\n"
            );
            if !sequential.is_empty() {
                table += &format!(
                    "  called only before the threads start: {}\n",
                    sequential.join(", ")
                );
            }
        }
        table
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (calls, sequences, seed) = (self.calls(), self.sequences, self.seed);
        let wrapper = &self.wrapper;
        writeln!(
            f,
            "{wrapper} passed {calls} calls in {sequences} sequences (seed {seed})"
        )?;
        write!(
            f,
            "{}With 95% confidence at most {:.4}% of sequences fail, \
             for this profile and these generators only.",
            self.table(),
            // A bound is rounded up.
            (self.failure_bound() * 1e6).ceil() / 1e4,
        )
    }
}

impl Debug for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
