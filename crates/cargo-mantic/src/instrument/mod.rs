//! From a file's text and its mutants to text that holds them all. No I/O.
//!
//! The result keeps every line where it was, and does what the original does unless a mutant is
//! active. Probes that do not compile are taken out again, one [`Setback`] at a time.

mod arithmetic;
mod blame;
mod flow;
mod shapes;
mod splice;

use std::collections::BTreeMap;
use std::ops::Range;

use mantic::ensures;

pub(crate) use blame::{Complaint, Setback};

use crate::model::Exclusion;
use crate::mutate::{Examined, Shape, Site};

/// The name under which the runtime is linked into the user's crates.
pub(crate) const RUNTIME_CRATE: &str = "__mantic";

/// One file, and which of its mutants and probes are still in the build.
#[derive(Debug)]
pub(crate) struct Subject {
    pub text: String,
    pub examined: Examined,
    /// The slot of the file's first mutant.
    pub first_slot: u32,
    pub edition: u16,
    /// Whether to use the probes that suit an optimised build, and cannot record.
    pub inlines: bool,
    /// For each mutant, whether the audit wants it.
    pub wanted: Vec<bool>,
    /// Pieces of text to replace as they are.
    pub rewrites: Vec<(Range<usize>, String)>,
    /// Outer ones first. They all go round any probe at the same place.
    pub additions: Vec<Addition>,
}

/// Woven code, which goes round a piece of the file.
#[derive(Clone, Debug)]
pub(crate) struct Addition {
    pub range: Range<usize>,
    pub open: String,
    pub close: String,
    /// What to withdraw if it does not compile. Several additions may share a tag.
    pub tag: u64,
    /// The tag of the additions without which this one makes no sense.
    pub needs: Option<u64>,
}

/// How a crate of `edition` names the runtime.
pub(crate) fn runtime_path(edition: u16) -> String {
    // In 2015, a leading `::` means the crate's own root.
    let root = if edition == 2015 { "" } else { "::" };
    format!("{root}{RUNTIME_CRATE}")
}

/// A file's text with probes in it.
#[derive(Debug)]
pub(crate) struct Instrumented {
    pub text: String,
    /// Where each site now lies, as (its index, its bytes).
    sites: Vec<(usize, Range<usize>)>,
    /// Where the code of each mutant lies, as (its index, its bytes).
    arms: Vec<(usize, Range<usize>)>,
    /// Where the text of each addition lies, as (its tag, the bytes of one end).
    additions: Vec<(u64, Range<usize>)>,
    /// For each piece of added text, as (where it ends, the offset in the original there).
    landmarks: Vec<(usize, usize)>,
}

impl Subject {
    /// A file without mutants.
    pub(crate) fn plain(text: String, edition: u16) -> Subject {
        Subject {
            text,
            examined: Examined::default(),
            first_slot: 0,
            edition,
            inlines: false,
            wanted: Vec::new(),
            rewrites: Vec::new(),
            additions: Vec::new(),
        }
    }

    /// Call it inside [`on_large_stack`](crate::syntax::on_large_stack).
    #[ensures(ret.text.matches('\n').count() == self.text.matches('\n').count(), "no line moves")]
    pub(crate) fn instrument(&self) -> Instrumented {
        let mut splicer = splice::Splicer::default();
        for addition in &self.additions {
            splicer.weave(addition);
        }
        // These come next, so that they run before any probe at the same offset.
        for body in &self.examined.bodies {
            shapes::announce(self, body, &mut splicer);
        }
        for step in &self.examined.steps {
            shapes::count_steps(self, step, &mut splicer);
        }
        for index in self.live_sites() {
            shapes::probe(self, index, &mut splicer);
        }
        for (range, text) in &self.rewrites {
            splicer.replace(range.clone(), text);
        }
        splicer.finish(&self.text)
    }

    /// The text with nothing added.
    pub(crate) fn without_probes(&self) -> String {
        let mut splicer = splice::Splicer::default();
        for (range, text) in &self.rewrites {
            splicer.replace(range.clone(), text);
        }
        splicer.finish(&self.text).text
    }

