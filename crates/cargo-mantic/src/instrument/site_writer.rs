//! The pieces of text that every kind of probe is made of.

use std::ops::Range;

pub(crate) use mantic_runtime::CRATE_NAME as RUNTIME_CRATE;
use mantic_runtime::table::IN_CONST_FN;

use super::schema::Schema;
use super::splice::Fragment;
use crate::mutate::{Mutant, Site};
use crate::syntax::on_one_line;

/// How a crate of `edition` names the runtime.
pub(crate) fn runtime_path(edition: u16) -> String {
    // In 2015, a leading `::` means the crate's own root.
    let root = if edition == 2015 { "" } else { "::" };
    format!("{root}{RUNTIME_CRATE}")
}

/// What a probe adds to its slot number, so that the runtime knows that rustc may evaluate it.
pub(super) fn slot_flags(in_const_fn: bool) -> u32 {
    if in_const_fn { IN_CONST_FN } else { 0 }
}

/// One site, and what is needed to write its probe. An `offset` counts the site's mutants from 0.
pub(super) struct SiteWriter<'a> {
    /// The file's original text.
    pub text: &'a str,
    pub schema: &'a Schema,
    pub index: usize,
    pub site: &'a Site,
    /// The path of the runtime's module that has the probes.
    pub rt: &'a str,
}

impl SiteWriter<'_> {
    /// The slot of a mutant, as the runtime wants it.
    pub(super) fn slot(&self, offset: usize) -> u32 {
        let slot = self.schema.first_slot + (self.site.mutants.start + offset) as u32;
        slot | slot_flags(self.site.in_const_fn)
    }

    /// A mutant's index in the file, if the mutant is in the build.
    pub(super) fn live(&self, offset: usize) -> Option<usize> {
        let mutant = self.site.mutants.clone().nth(offset);
        mutant.filter(|&mutant| self.schema.is_live(mutant))
    }

    /// A call of the runtime's `function` that chooses among all of the site's mutants.
    pub(super) fn choose(&self, function: &str) -> String {
        format!(
            "{}::{function}({}, {})",
            self.rt,
            self.slot(0),
            self.site.mutants.len()
        )
    }

    /// A call of `function` that looks at `operands`, and chooses among the mutants at `offsets`.
    /// A `const fn` cannot make that call, and gets a plain `switch`.
    pub(super) fn choose_by(
        &self,
        function: &str,
        operands: &str,
        offsets: Range<usize>,
    ) -> String {
        let (rt, slot) = (self.rt, self.slot(offsets.start));
        if self.site.in_const_fn {
            format!("{rt}::switch({slot}, {})", offsets.len())
        } else {
            format!("{rt}::{function}({slot}, {operands})")
        }
    }

    /// Begins a `match` on the choice among the mutants at `offsets`, up to the original's code.
    /// While a run records, it first asks `differs` of each, if the `operands` allow that.
    pub(super) fn push_measured_choice(
        &self,
        text: &mut Fragment,
        offsets: Range<usize>,
        operands: &str,
        differs: impl Fn(usize) -> String,
    ) {
        let (rt, slot, count) = (self.rt, self.slot(offsets.start), offsets.len());
        if self.site.in_const_fn {
            return text.push(&format!("match {rt}::switch({slot}, {count}) {{ 0 => "));
        }
        text.push(&format!(
            "match {{ if {rt}::can_compare({slot}, {count}, &{operands}) {{ "
        ));
        for offset in offsets {
            if self.live(offset).is_some() {
                let (slot, differs) = (self.slot(offset), differs(offset));
                text.push(&format!("{rt}::condition({slot}, 1, {differs}); "));
            }
        }
        text.push(&format!("}} {rt}::enter({slot}, {count}) }} {{ 0 => "));
    }

    /// The offsets of all of the site's mutants.
    pub(super) fn all(&self) -> Range<usize> {
        0..self.site.mutants.len()
    }

    /// Ends a `match` whose first arm is the original. The runtime's choice `k` stands for the
    /// `k`th of `offsets`. Each live mutant among them gets an arm, if `code` has one for its
    /// offset.
    pub(super) fn push_arms(
        &self,
        text: &mut Fragment,
        offsets: Range<usize>,
        code: impl Fn(usize) -> Option<String>,
    ) {
        for (choice, offset) in (1..).zip(offsets) {
            if let Some(mutant) = self.live(offset)
                && let Some(code) = code(offset)
            {
                text.push(&format!(", {choice} => "));
                text.push_arm(mutant, &code);
            }
        }
        // The audit activates only mutants that are in the build.
        text.push(&format!(", _ => {}::absent() }}", self.rt));
    }

    pub(super) fn mutant(&self, offset: usize) -> &Mutant {
        &self.schema.found.mutants[self.site.mutants.start + offset]
    }

    /// The text of `range` on one line, with `mutant` in it.
    pub(super) fn copy(&self, range: Range<usize>, mutant: Option<&Mutant>) -> String {
        let code = match mutant {
            Some(mutant) => {
                let before = &self.text[range.start..mutant.range.start];
                let after = &self.text[mutant.range.end..range.end];
                format!("{before} {} {after}", mutant.replacement)
            }
            None => self.text[range].to_owned(),
        };
        on_one_line(&code).unwrap_or(code)
    }
}
