//! The changes to a file that are not probes.

use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Injections {
    /// Outer ones come first. All of them go round any probe at the same place.
    pub code: Vec<Injection>,
    /// Pieces of text to replace, even when the file is compiled without probes.
    pub rewrites: Vec<(Range<usize>, String)>,
}

/// Code for an inner oracle or an observation, which goes round a piece of the file.
#[derive(Clone, Debug)]
pub(crate) struct Injection {
    pub range: Range<usize>,
    pub open: String,
    pub close: String,
    /// The injections that share a tag are dropped together if one of them does not compile.
    pub tag: u64,
    /// The tag of the injections without which this one makes no sense.
    pub needs: Option<u64>,
    /// The variable that the code only looks at, if it is an observation of one.
    pub observes: Option<String>,
}
