//! Edits to a text by byte range, which may nest.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::{Addition, Instrumented};

/// Text to add, and where in it the code of mutants lies.
#[derive(Debug, Default)]
pub(super) struct Fragment {
    text: String,
    arms: Vec<(usize, Range<usize>)>,
}

impl Fragment {
    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds code that only `mutant` runs, so that an error in it can be blamed on that mutant.
    pub(super) fn push_arm(&mut self, mutant: usize, text: &str) {
        let start = self.text.len();
        self.push(text);
        self.arms.push((mutant, start..self.text.len()));
    }
}

impl<T: Into<String>> From<T> for Fragment {
    fn from(text: T) -> Fragment {
        Fragment {
            text: text.into(),
            arms: Vec::new(),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Splicer {
    edits: Vec<Edit>,
}

#[derive(Debug)]
struct Edit {
    range: Range<usize>,
    turn: Turn,
    fragment: Fragment,
    owner: Owner,
}

#[derive(Clone, Copy, Debug)]
enum Owner {
    Site(usize),
    Addition(u64),
    Nobody,
}

/// The order of edits at one offset. Each holds its number in the order of making.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Close(Reverse<usize>),
    Open(usize),
    Replace,
}

impl Splicer {
    /// Puts text round `range` on behalf of `site`. Outer wraps must be made before inner ones.
    pub(super) fn wrap(
        &mut self,
        site: usize,
        range: &Range<usize>,
        open: impl Into<Fragment>,
        close: impl Into<Fragment>,
    ) {
        self.surround(Owner::Site(site), range, open.into(), close.into());
    }

    pub(super) fn weave(&mut self, addition: &Addition) {
        let Addition {
            range,
            open,
            close,
            tag,
            ..
        } = addition;
        self.surround(Owner::Addition(*tag), range, open.into(), close.into());
    }

    fn surround(&mut self, owner: Owner, range: &Range<usize>, open: Fragment, close: Fragment) {
        let number = self.edits.len();
        // With nothing between them, the two ends must not be sorted apart.
        let closing = if range.is_empty() {
            Turn::Open(usize::MAX - number)
        } else {
            Turn::Close(Reverse(number))
        };
        self.add(range.start..range.start, Turn::Open(number), open, owner);
        self.add(range.end..range.end, closing, close, owner);
    }

    pub(super) fn insert(&mut self, at: usize, text: &str) {
        self.add(
            at..at,
            Turn::Open(self.edits.len()),
            text.into(),
            Owner::Nobody,
        );
    }

    pub(super) fn replace(&mut self, range: Range<usize>, text: &str) {
        self.add(range, Turn::Replace, text.into(), Owner::Nobody);
    }

    fn add(&mut self, range: Range<usize>, turn: Turn, fragment: Fragment, owner: Owner) {
        self.edits.push(Edit {
            range,
            turn,
            fragment,
            owner,
        });
    }

    pub(super) fn finish(mut self, original: &str) -> Instrumented {
        self.edits.sort_by_key(|edit| (edit.range.start, edit.turn));
        let mut text = String::with_capacity(2 * original.len());
        let mut sites: HashMap<usize, Range<usize>> = HashMap::new();
        let mut arms = Vec::new();
        let mut additions = Vec::new();
        let mut landmarks = vec![(0, 0)];
        let mut copied = 0;
        for edit in self.edits {
            text.push_str(&original[copied..edit.range.start]);
            copied = edit.range.end;
            let start = text.len();
            text.push_str(&edit.fragment.text);
            for (mutant, arm) in edit.fragment.arms {
                arms.push((mutant, start + arm.start..start + arm.end));
            }
            match edit.owner {
                Owner::Site(site) => sites.entry(site).or_insert(start..start).end = text.len(),
                Owner::Addition(tag) => additions.push((tag, start..text.len())),
                Owner::Nobody => {}
            }
            landmarks.push((text.len(), copied));
        }
        text.push_str(&original[copied..]);
        let mut sites: Vec<(usize, Range<usize>)> = sites.into_iter().collect();
        sites.sort_by_key(|(site, _)| *site);
        Instrumented {
            text,
            sites,
            arms,
            additions,
            landmarks,
        }
    }
}
