//! From the compiler's errors in an instrumented file to the probes that caused them.
//!
//! Only an error in a mutant's own code, or in the flow round a deleted statement, makes it
//! unviable. Any other guess leaves it to be built by itself, so a wrong one loses no mutant.

use std::collections::BTreeSet;
use std::ops::Range;

use mantic_runtime::perturb::REVELATION;

use super::{Addition, Instrumented, Subject};
use crate::mutate::{Examined, Shape, ValueType};
use crate::syntax::has_word;

const AMBIGUOUS: &str = "E0283";

/// One error, as far as it concerns one file.
#[derive(Debug)]
pub(crate) struct Complaint {
    pub code: Option<String>,
    pub message: String,
    /// The bytes that the error points at. `None` if that is in another file.
    pub primary: Option<Range<usize>>,
    /// The bytes that its labels and notes point at.
    pub others: Vec<Range<usize>>,
    /// The bytes where it says that a value was moved.
    pub moved: Option<Range<usize>>,
}

/// What to give up, to get a file nearer to compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setback {
    Unviable {
        mutant: usize,
    },
    /// It cannot stand beside the original, but may compile by itself.
    Detach {
        mutant: usize,
    },
    /// Use a plainer probe, if there is one.
    Simplify {
        site: usize,
    },
    Remove {
        site: usize,
    },
    /// Let the body that starts here be entered unannounced.
    Silence {
        start: usize,
    },
    /// The type of a stored value is now known, and may have no faults.
    Reveal {
        site: usize,
        found: Option<ValueType>,
    },
    /// Take out some woven code.
    Withdraw {
        tag: u64,
    },
}

impl Instrumented {
    /// The setbacks that `complaints` call for. None means that no probe could be blamed.
    pub(crate) fn blame(&self, subject: &Subject, complaints: &[Complaint]) -> Vec<Setback> {
        // The other errors may come from the asking, and will be there next time if not.
        let mut setbacks: BTreeSet<Setback> = complaints
            .iter()
            .filter_map(|complaint| revelation(subject, complaint))
            .collect();
        if !setbacks.is_empty() {
            return setbacks.into_iter().collect();
        }
        for complaint in complaints {
            setbacks.extend(self.blame_one(subject, complaint));
        }
        // A probe that is wrong in itself also fails in its mutants' arms, through no fault of theirs.
        let changing: Vec<Range<usize>> = (setbacks.iter())
            .filter_map(|setback| match setback {
                Setback::Simplify { site } | Setback::Remove { site } => {
                    Some(subject.examined.sites[*site].mutants.clone())
                }
                _ => None,
            })
            .collect();
        setbacks.retain(|setback| match setback {
            Setback::Unviable { mutant } | Setback::Detach { mutant } => {
                !changing.iter().any(|site| site.contains(mutant))
            }
            _ => true,
        });
        setbacks.into_iter().collect()
    }

    fn blame_one(&self, subject: &Subject, complaint: &Complaint) -> Vec<Setback> {
        if let Some(primary) = &complaint.primary
            && let Some((mutant, _)) = self.arms.iter().find(|(_, arm)| contains(arm, primary))
        {
            let mut setbacks = vec![self.blame_arm(subject, *mutant, complaint)];
            setbacks.extend(self.blame_like_arms(subject, *mutant, complaint));
            return setbacks;
        }
        if let Some(tag) = self.addition_in(complaint) {
            return vec![Setback::Withdraw { tag }];
        }
        if let setbacks @ [_, ..] = &self.blame_flow(subject, complaint)[..] {
            return setbacks.to_vec();
        }
        let mut spans = complaint.primary.iter().chain(&complaint.others);
        let is_expression =
            |shape: &Shape| !matches!(shape, Shape::Body { .. } | Shape::Statement | Shape::Step);
        if let Some(site) = spans.find_map(|span| self.site_round(subject, span, is_expression)) {
            return vec![Setback::Simplify { site }];
        }
        match complaint.primary.as_ref().or(complaint.others.first()) {
            Some(span) => self.blame_function(subject, span),
            None => Vec::new(),
        }
    }

    /// The woven code that an error starts in, or else points into.
    fn addition_in(&self, complaint: &Complaint) -> Option<u64> {
        let holder = |span: &Range<usize>| {
            self.additions
                .iter()
                .find(|(_, text)| text.contains(&span.start))
        };
        complaint
            .primary
            .iter()
            .chain(&complaint.others)
            .find_map(holder)
            .map(|(tag, _)| *tag)
    }

