//! Test oracles that live beside the code, and check every call that any test makes.
//!
//! # Contracts
//!
//! [`#[requires]`](requires), [`#[ensures]`](ensures) and [`#[invariant]`](invariant) state what
//! a function or a type promises. A violation panics with the values involved.
//!
//! ```
//! use mantic::ensures;
//! use mantic::spec::bag;
//!
//! #[ensures(v.is_sorted(), bag(&*v) == old(bag(&*v)))]
//! fn sort(v: &mut [u32]) {
//!     v.sort_unstable();
//! }
//!
//! sort(&mut [3, 1, 2]); // The call is the whole test.
//! ```
//!
//! # Wrappers and the driver
//!
//! `#[oracle]` declares a checked wrapper for any type, the user's or not, and `drive` calls it
//! at random. `#[same_as]` runs an equivalent computation beside each call.
//!
//! ```
//! use std::collections::{BTreeSet, HashSet};
//!
//! #[mantic::oracle(real = HashSet<u8>, model = BTreeSet<u8>)]
//! impl Set {
//!     pub fn new() -> Self;
//!     pub fn insert(&mut self, value: u8) -> bool;
//!     pub fn remove(&mut self, value: &u8) -> bool;
//! }
//!
//! mantic::drive::<Set>().calls(1_000).run(); // A failure shrinks to a test that you can paste.
//! ```
//!
//! # Probes
//!
//! [`probe!`] marks a place inside a function, and `watch` lets a test assert on what passed
//! through it. [`#[inner]`](inner) does the same with no mark in the code, under `cargo mantic`.
//!
//! # When checks run
//!
//! Contracts and probes are on where the calling crate has debug assertions. Elsewhere they are
//! type-checked and compile to nothing. The environment variable `MANTIC_ORACLES` lists the kinds
//! of oracle that are on, such as `precondition,invariant`, or is `none`.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `alloc` | `spec::bag` and `spec::distinct` |
//! | `std` (default) | `watch`, `#[oracle]`, `#[same_as]`, and the per-thread state that keeps nested calls from being checked |
//! | `drive` | `drive`, with the `arbitrary` crate; turn it on under `[dev-dependencies]` |
//! | `proptest` | `drive`, and `strategy`, by which `#[draw]` takes a proptest strategy |
//!
//! The macros name this crate as `::mantic`, so the dependency cannot be renamed. Hidden items
//! are not public.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "drive")]
mod drive;

#[cfg(feature = "std")]
mod isolated;
#[cfg(feature = "std")]
pub mod probe;
#[cfg(feature = "std")]
mod profile;

mod returned;
pub mod spec;
#[cfg(feature = "std")]
mod wrapper;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(feature = "std")]
pub use probe::recording::watch;

#[cfg(feature = "drive")]
pub use {
    arbitrary,
    drive::{Driven, Driver, Failure, Summary, drive},
    mantic_core::engine::FailureKind,
};

#[cfg(feature = "proptest")]
pub use drive::strategy::strategy;

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/contracts.md")]
#[doc = include_str!("../../../docs/probes.md")]
#[doc = include_str!("../../../docs/wrappers.md")]
#[doc = include_str!("../../../docs/cross-checks.md")]
#[doc = include_str!("../../../docs/driver.md")]
#[doc = include_str!("../../../docs/threads.md")]
#[doc = include_str!("../../../docs/guides/optimised-function.md")]
#[doc = include_str!("../../../docs/guides/stateful-component.md")]
#[doc = include_str!("../../../docs/guides/write-contracts.md")]
struct Manual;

/// States what must hold when a function is called.
///
/// The attribute takes one or more conditions, then an optional description. `a -> b` means "if `a`
/// then `b`". With `always = true` the clause is checked in release builds too.
///
/// ```should_panic
/// #[mantic::requires(!values.is_empty(), "a mean needs values")]
/// fn mean(values: &[f64]) -> f64 {
///     values.iter().sum::<f64>() / values.len() as f64
/// }
///
/// mean(&[]); // Pre-condition of mean violated: a mean needs values: !values.is_empty()
/// ```
pub use mantic_macros::requires;

