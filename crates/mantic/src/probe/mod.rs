//! What a test sees of the marks that [`probe!`](crate::probe!) puts in the code.
//!
//! [`watch`](crate::watch) returns a [`Seen`], which gives the [`Hits`] of each mark. Other
//! threads join a watch through a [`Handle`].

pub(crate) mod mark;
pub(crate) mod recording;
mod seen;

pub use recording::Handle;
pub use seen::{Hits, Seen};
