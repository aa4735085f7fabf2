//! Chooses, of the laws that held, those that say something new.

use super::mirror::remove_mirror_images;
use super::wording::Wording;
use crate::mine::candidates::OperationLaws;
use crate::mine::law::{Law, LawKind, MIN_CASES};
use crate::mine::term::Terms;
use crate::shape::Shape;

const MAX_OBSERVER_LAWS: usize = 4;

pub(super) struct HeldLaw<'a> {
    pub(super) target: &'a OperationLaws,
    pub(super) law: &'a Law,
    /// The result that the law depends on, if any: `true` or `Some`, or their opposite.
    pub(super) when: Option<bool>,
    pub(super) is_bag: bool,
    /// Whether both sides had a value in every case.
    pub(super) is_total: bool,
}

impl HeldLaw<'_> {
    pub(super) fn text(&self, terms: &Terms) -> String {
        let wording = Wording::new(terms, self.target.spec);
        self.condition(wording) + &wording.law(self.law, self.is_bag)
    }

    /// What stands before the law if it does not hold in every case, up to the `=>`.
    pub(super) fn condition(&self, wording: Wording<'_>) -> String {
        let mut guards = Vec::from_iter(self.law.guards.iter().map(|it| wording.term(*it)));
        if let Some(is_positive) = self.when {
            let result = wording.term(self.target.result);
            guards.push(match (self.target.spec.seen(), is_positive) {
                (Shape::Bool, true) => result,
                (Shape::Bool, false) => format!("!{result}"),
                (_, true) => format!("{result}.is_some()"),
                (_, false) => format!("{result}.is_none()"),
            });
        }
        match guards.is_empty() {
            true => String::new(),
            false => format!("{} => ", guards.join(" && ")),
        }
    }

    /// Lower is better.
    fn rank(&self, terms: &Terms) -> impl Ord + use<> {
        let size = terms.nodes[self.law.right.0].size + terms.nodes[self.law.left.0].size;
        let is_partial = !self.is_total || self.when.is_some();
        (is_partial, self.is_bag, !self.law.is_expected, size)
    }
}

fn held<'a>(target: &'a OperationLaws, law: &'a Law) -> Option<HeldLaw<'a>> {
    let [positive, negative] = &law.tallies;
    let (when, tallies) = match (positive.failed, negative.failed) {
        (0, 0) if positive.informative + negative.informative >= MIN_CASES => {
            (None, &law.tallies[..])
        }
        (0, 0) => return None,
        _ if positive.holds() => (Some(true), &law.tallies[..1]),
        _ if negative.holds() => (Some(false), &law.tallies[1..]),
        _ => return None,
    };
    Some(HeldLaw {
        target,
        law,
        when,
        is_bag: tallies.iter().any(|it| it.reordered > 0),
        is_total: tallies.iter().all(|it| it.undefined == 0),
    })
}

/// The laws, the most informative first.
pub(super) fn choose<'a>(terms: &Terms, targets: &'a [OperationLaws]) -> Vec<HeldLaw<'a>> {
    let mut all = Vec::new();
    for target in targets {
        let mut laws = Vec::from_iter(target.laws.iter().filter_map(|law| held(target, law)));
        laws.retain(|it| it.law.kind != LawKind::Equivalence);
        laws.retain(|it| it.law.kind != LawKind::Sorted || !it.is_bag);
        let wording = Wording::new(terms, target.spec);
        laws.retain(|it| wording.term(it.law.left) != wording.term(it.law.right));
        laws.sort_by_key(|it| it.rank(terms));

        let is_pure = laws
            .iter()
            .any(|it| it.law.kind == LawKind::Unchanged && it.when.is_none());
        let (mut kept, mut observer_laws): (Vec<HeldLaw<'a>>, usize) = (Vec::new(), 0);
        for new in laws {
            // One model of a topic implies the other models, and so it is with equivalences.
            let is_relation = |it: &HeldLaw<'_>| it.law.kind == LawKind::Relation;
            let is_implied = kept.iter().any(|old| {
                old.law.topic == new.law.topic
                    && (old.when.is_none() || old.when == new.when)
                    && is_relation(old) == is_relation(&new)
            });
            let is_observer_law = !target.is_outcome(new.law.topic);
            let is_about_object =
                new.law.topic != target.result && new.law.kind != LawKind::Unchanged;
            let is_idle = is_pure && is_about_object && !target.spec.makes();
            if !is_implied && !is_idle && (!is_observer_law || observer_laws < MAX_OBSERVER_LAWS) {
                observer_laws += usize::from(is_observer_law);
                kept.push(new);
            }
        }
        all.extend(kept);
    }
    // Rules only restate what std demands, and laws of single observers mostly follow from a model.
    all.sort_by_key(|it| match it.law.kind {
        LawKind::Rule => 3,
        _ if it.law.is_expected => 0,
        _ if it.target.is_outcome(it.law.topic) => 1,
        _ => 2,
    });
    remove_mirror_images(terms, &mut all);
    all
}
