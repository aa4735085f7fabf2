//! What the build and the baseline show of each mutant, before it has run.

use mantic_runtime::table::InfectionLevel;

use crate::build::BuildInfo;
use crate::model::{Baseline, Exclusion, Slot};
use crate::mutate::Mutant;
use crate::verdict::MutantFacts;

/// The facts, in the order of the build's mutants.
pub(super) fn before_runs(build: &BuildInfo, baseline: &Baseline) -> Vec<MutantFacts> {
    let facts = |(slot, mutant): &(Slot, Mutant)| {
        let name = mutant
            .function
            .as_deref()
            .and_then(|path| path.rsplit("::").next());
        let in_constant = mutant.in_const_fn
            && name.is_some_and(|name| build.catalog.called_by_constants.contains(name));
        let has_no_probe = mutant.in_const_fn && baseline.const_probes_fail;
        let while_building = build.ran_while_building.get(slot).copied();
        MutantFacts {
            exclusion: has_no_probe
                .then_some(Exclusion::NoProbe)
                .max(mutant.exclusion.clone()),
            in_tests: baseline.reach.of(*slot).map(|(_, level)| level).max(),
            in_compiler: while_building.max(in_constant.then_some(InfectionLevel::Assumed)),
            equivalence: mutant.equivalence,
            in_const_fn: mutant.in_const_fn,
            in_constant: in_constant && while_building.is_none(),
            ..MutantFacts::default()
        }
    };
    build.catalog.mutants.iter().map(facts).collect()
}