    /// Takes out every probe, for a file that cannot have them.
    pub(crate) fn give_up(&mut self) {
        self.examined.steps.clear();
        self.examined.bodies.clear();
        for site in 0..self.examined.sites.len() {
            self.block_site(site, Exclusion::NoProbe);
        }
    }

    pub(crate) fn has_probes(&self) -> bool {
        !self.examined.steps.is_empty()
            || !self.examined.bodies.is_empty()
            || self.live_sites().next().is_some()
    }

    pub(crate) fn accept(&mut self, setback: Setback) {
        match setback {
            Setback::Unviable { mutant } => self.block(mutant, Exclusion::Unviable),
            Setback::Detach { mutant } => self.block(mutant, Exclusion::NoProbe),
            Setback::Simplify { site } => match &mut self.examined.sites[site] {
                found if found.can_switch && !matches!(found.shape, Shape::Switch) => {
                    found.shape = Shape::Switch;
                }
                _ => self.block_site(site, Exclusion::NoProbe),
            },
            Setback::Remove { site } => self.block_site(site, Exclusion::NoProbe),
            Setback::Silence { start } => self.examined.bodies.retain(|body| body.start != start),
            Setback::Reveal { site, found } => {
                if let Some(found) = found {
                    self.examined.fill_in(site, found, &self.text);
                }
                for mutant in self.examined.sites[site].mutants.clone() {
                    self.wanted[mutant] &= !self.examined.mutants[mutant].is_blank();
                }
            }
            Setback::Withdraw { tag } => self
                .additions
                .retain(|addition| addition.tag != tag && addition.needs != Some(tag)),
        }
    }

    /// The mutants that the compiler has refused, by slot.
    pub(crate) fn refused(&self) -> impl Iterator<Item = (u32, &Exclusion)> {
        let mutants = (self.first_slot..).zip(&self.examined.mutants);
        let blocked = mutants.filter_map(|(slot, mutant)| Some((slot, mutant.exclusion.as_ref()?)));
        blocked
            .filter(|(_, exclusion)| matches!(exclusion, Exclusion::Unviable | Exclusion::NoProbe))
    }

    /// Takes out the mutants that have been refused elsewhere. Returns whether any was still in.
    pub(crate) fn heed(&mut self, refused: &BTreeMap<u32, Exclusion>) -> bool {
        let mut has_changed = false;
        for (slot, exclusion) in
            refused.range(self.first_slot..self.first_slot + self.wanted.len() as u32)
        {
            let mutant = (slot - self.first_slot) as usize;
            if self.is_live(mutant) {
                self.block(mutant, exclusion.clone());
                has_changed = true;
            }
        }
        has_changed
    }

    /// The path of the module that has its probes.
    fn probes_path(&self) -> String {
        let module = if self.inlines { "::inlined" } else { "" };
        runtime_path(self.edition) + module
    }

    fn block_site(&mut self, site: usize, exclusion: Exclusion) {
        if let shape @ Shape::Step = &mut self.examined.sites[site].shape {
            // This shape is in the build only for the sake of its mutants, and it has none.
            *shape = Shape::Switch;
        }
        for mutant in self.examined.sites[site].mutants.clone() {
            self.block(mutant, exclusion.clone());
        }
    }

    fn block(&mut self, mutant: usize, exclusion: Exclusion) {
        self.examined.mutants[mutant]
            .exclusion
            .get_or_insert(exclusion);
    }

    fn is_live(&self, mutant: usize) -> bool {
        self.wanted[mutant] && self.examined.mutants[mutant].exclusion.is_none()
    }

    fn live_sites(&self) -> impl Iterator<Item = usize> {
        let sites = &self.examined.sites;
        (0..sites.len()).filter(|&site| {
            let Site { shape, mutants, .. } = &sites[site];
            matches!(shape, Shape::Step) || mutants.clone().any(|mutant| self.is_live(mutant))
        })
    }
}
