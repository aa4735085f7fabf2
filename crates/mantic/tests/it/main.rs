//! The library, tested as its users meet it.

mod asynchronous;
mod builds;
mod clauses;
mod exits;
mod functions;
mod invariants;
mod messages;
mod misuse;
mod outcome;
mod probes;
mod project;
mod spec;
