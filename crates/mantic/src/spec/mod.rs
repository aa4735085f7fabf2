//! The words of specifications that iterators lack.
//!
//! The words are ordinary functions. A contract also knows [`forall`] and `bag` by name or type,
//! and shows the element or the difference that broke it.

#[cfg(feature = "alloc")]
mod bag;
pub(crate) mod operands;

#[cfg(feature = "alloc")]
pub use bag::{Bag, bag};

/// Whether every item satisfies the predicate. It holds if there are no items.
///
/// ```
/// use mantic::spec::forall;
///
/// let ids = [3, 5, 8];
/// assert!(forall(&ids, |id| *id > 0));
/// assert!(forall(1..ids.len(), |i| ids[i - 1] < ids[i]));
/// ```
pub fn forall<I: IntoIterator>(items: I, predicate: impl FnMut(I::Item) -> bool) -> bool {
    items.into_iter().all(predicate)
}

/// Whether some item satisfies the predicate.
///
/// ```
/// assert!(mantic::spec::exists(&[3, 5, 8], |id| id % 2 == 0));
/// ```
pub fn exists<I: IntoIterator>(items: I, predicate: impl FnMut(I::Item) -> bool) -> bool {
    items.into_iter().any(predicate)
}

/// Whether no two items are equal.
///
/// ```
/// use mantic::spec::distinct;
///
/// assert!(distinct(["to", "be", "or"]));
/// assert!(!distinct(["to", "be", "or"].map(str::len)));
/// ```
#[cfg(feature = "alloc")]
pub fn distinct(items: impl IntoIterator<Item: Ord>) -> bool {
    let mut seen = alloc::collections::BTreeSet::new();
    items.into_iter().all(|item| seen.insert(item))
}