    fn blame_arm(&self, subject: &Subject, mutant: usize, complaint: &Complaint) -> Setback {
        let sites = &subject.examined.sites;
        let site = sites.partition_point(|site| site.mutants.end <= mutant);
        let has_other_type = complaint.message.contains("incompatible types");
        match sites[site].shape {
            // Two copies of a closure have different types, although either would do alone.
            Shape::Switch if has_other_type => Setback::Remove { site },
            Shape::Arithmetic(_) | Shape::Unary { .. } if has_other_type => {
                Setback::Detach { mutant }
            }
            _ => Setback::Unviable { mutant },
        }
    }

    /// The compiler tells of only one ambiguous call in a function. Where that is a guessed
    /// constructor, the function's other values that have the same call need no round of their own.
    fn blame_like_arms(
        &self,
        subject: &Subject,
        mutant: usize,
        complaint: &Complaint,
    ) -> Vec<Setback> {
        let Examined { sites, mutants, .. } = &subject.examined;
        let site = &sites[sites.partition_point(|site| site.mutants.end <= mutant)];
        let (Some(AMBIGUOUS), Some(primary), Shape::Body { .. }) =
            (complaint.code.as_deref(), &complaint.primary, &site.shape)
        else {
            return Vec::new();
        };
        let call = format!("{}::from(Default::default())", &self.text[primary.clone()]);
        if !self.text[primary.start..].starts_with(&call) {
            return Vec::new();
        }
        let is_alike = |other: &usize| has_word(&mutants[*other].replacement, &call);
        let alike = site.mutants.clone().filter(is_alike);
        alike.map(|mutant| Setback::Unviable { mutant }).collect()
    }

    /// The innermost site of an accepted shape that holds all of `span`.
    pub(super) fn site_round(
        &self,
        subject: &Subject,
        span: &Range<usize>,
        accepts: impl Fn(&Shape) -> bool,
    ) -> Option<usize> {
        let holds = |(site, range): &&(usize, Range<usize>)| {
            contains(range, span) && accepts(&subject.examined.sites[*site].shape)
        };
        self.sites.iter().rfind(holds).map(|(site, _)| *site)
    }

    /// Removes the likeliest group of probes from the function that `span` is in.
    fn blame_function(&self, subject: &Subject, span: &Range<usize>) -> Vec<Setback> {
        let sites = &subject.examined.sites;
        let offset = self.original_offset(span.start);
        // A body that is wrapped for its result may no longer compile.
        let wraps_it = |addition: &&Addition| {
            addition.needs.is_none()
                && !addition.open.is_empty()
                && addition.range.contains(&offset)
        };
        if let Some(addition) = subject.additions.iter().rfind(wraps_it) {
            return vec![Setback::Withdraw { tag: addition.tag }];
        }
        let in_function =
            |(site, _): &&(usize, Range<usize>)| sites[*site].function.contains(&offset);
        let candidates: Vec<&(usize, Range<usize>)> =
            self.sites.iter().filter(in_function).collect();
        if candidates.is_empty() {
            let bodies = subject
                .examined
                .bodies
                .iter()
                .filter(|body| body.braces.contains(&offset));
            return bodies
                .map(|body| Setback::Silence { start: body.start })
                .collect();
        }
        let rank = |(site, range): &(usize, Range<usize>)| -> u8 {
            let ends_a_block = self.text[range.end..].trim_start().starts_with('}');
            match sites[*site].shape {
                Shape::Statement if ends_a_block && contains(span, range) => 0,
                Shape::Body { .. } => 5,
                Shape::Step => 6,
                _ if contains(span, range) => 1,
                Shape::Statement if ends_a_block => 2,
                Shape::Statement => 3,
                _ => 4,
            }
        };
        let likeliest = candidates.iter().map(|candidate| rank(candidate)).min();
        let chosen = candidates
            .into_iter()
            .filter(|candidate| Some(rank(candidate)) == likeliest);
        chosen
            .map(|(site, _)| Setback::Remove { site: *site })
            .collect()
    }

    /// The offset in the original text at or just before `offset` in this one.
    pub(super) fn original_offset(&self, offset: usize) -> usize {
        let after = self.landmarks.partition_point(|&(end, _)| end <= offset);
        let (end, original) = self.landmarks[after - 1];
        let limit = self
            .landmarks
            .get(after)
            .map_or(usize::MAX, |&(_, next)| next);
        (original + (offset - end)).min(limit)
    }
}

/// What the compiler has said of the type at a site, if `complaint` is the answer to that question.
fn revelation(subject: &Subject, complaint: &Complaint) -> Option<Setback> {
    let answer = complaint.message.strip_prefix(REVELATION)?;
    let (slot, printed) = answer.split_once(' ').unwrap_or((answer, ""));
    let mutant = slot.parse::<u32>().ok()?.checked_sub(subject.first_slot)? as usize;
    let sites = &subject.examined.sites;
    let site = sites.partition_point(|site| site.mutants.end <= mutant);
    let found = ValueType::parse(printed);
    sites.get(site).map(|_| Setback::Reveal { site, found })
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
