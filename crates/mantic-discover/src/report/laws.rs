//! Chooses, of the laws that held, those that say something new.

use super::code::Coder;
use crate::lab::Lab;
use crate::mine::candidates::Focus;
use crate::mine::law::{ENOUGH, Family, Law};
use crate::mine::term::{Id, Terms};
use crate::shape::Shape;

const MOST_DETAILS: usize = 4;

pub(super) struct Kept<'a> {
    pub(super) focus: &'a Focus,
    pub(super) law: &'a Law,
    /// The result that it depends on, if any: `true` or `Some`, or their opposite.
    pub(super) when: Option<bool>,
    pub(super) is_bag: bool,
    /// Whether both sides had a value in every case.
    pub(super) is_total: bool,
}

impl Kept<'_> {
    pub(super) fn text(&self, lab: &Lab, terms: &Terms) -> String {
        let (coder, spec) = (
            Coder {
                api: lab.api,
                terms,
            },
            lab.spec(self.focus.operation),
        );
        let mut guards = Vec::from_iter(self.law.guards.iter().map(|it| coder.prose(*it, spec)));
        if let Some(is_positive) = self.when {
            let result = coder.prose(self.focus.result, spec);
            guards.push(match (spec.seen(), is_positive) {
                (Shape::Bool, true) => result,
                (Shape::Bool, false) => format!("!{result}"),
                (_, true) => format!("{result}.is_some()"),
                (_, false) => format!("{result}.is_none()"),
            });
        }
        let law = coder.law_in_prose(self.law, spec, self.is_bag);
        match guards.is_empty() {
            true => law,
            false => format!("{} => {law}", guards.join(" && ")),
        }
    }

    /// Lower is better.
    fn rank(&self, terms: &Terms) -> impl Ord + use<> {
        let size = terms.nodes[self.law.right.0].size + terms.nodes[self.law.left.0].size;
        let is_partial = !self.is_total || self.when.is_some();
        (is_partial, self.is_bag, !self.law.is_expected, size)
    }
}

fn held<'a>(focus: &'a Focus, law: &'a Law) -> Option<Kept<'a>> {
    let [positive, negative] = &law.tallies;
    let (when, tallies) = match (positive.failed, negative.failed) {
        (0, 0) if positive.informative + negative.informative >= ENOUGH => (None, &law.tallies[..]),
        (0, 0) => return None,
        _ if positive.holds() => (Some(true), &law.tallies[..1]),
        _ if negative.holds() => (Some(false), &law.tallies[1..]),
        _ => return None,
    };
    Some(Kept {
        focus,
        law,
        when,
        is_bag: tallies.iter().any(|it| it.reordered > 0),
        is_total: tallies.iter().all(|it| it.undefined == 0),
    })
}

/// The laws, the most telling first.
pub(super) fn choose<'a>(lab: &Lab, terms: &Terms, foci: &'a [Focus]) -> Vec<Kept<'a>> {
    let mut all = Vec::new();
    for focus in foci {
        let mut laws = Vec::from_iter(focus.laws.iter().filter_map(|law| held(focus, law)));
        laws.retain(|it| it.law.family != Family::LookAlike);
        laws.retain(|it| it.law.family != Family::Sorted || !it.is_bag);
        let coder = Coder {
            api: lab.api,
            terms,
        };
        let prose = |id: Id| coder.prose(id, lab.spec(focus.operation));
        laws.retain(|it| prose(it.law.left) != prose(it.law.right));
        laws.sort_by_key(|it| it.rank(terms));
        let is_whole = |topic: Id| topic == focus.result || focus.outcomes.contains(&topic);
        let is_pure = laws
            .iter()
            .any(|it| it.law.family == Family::Frame && it.when.is_none());
        let (mut kept, mut details): (Vec<Kept<'a>>, usize) = (Vec::new(), 0);
        for new in laws {
            // One model of a topic implies the other models, and so it is with equivalences.
            let is_relation = |it: &Kept<'_>| it.law.family == Family::Relation;
            let is_implied = kept.iter().any(|old| {
                old.law.topic == new.law.topic
                    && (old.when.is_none() || old.when == new.when)
                    && is_relation(old) == is_relation(&new)
            });
            let is_detail = !is_whole(new.law.topic);
            let is_about_object = new.law.topic != focus.result && new.law.family != Family::Frame;
            let is_idle = is_pure && is_about_object && !lab.spec(focus.operation).makes();
            if !is_implied && !is_idle && (!is_detail || details < MOST_DETAILS) {
                details += usize::from(is_detail);
                kept.push(new);
            }
        }
        all.extend(kept);
    }
    // Rules only restate what std demands, and details mostly follow from a model.
    all.sort_by_key(|it| match it.law.family {
        Family::Rule => 3,
        _ if it.law.is_expected => 0,
        _ if it.law.topic == it.focus.result || it.focus.outcomes.contains(&it.law.topic) => 1,
        _ => 2,
    });
    all
}
