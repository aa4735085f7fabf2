//! Which of a file's mutants and probes are still in the build.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::model::Exclusion;
use crate::mutate::{FileMutants, Filter, MacroDefinition, ProbeKind};
use crate::syntax::contains;

/// A mutant is *live* if the audit wants it and nothing has excluded it.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    pub found: FileMutants,
    /// The slot of the file's first mutant.
    pub first_slot: u32,
    pub probes: ProbeSet,
    /// Whether this is the root of a crate whose exported macros may have probes.
    pub exports_runtime: bool,
    /// For each mutant, whether the audit wants it.
    wanted: Vec<bool>,
    /// The indexes of the sites whose probes have been taken out.
    removed: BTreeSet<usize>,
}

/// Which of the runtime's modules has a file's probes. They all make the same choices.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum ProbeSet {
    /// For code that is not optimised.
    #[default]
    Called,
    /// For a profile that optimises.
    Guarded,
    /// For the second, optimised build. These cannot record.
    Inlined,
}

impl ProbeSet {
    /// What follows the name of the runtime in the path of a probe.
    pub(super) fn module(self) -> &'static str {
        match self {
            ProbeSet::Called => "",
            ProbeSet::Guarded => "::guarded",
            ProbeSet::Inlined => "::inlined",
        }
    }
}

impl Schema {
    pub(crate) fn new(found: FileMutants, filter: &Filter) -> Schema {
        let wanted = (found.mutants.iter().enumerate())
            .map(|(index, mutant)| filter.keeps(mutant) && !found.inactive.contains(&index))
            .collect();
        Schema {
            found,
            wanted,
            ..Schema::default()
        }
    }

    pub(crate) fn wanted_count(&self) -> usize {
        self.wanted.iter().filter(|is_wanted| **is_wanted).count()
    }

    pub(crate) fn has_probes(&self) -> bool {
        let counts_steps = !self.found.steps.is_empty() || !self.found.bodies.is_empty();
        counts_steps || self.live_sites().next().is_some()
    }

    /// Takes out every probe, for a file that cannot have them.
    pub(crate) fn remove_all_probes(&mut self) {
        self.found.steps.clear();
        self.found.bodies.clear();
        self.removed.extend(0..self.found.sites.len());
        (0..self.found.mutants.len()).for_each(|it| self.exclude(it, Exclusion::ProbesFailed));
    }

    /// Takes every probe out of the bytes in `range`, and excludes the mutants there.
    pub(crate) fn take_out(&mut self, range: &Range<usize>, exclusion: &Exclusion) {
        let found = &mut self.found;
        found.steps.retain(|step| !range.contains(&step.at));
        let sites = found.sites.iter().enumerate();
        for (index, site) in sites.filter(|(_, site)| contains(range, &site.range)) {
            self.removed.insert(index);
            for mutant in &mut found.mutants[site.mutants.clone()] {
                mutant.exclusion = mutant.exclusion.take().max(Some(exclusion.clone()));
            }
        }
    }

    /// Takes every probe out of the `macro_rules!` that are chosen. Returns whether they had any.
    pub(crate) fn take_out_of_macros(
        &mut self,
        is_chosen: impl Fn(&MacroDefinition) -> bool,
    ) -> bool {
        let chosen = self
            .found
            .macros
            .definitions
            .iter()
            .filter(|it| is_chosen(it));
        let ranges: Vec<Range<usize>> = chosen.map(|it| it.range.clone()).collect();
        let had_probes = ranges.iter().any(|range| self.has_probes_in(range));
        for range in &ranges {
            self.take_out(range, &Exclusion::NoProbe);
        }
        had_probes
    }

    pub(crate) fn has_probes_in(&self, range: &Range<usize>) -> bool {
        let mut sites = self.live_sites().map(|index| &self.found.sites[index]);
        sites.any(|site| contains(range, &site.range))
    }

    /// The mutants that the compiler has rejected, by slot.
    pub(crate) fn rejections(&self) -> impl Iterator<Item = (u32, &Exclusion)> {
        let mutants = (self.first_slot..).zip(&self.found.mutants);
        mutants
            .filter_map(|(slot, mutant)| Some((slot, mutant.exclusion.as_ref()?)))
            .filter(|(_, exclusion)| {
                matches!(
                    exclusion,
                    Exclusion::Unviable | Exclusion::NoProbe | Exclusion::NotCode
                )
            })
    }

    /// Takes out the mutants that another compiler has rejected. Returns whether any was live.
    pub(crate) fn apply_rejections(&mut self, rejected: &BTreeMap<u32, Exclusion>) -> bool {
        let mut has_changed = false;
        let slots = self.first_slot..self.first_slot + self.wanted.len() as u32;
        for (slot, exclusion) in rejected.range(slots) {
            let mutant = (slot - self.first_slot) as usize;
            if self.is_live(mutant) {
                self.exclude(mutant, exclusion.clone());
                has_changed = true;
            }
        }
        has_changed
    }

    pub(super) fn remove_site(&mut self, site: usize) {
        self.removed.insert(site);
        for mutant in self.found.sites[site].switched_mutants() {
            self.exclude(mutant, Exclusion::NoProbe);
        }
    }

    /// An earlier exclusion of the mutant stays.
    pub(super) fn exclude(&mut self, mutant: usize, exclusion: Exclusion) {
        self.found.mutants[mutant]
            .exclusion
            .get_or_insert(exclusion);
    }

    /// Takes out the mutants of `site` that its value's type has no fault for.
    pub(super) fn drop_pending(&mut self, site: usize) {
        for mutant in self.found.sites[site].mutants.clone() {
            self.wanted[mutant] &= !self.found.mutants[mutant].is_pending();
        }
    }

    pub(super) fn is_live(&self, mutant: usize) -> bool {
        self.wanted[mutant] && self.found.mutants[mutant].exclusion.is_none()
    }

    /// The indexes of the sites that need a probe: those with a live mutant, or a step to count.
    pub(super) fn live_sites(&self) -> impl Iterator<Item = usize> {
        (0..self.found.sites.len()).filter(|index| {
            let site = &self.found.sites[*index];
            let has_mutants = site.switched_mutants().any(|mutant| self.is_live(mutant));
            (has_mutants || matches!(site.probe, ProbeKind::Step)) && !self.removed.contains(index)
        })
    }

    /// The index of the site that has `mutant`, or the number of sites if none has.
    pub(super) fn site_of(&self, mutant: usize) -> usize {
        self.found
            .sites
            .partition_point(|site| site.mutants.end <= mutant)
    }
}
