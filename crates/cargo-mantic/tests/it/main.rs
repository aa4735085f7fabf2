//! Tests that run the command on small real projects.

mod bad_input;
mod cache;
mod cases;
mod containment;
mod copy;
mod diffs;
mod discover;
mod experiments;
mod gate;
mod generated;
mod inner;
mod isolation;
mod kinds_of_test;
mod manual;
mod perturb;
mod project;
mod recovery;
mod reports;
mod secrets;
mod selection;
mod semantics;
mod shards;
mod sources;
mod suggest;
mod untraced;
mod verdicts;
