//! Proposes laws for each operation, and counts the cases for and against them.

mod abstractions;
pub(crate) mod basics;
pub(crate) mod candidates;
mod equivalence;
pub(crate) mod evaluate;
pub(crate) mod function;
pub(crate) mod law;
mod lists;
mod models;
mod numbers;
mod observers;
mod relations;
pub(crate) mod term;
pub(crate) mod type_facts;