/// States what must hold when a function returns, by any exit.
///
/// The attribute has the syntax of [`requires`], and three more words:
///
/// | Word | Means |
/// |---|---|
/// | `ret` | the result |
/// | `old(e)` | the value of `e` on entry; it never clones by itself |
/// | `unchanged(e)` | `e == old((e).clone())` |
///
/// ```
/// #[mantic::ensures(ret.is_some() -> stack.len() == old(stack.len()) - 1)]
/// #[mantic::ensures(ret.is_none() -> unchanged(*stack))]
/// fn pop(stack: &mut Vec<u8>) -> Option<u8> {
///     stack.pop()
/// }
///
/// pop(&mut vec![1, 2]);
/// ```
pub use mantic_macros::ensures;

/// States what must hold of an object between calls.
///
/// On an `impl` block it guards each method at entry and exit, and checks a returned `Self`.
/// Only the outermost call on an object is checked, so a method may call its siblings in the
/// middle of an update. `#[invariant(skip)]` exempts a method. On a function, it is a
/// precondition and a postcondition at once.
///
/// ```
/// struct Span {
///     start: u32,
///     end: u32,
/// }
///
/// #[mantic::invariant(self.start <= self.end)]
/// impl Span {
///     fn new(start: u32, len: u32) -> Self {
///         Span { start, end: start + len }
///     }
///
///     fn shift(&mut self, by: u32) {
///         self.start += by;
///         self.end += by;
///     }
/// }
///
/// Span::new(2, 3).shift(10);
/// ```
pub use mantic_macros::invariant;

/// Lets a trait state contracts that are checked in each of its implementations.
///
/// The attribute stands on the trait and on each `impl` of it; an `impl` without it does not compile.
/// The trait's methods take [`requires`] and [`ensures`], with or without a body, and the trait itself
/// takes [`invariant`].
///
/// ```should_panic
/// #[mantic::contract_trait]
/// trait Scale {
///     #[mantic::ensures(ret >= size)]
///     fn grow(&self, size: u32) -> u32;
/// }
///
/// struct Halve;
///
/// #[mantic::contract_trait]
/// impl Scale for Halve {
///     fn grow(&self, size: u32) -> u32 {
///         size / 2
///     }
/// }
///
/// let scale: &dyn Scale = &Halve;
/// scale.grow(4); // Post-condition of grow violated: ret >= size
/// ```
pub use mantic_macros::contract_trait;

/// States that a call and an expression give the same result and leave the same state.
///
/// A function may have several. The expression cannot have an effect: under the driver it runs on a
/// replayed twin, and elsewhere in a forked process that may not write. Where neither can be had,
/// the call panics with `could not be checked`.
///
/// | Option | Means |
/// |---|---|
/// | `when = COND` | check only the calls at whose entry this holds |
/// | `twin = EXPR` | run in this process, on that twin: `self.clone()`; or `self` for `&self`, and `()` with no receiver |
/// | `state = EXPR` | what to compare of the two objects; the default is `==` |
///
/// ```
/// #[derive(Clone, PartialEq)]
/// struct Tally(Vec<u32>);
///
/// impl Tally {
///     fn add(&mut self, value: u32) {
///         self.0.push(value);
///     }
///
///     #[mantic::same_as(values.iter().for_each(|value| self.add(*value)))]
///     fn add_all(&mut self, values: &[u32]) {
///         self.0.extend_from_slice(values);
///     }
/// }
///
/// Tally(vec![1]).add_all(&[2, 3]);
/// ```
#[cfg(feature = "std")]
pub use mantic_macros::same_as;

