//! The probe of a method call.
//!
//! The receiver is bound by a `match`, so that its temporaries live as long as they did.

use super::site_writer::SiteWriter;
use super::splice::{Fragment, Splicer};
use crate::mutate::{Binding, Call, Difference};

pub(super) fn write(writer: &SiteWriter<'_>, call: &Call, splicer: &mut Splicer) {
    let count = call.bound.as_ref().map_or(0, |(_, count)| *count);
    let names = format!("({}, {})", Call::RECEIVER, Call::arguments(count));
    let (original, mutant, end) = match call.changes_iterator {
        true => {
            let variant = |name: &str| format!("{}::Either::{name}(", writer.rt);
            (variant("Original"), variant("Mutant"), ")")
        }
        false => Default::default(),
    };
    let mut close = Fragment::default();
    if let Some((tokens, _)) = &call.bound {
        splicer.replace(call.dot.clone(), "), ");
        tokens.iter().for_each(|it| splicer.replace(it.clone(), ""));
        close.push(&format!(") {{ {names} => "));
        push_choice(writer, call, count, &mut close);
        close.push(&format!("{original}{}", call.original));
    } else {
        // The original's arguments stay where they are, with their own probes.
        let (choice, receiver) = (writer.choose("switch"), call.binding.receiver());
        let start = format!("),) {{ {names} => match {choice} {{ 0 => {original}{receiver}.");
        splicer.replace(call.dot.clone(), &start);
    }
    close.push(end);
    writer.push_arms(&mut close, writer.all(), |offset| {
        Some(format!("{mutant}{}{end}", call.mutants[offset].0))
    });
    close.push(" })");
    let open = match call.binding {
        Binding::Shared => "(match (&(",
        Binding::Mutable => "(match (&mut (",
        Binding::Moved => "(match ((",
    };
    splicer.wrap(writer.index, &writer.site.range, open.into(), close);
}

/// `count` is the number of arguments.
fn push_choice(writer: &SiteWriter<'_>, call: &Call, count: usize, text: &mut Fragment) {
    if call
        .mutants
        .iter()
        .any(|(_, it)| *it == Difference::Assumed)
    {
        return text.push(&format!("match {} {{ 0 => ", writer.choose("switch")));
    }
    let borrowed = Call::arguments(count).replace("__", "&__");
    let operands = format!("({}, {borrowed})", Call::RECEIVER);
    writer.push_measured_choice(text, writer.all(), &operands, |offset| {
        match &call.mutants[offset] {
            (_, Difference::Ends) => format!("{}.len() > 1", Call::RECEIVER),
            (code, _) => format!("{}::differ(&{}, &{code})", writer.rt, call.original),
        }
    });
}
