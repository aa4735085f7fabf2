//! The library, tested as its users meet it.

mod arguments;
mod asynchronous;
mod builds;
mod clauses;
mod components;
mod coroutines;
mod cross_checks;
mod driver;
mod effects;
mod exits;
mod functions;
mod inputs;
mod invariants;
mod isolation;
mod messages;
mod misuse;
mod outcome;
mod printing;
mod probes;
mod profiles;
mod project;
mod released;
mod shrinking;
mod spec;
mod surface;
mod threads;
mod traits;
mod wrappers;

// The saved wrapper in `released` knows its subject as `shop::Till`.
extern crate self as shop;
use released::till::Till;
