//! Tests that run the command on small real projects.

mod accept;
mod bad_input;
mod cache;
mod cargo_mutants;
mod cargo_settings;
mod cases;
mod choosing_tests;
mod containment;
mod copy;
mod debugging;
mod diffs;
mod discover;
mod discover_functions;
mod experiments;
mod fail_closed;
mod false_catches;
mod false_survivors;
mod gate;
mod generated;
mod inner;
mod isolation;
mod kinds_of_test;
mod known;
mod locate;
mod macros;
mod manual;
mod operators;
mod perturb;
#[cfg(feature = "portable")]
mod portable;
#[cfg(target_os = "linux")]
mod processes;
mod project;
mod recovery;
mod reports;
mod secrets;
mod selection;
mod semantics;
mod shards;
mod sources;
mod suggest;
mod suggest_tests;
#[cfg(target_os = "linux")]
mod tutorial;
mod untraced;
mod verdicts;
