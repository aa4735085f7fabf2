//! Edits to a text by byte range, which may nest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::injection::Injection;

/// A file's text with probes in it, and where each of them lies.
#[derive(Debug)]
pub(crate) struct Instrumented {
    pub text: String,
    /// For each site's index, the bytes of its probe.
    pub(super) sites: BTreeMap<usize, Range<usize>>,
    /// Where the code of each mutant lies, as (its index, its bytes).
    pub(super) arms: Vec<(usize, Range<usize>)>,
    /// Where the text of each injection lies, as (its tag, the bytes of one end).
    pub(super) injections: Vec<(u64, Range<usize>)>,
    /// For each piece of added text, as (where it ends, the offset in the original there).
    source_map: Vec<(usize, usize)>,
}

impl Instrumented {
    /// The offset in the original text at or just before `offset` in this one.
    pub(super) fn original_offset(&self, offset: usize) -> usize {
        let after = self.source_map.partition_point(|&(end, _)| end <= offset);
        let (end, original) = self.source_map[after - 1];
        let limit = self
            .source_map
            .get(after)
            .map_or(usize::MAX, |&(_, next)| next);
        (original + (offset - end)).min(limit)
    }
}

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
    order: EditOrder,
    fragment: Fragment,
    owner: Owner,
}

#[derive(Clone, Copy, Debug)]
enum Owner {
    Site(usize),
    Injection(u64),
    Nobody,
}

/// The order of edits at one offset. The number says which edit was made first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum EditOrder {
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
        open: Fragment,
        close: Fragment,
    ) {
        self.surround(Owner::Site(site), range, open, close);
    }

    pub(super) fn inject(&mut self, injection: &Injection) {
        let (open, close) = ((&injection.open).into(), (&injection.close).into());
        self.surround(
            Owner::Injection(injection.tag),
            &injection.range,
            open,
            close,
        );
    }

    fn surround(&mut self, owner: Owner, range: &Range<usize>, open: Fragment, close: Fragment) {
        let number = self.edits.len();
        // With nothing between them, the two ends must not be sorted apart.
        let closing = if range.is_empty() {
            EditOrder::Open(usize::MAX - number)
        } else {
            EditOrder::Close(Reverse(number))
        };
        self.add(
            range.start..range.start,
            EditOrder::Open(number),
            open,
            owner,
        );
        self.add(range.end..range.end, closing, close, owner);
    }

    pub(super) fn insert(&mut self, at: usize, text: &str) {
        let order = EditOrder::Open(self.edits.len());
        self.add(at..at, order, text.into(), Owner::Nobody);
    }

    pub(super) fn replace(&mut self, range: Range<usize>, text: &str) {
        self.add(range, EditOrder::Replace, text.into(), Owner::Nobody);
    }

    fn add(&mut self, range: Range<usize>, order: EditOrder, fragment: Fragment, owner: Owner) {
        self.edits.push(Edit {
            range,
            order,
            fragment,
            owner,
        });
    }

    pub(super) fn finish(mut self, original: &str) -> Instrumented {
        self.edits
            .sort_by_key(|edit| (edit.range.start, edit.order));
        let mut text = String::with_capacity(2 * original.len());
        let mut sites: BTreeMap<usize, Range<usize>> = BTreeMap::new();
        let mut arms = Vec::new();
        let mut injections = Vec::new();
        let mut source_map = vec![(0, 0)];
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
                Owner::Injection(tag) => injections.push((tag, start..text.len())),
                Owner::Nobody => {}
            }
            source_map.push((text.len(), copied));
        }
        text.push_str(&original[copied..]);
        Instrumented {
            text,
            sites,
            arms,
            injections,
            source_map,
        }
    }
}
