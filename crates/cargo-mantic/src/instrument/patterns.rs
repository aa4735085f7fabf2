//! The probe of a pattern, which is a guard.
//!
//! A part with literals is widened to take the values of its mutants too, and is given a name. The
//! guard then matches that name against the one form that is active.

use std::ops::Range;

use super::site_writer::SiteWriter;
use super::splice::{Fragment, Splicer};
use crate::mutate::Arm;
use crate::syntax::contains;

pub(super) fn write(writer: &SiteWriter<'_>, arm: &Arm, splicer: &mut Splicer) {
    let changes = usize::from(arm.can_delete)..writer.site.mutants.len();
    let live: Vec<usize> = changes
        .clone()
        .filter(|&it| writer.live(it).is_some())
        .collect();
    let mut guard = Fragment::from(if arm.guard.is_some() { "" } else { " if " });
    if !live.is_empty() {
        push_choice(writer, arm, changes, &live, &mut guard);
        guard.push(" && ");
    }
    match &arm.guard {
        Some(own) => {
            guard.push("(");
            splicer.wrap(writer.index, own, guard, ")".into());
        }
        None => {
            let is_kept = format!("{}::switch({}, 1) == 0", writer.rt, writer.slot(0));
            guard.push(if arm.can_delete { &is_kept } else { "true" });
            splicer.wrap(writer.index, &writer.site.range, Fragment::default(), guard);
        }
    }
    for (number, part) in arm.literals.iter().enumerate().filter(|_| !live.is_empty()) {
        let forms = live
            .iter()
            .map(|&it| writer.mutant(it))
            .filter(|it| contains(part, &it.range));
        let forms: String = forms
            .map(|it| format!(" | ({})", writer.copy(part.clone(), Some(it))))
            .collect();
        let (open, close) = (format!("(__p{number} @ ("), forms + "))");
        splicer.wrap(writer.index, part, open.into(), close.into());
    }
}

/// `live` has those of the `offsets` whose mutants are in the build.
fn push_choice(
    writer: &SiteWriter<'_>,
    arm: &Arm,
    offsets: Range<usize>,
    live: &[usize],
    text: &mut Fragment,
) {
    let matches = |offset: Option<usize>| {
        let test = |(number, part): (usize, &Range<usize>)| {
            let mutant = offset
                .map(|it| writer.mutant(it))
                .filter(|it| contains(part, &it.range));
            let pattern = writer.copy(part.clone(), mutant);
            format!("match __p{number} {{ {pattern} => true, _ => false }}")
        };
        format!(
            "({})",
            Vec::from_iter(
                arm.literals
                    .iter()
                    .enumerate()
                    .map(test)
                    .map(|it| format!("({it})"))
            )
            .join(" && ")
        )
    };
    let (rt, slot, count) = (writer.rt, writer.slot(offsets.start), offsets.len());
    text.push(&format!(
        "(match {rt}::enter({slot}, {count}) {{ 0 => {{ let __m = {}; ",
        matches(None)
    ));
    for &offset in live {
        let (slot, mutated) = (writer.slot(offset), matches(Some(offset)));
        text.push(&format!("{rt}::condition({slot}, 1, __m != {mutated}); "));
    }
    text.push("__m }");
    writer.push_arms(text, offsets, |offset| Some(matches(Some(offset))));
    text.push(")");
}
