//! The experiments of four papers, made through the public command and library.
//!
//! Each module measures one. The program writes the results into `docs/experiments.md`, and the
//! command's tests run a small version of each.

pub mod assertions;
pub mod cross_checks;
mod faults;
pub mod inner;
mod lab;
pub mod lines;
pub mod report;
pub mod wrappers;

pub use lab::Lab;
