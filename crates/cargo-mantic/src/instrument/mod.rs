//! From a file's text and its mutants to one text that holds them all: a *mutant schema*. No I/O.
//!
//! The result keeps every line where it was, and does what the original does unless a mutant is
//! active. What does not compile is taken out again, one [`Fix`] at a time.

mod arithmetic;
mod blame;
mod calls;
mod file;
mod injection;
mod macros;
mod patterns;
mod probes;
pub(crate) mod rustc_messages;
mod schema;
mod site_writer;
mod splice;
#[cfg(test)]
mod tests;

pub(crate) use blame::blame;
pub(crate) use file::{FileInstrumentation, Fix};
pub(crate) use injection::{Injection, Injections};
pub(crate) use macros::{is_in_macro_rule, quoted_probes};
pub(crate) use schema::{ProbeSet, Schema};
pub(crate) use site_writer::{RUNTIME_CRATE, runtime_path};
pub(crate) use splice::Instrumented;
