//! Takes an object apart, down to its primitives, and shows it. Objects may share parts, and may
//! hold themselves.
//!
//! No test has an assertion: the contracts are the oracles, and `spec` has their longer sentences.

mod heap;
mod record;
mod recorder;
// mantic: skip it is the specification
mod spec;

pub use heap::{Address, Heap, Object, Value};
pub use record::{Content, Record};
pub use recorder::record;
