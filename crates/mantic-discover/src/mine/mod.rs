//! Proposes laws for each operation, and counts the cases for and against them.

mod basics;
pub(crate) mod candidates;
mod details;
pub(crate) mod evaluate;
pub(crate) mod function;
mod history;
pub(crate) mod law;
mod lenses;
mod lists;
mod models;
pub(crate) mod numbers;
mod relations;
pub(crate) mod term;