/// Declares a wrapper that has a type's interface and checks each call, in every build.
///
/// The attribute stands on an `impl` block, and defines the block's type as a struct with the field
/// `real`. A function without a body forwards to that.
///
/// | Option | Means |
/// |---|---|
/// | `real = TYPE` | the wrapped type; without it, the wrapper forwards to free functions |
/// | `model = TYPE` | a field `model`, which gets each forwarded call too and must agree |
/// | `fixtures(NAME: TYPE, ..)` | further fields, such as a temporary folder, which outlive `real` |
/// | `drive(K = u8, ..)` | type arguments for the driver; it may repeat |
/// | `forward(..)` | any of `DerefMut`, `Clone` and `IntoIterator`, unchecked |
///
/// The driver calls the `pub` functions and the actions. Inside the block these need no import:
///
/// | Attribute | Means |
/// |---|---|
/// | [`#[requires]`](requires) | a precondition; the driver skips a call that breaks it |
/// | [`#[ensures]`](ensures), [`#[invariant]`](invariant), [`#[same_as]`](same_as) | as elsewhere |
/// | `#[panics_if(COND)]` | the call must panic exactly then |
/// | `#[view]` | this method gives the abstract state, to compare and to show |
/// | `#[action]` | the driver calls this private function too |
/// | `#[weight(EXPR)]` | how often the driver calls it; it may read `self`, and 0 leaves it out |
/// | `#[draw(..)]`, on an argument | a range, an array of choices, `returned_by(METHOD)`, `mantic::strategy(..)`, or a function of `&mut arbitrary::Unstructured` |
///
/// ```
/// use std::collections::{BTreeSet, HashSet};
///
/// #[mantic::oracle(real = HashSet<u8>, model = BTreeSet<u8>)]
/// impl Set {
///     pub fn new() -> Self;
///     #[ensures(self.real.contains(&value))]
///     pub fn insert(&mut self, value: u8) -> bool;
///     #[same_as(self.real.take(value).is_some())]
///     pub fn remove(&mut self, value: &u8) -> bool;
/// }
///
/// let mut set = Set::new();
/// set.insert(1);
/// set.remove(&1);
/// ```
#[cfg(feature = "std")]
pub use mantic_macros::oracle;

/// Declares, on a test, a condition that must hold at a place inside the code under test.
///
/// `cargo mantic test` and audits insert it into a copy of that code, where it sees locals and
/// private fields. Plain `cargo test` runs the test without it, and prints a note that says so.
///
/// | Argument | Is |
/// |---|---|
/// | first | the path to where the function is defined |
/// | second | `entry`, `returns`, `before = "TEXT"` or `after = "TEXT"`, where TEXT starts a statement |
/// | third | a condition, in which `returns` has the result as `ret`; or `unreachable` |
/// | `hit = N` | optional: the condition holds at that hit alone, from 1 |
///
/// ```
/// fn times(a: u32, b: u32) -> u32 {
///     if b == 2 { a << 1 } else { a * b }
/// }
///
/// #[mantic::inner(crate::times, before = "a * b", unreachable)]
/// #[mantic::inner(crate::times, returns, ret == 6)]
/// fn doubling_takes_the_fast_path() {
///     times(3, 2);
/// }
/// # doubling_takes_the_fast_path();
/// ```
pub use mantic_macros::inner;

/// Marks a place, and offers values there to a test that is watching.
///
/// The first argument names the mark. Each other one is a variable or `name = expression`. The
/// values are borrowed, need only `Debug`, and are evaluated only under `watch`.
///
/// ```
/// fn negatives(values: &[i32]) -> bool {
///     let negative = values.iter().filter(|value| **value < 0).count();
///     mantic::probe!(counted, negative, len = values.len());
///     negative > 0
/// }
///
/// let (_, seen) = mantic::watch(|| negatives(&[-2, -1, 0]));
/// seen.at("counted").once().eq("negative", 2).eq("len", 3);
/// ```
pub use mantic_macros::probe;
