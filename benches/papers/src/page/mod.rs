//! Each experiment at its full size, as the tables and plots of the page.
//!
//! The page's prose is written by hand. Only what stands between `<!-- NAME -->` and
//! `<!-- end -->` is replaced.

pub(crate) mod assertions;
mod bars;
mod canvas;
pub(crate) mod cross_checks;
mod curves;
pub(crate) mod inner;
mod table;
pub(crate) mod wrappers;
