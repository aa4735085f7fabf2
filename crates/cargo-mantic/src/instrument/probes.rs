//! The text of each kind of probe.
//!
//! A probe keeps the original operator, in the first arm of a `match`, so that rustc infers the
//! types that it did before. Operands are bound by that `match` and not by `let`, so that their
//! temporaries live as long as they did.

use std::ops::Range;

use mantic_runtime::Op;

use super::schema::Schema;
use super::site_writer::{RUNTIME_CRATE, SiteWriter, runtime_path, slot_flags};
use super::splice::{Fragment, Splicer};
use super::{arithmetic, calls, patterns};
use crate::mutate::{ProbeKind, StoredValue, symbol};

/// The text that goes before a site, and the text that goes after it.
type Wrapping = (Fragment, Fragment);

/// Adds every probe of `schema` to the edits of `text`.
pub(super) fn write_all(text: &str, edition: u16, schema: &Schema, splicer: &mut Splicer) {
    let module = schema.probes.module();
    let found = &schema.found;
    let own = runtime_path(edition) + module;
    // An exported macro also expands in crates that have no name for the runtime.
    let exported = format!("$crate::{RUNTIME_CRATE}{module}");
    let runtime_at = |offset: usize| {
        let mut definitions = found.macros.definitions.iter();
        let is_exported = definitions.any(|it| it.is_exported && it.range.contains(&offset));
        if is_exported { &exported } else { &own }
    };
    if schema.exports_runtime {
        let export = format!(" #[doc(hidden)] pub extern crate {RUNTIME_CRATE};");
        splicer.insert(found.end_of_code, &export);
    }
    // Entry probes and steps come first, so that they run before any other probe at their offset.
    for body in &found.bodies {
        splicer.insert(body.start, &format!("{own}::visit({});", body.bucket));
    }
    for step in &found.steps {
        let (rt, flags) = (runtime_at(step.at), slot_flags(step.in_const_fn));
        splicer.insert(step.at, &format!("{rt}::tick({flags});"));
    }
    for index in schema.live_sites() {
        let site = &found.sites[index];
        let writer = SiteWriter {
            text,
            schema,
            index,
            site,
            rt: runtime_at(site.range.start),
        };
        write_site(&writer, splicer);
    }
}

fn write_site(writer: &SiteWriter<'_>, splicer: &mut Splicer) {
    let (rt, slot, range) = (writer.rt, writer.slot(0), &writer.site.range);
    let plain = |open: &str, close: &str| -> Wrapping { (open.into(), close.into()) };
    let is_original = || writer.choose("switch") + " == 0";
    let (open, close) = match &writer.site.probe {
        ProbeKind::Arithmetic(chain) => return arithmetic::write(writer, chain, splicer),
        ProbeKind::Assign { op, place, value } => {
            return assignment(writer, *op, place, value, splicer);
        }
        ProbeKind::Body { returns_iterator } => body(writer, *returns_iterator),
        ProbeKind::Compare { op, token } => comparison(writer, *op, token, splicer),
        ProbeKind::Call(call) => return calls::write(writer, call, splicer),
        ProbeKind::Arm(arm) => return patterns::write(writer, arm, splicer),
        ProbeKind::Logic(operators) => logic(writer, operators, splicer),
        ProbeKind::Unary { negates } => unary(writer, *negates, splicer),
        ProbeKind::Condition { has_effects } => condition(writer, *has_effects),
        ProbeKind::Jump => {
            let mut close = Fragment::from(" } else { ");
            close.push_arm(writer.site.mutants.start, &writer.mutant(0).replacement);
            close.push(" } }");
            (format!("{{ if {} {{ ", is_original()).into(), close)
        }
        ProbeKind::Try => early_exit(writer, splicer),
        ProbeKind::Range => plain(&format!("{rt}::range({slot}, "), ")"),
        ProbeKind::Value { surely_infects } => {
            copies(writer, if *surely_infects { "changed" } else { "switch" })
        }
        ProbeKind::Constant(_) => return,
        ProbeKind::Read(mutant) => {
            let site = &writer.schema.found.sites[writer.schema.site_of(*mutant)];
            copies(&SiteWriter { site, ..*writer }, "switch")
        }
        ProbeKind::Statement => plain(&format!("if {} {{ ", is_original()), " };"),
        ProbeKind::Step => plain(&format!("{{ {rt}::tick(0); "), " }"),
        ProbeKind::Store(stored) => store(writer, stored),
        ProbeKind::Switch => copies(writer, "switch"),
    };
    splicer.wrap(writer.index, range, open, close);
}

fn assignment(
    writer: &SiteWriter<'_>,
    op: Op,
    place: &Option<Range<usize>>,
    value: &Range<usize>,
    splicer: &mut Splicer,
) {
    let (open, close) = copies(writer, "enter");
    splicer.wrap(writer.index, &writer.site.range, open, close);
    let (function, close) = match place.clone() {
        Some(place) => ("assigned_to", format!(", &{})", writer.copy(place, None))),
        None => ("assigned", ")".to_owned()),
    };
    let (rt, slot) = (writer.rt, writer.slot(0));
    let open = format!("{rt}::{function}({slot}, {rt}::Op::{op:?}, ");
    splicer.wrap(writer.index, value, open.into(), close.into());
}

fn body(writer: &SiteWriter<'_>, returns_iterator: bool) -> Wrapping {
    let rt = writer.rt;
    let mut open = Fragment::from(format!("match {} {{ 0 => {{}}", writer.choose("switch")));
    writer.push_arms(&mut open, writer.all(), |offset| {
        let value = &writer.mutant(offset).replacement;
        Some(if returns_iterator {
            format!("return {rt}::Either::mutant({value})")
        } else {
            format!("return {value}")
        })
    });
    open.push(";");
    if !returns_iterator {
        return (open, Fragment::default());
    }
    open.push(&format!("{rt}::Either::original({{"));
    (open, "})".into())
}

fn comparison(
    writer: &SiteWriter<'_>,
    op: Op,
    token: &Range<usize>,
    splicer: &mut Splicer,
) -> Wrapping {
    let (rt, swaps) = (writer.rt, op.alternatives().len());
    let is_equality = matches!(op, Op::Eq | Op::Ne);
    let flip = format!("{rt}::flip({}, ", writer.slot(0));
    let has_literal = writer.live(swaps).is_some();
    if is_equality && !has_literal {
        return (format!("({flip}").into(), "))".into());
    }
    splicer.replace(token.clone(), "), &(");
    let compared = |op: Op| format!("*__l {} *__r", symbol(op));
    let original = compared(op);
    let with_literal = |offset: usize| match writer.mutant(offset) {
        mutant if mutant.range.start < token.start => original.replace("*__l", &mutant.replacement),
        mutant => original.replace("*__r", &mutant.replacement),
    };
    let mut close = Fragment::from(")) { (__l, __r) => ");
    if has_literal {
        let differs = |offset: usize| format!("({original}) != ({})", with_literal(offset));
        writer.push_measured_choice(&mut close, swaps..swaps + 1, "(__l, __r)", differs);
    }
    if is_equality {
        close.push(&format!("{flip}{original})"));
    } else {
        let choice = writer.choose_by("compare", &format!("{rt}::Op::{op:?}, __l, __r"), 0..swaps);
        close.push(&format!("match {choice} {{ 0 => {original}"));
        writer.push_arms(&mut close, 0..swaps, |offset| {
            Some(compared(op.alternatives()[offset]))
        });
    }
    if has_literal {
        writer.push_arms(&mut close, swaps..swaps + 1, |it| Some(with_literal(it)));
    }
    close.push(" })");
    ("(match (&(".into(), close)
}

fn condition(writer: &SiteWriter<'_>, has_effects: bool) -> Wrapping {
    let choice = writer.choose(if has_effects { "forced" } else { "enter" });
    let (rt, slot, count) = (writer.rt, writer.slot(0), writer.site.mutants.len());
    // The runtime takes the first mutant to force `false`.
    let not = if writer.mutant(0).replacement == "true" {
        "!"
    } else {
        ""
    };
    let open = format!("(match {choice} {{ 0 => {not}{rt}::condition({slot}, {count}, {not}(");
    (
        open.into(),
        format!(")), 1 => {not}false, _ => true }})").into(),
    )
}

fn early_exit(writer: &SiteWriter<'_>, splicer: &mut Splicer) -> Wrapping {
    splicer.replace(writer.mutant(0).range.clone(), "");
    let (rt, slot, choice) = (writer.rt, writer.slot(0), writer.choose("enter"));
    let original = format!("let __e = {rt}::EarlyExit({slot}); __v?; __e.cancel();");
    let close = format!(",) {{ (__v,) => if {choice} == 0 {{ {original} }} }})");
    ("(match (".into(), close.into())
}

fn logic(
    writer: &SiteWriter<'_>,
    operators: &[(bool, Range<usize>)],
    splicer: &mut Splicer,
) -> Wrapping {
    const NEXT_OPERAND: &str = "if __c.wants() { __c.give(";
    let mut ors: u64 = 0;
    for (index, (is_or, token)) in operators.iter().enumerate() {
        ors |= u64::from(*is_or) << index;
        splicer.replace(token.clone(), &format!("); }} {NEXT_OPERAND}"));
    }
    let (rt, slot, count) = (writer.rt, writer.slot(0), operators.len());
    let open =
        format!("({{ let mut __c = {rt}::Logic::new({slot}, {count}, {ors}); {NEXT_OPERAND}");
    (open.into(), "); } __c.result() })".into())
}

fn unary(writer: &SiteWriter<'_>, negates: bool, splicer: &mut Splicer) -> Wrapping {
    let start = writer.site.range.start;
    splicer.replace(start..start + 1, "");
    let choice = writer.choose_by("unary", &format!("{negates}, &__v"), writer.all());
    let op = if negates { '-' } else { '!' };
    let mut close = Fragment::from(format!(",) {{ (__v,) => match {choice} {{ 0 => {op}__v"));
    writer.push_arms(&mut close, writer.all(), |_| Some("__v".to_owned()));
    close.push(" })");
    ("(match (".into(), close)
}

fn store(writer: &SiteWriter<'_>, stored: &StoredValue) -> Wrapping {
    /// The offset of the fault that repeats an element. It needs `Clone`, so it gets its own arm.
    const REPEAT: usize = 1;
    let (rt, slot) = (writer.rt, writer.slot(0));
    let field = stored.field_prefix(&writer.text[writer.site.range.clone()]);
    let Some(value_type) = stored.value_type else {
        let open = format!("{field}{rt}::perturb::reveal::<{slot}, _>(");
        return (open.into(), ")".into());
    };
    let corrupted = format!("{rt}::perturb::value({slot}, ");
    if !value_type.repeats() || writer.live(REPEAT).is_none() {
        return (format!("{field}{corrupted}").into(), ")".into());
    }
    let choice = format!("{rt}::enter({}, 1)", writer.slot(REPEAT));
    let mut close = Fragment::from(format!(") {{ __v => match {choice} {{ 0 => __v"));
    writer.push_arms(&mut close, REPEAT..REPEAT + 1, |_| {
        Some(format!("{rt}::perturb::Repeat::with_last_repeated(__v)"))
    });
    close.push(" })");
    (format!("{field}(match {corrupted}").into(), close)
}

/// Gives each mutant a plain copy of the site. The runtime's `function` chooses among them.
fn copies(writer: &SiteWriter<'_>, function: &str) -> Wrapping {
    let mut close = Fragment::default();
    writer.push_arms(&mut close, writer.all(), |offset| {
        Some(writer.copy(writer.site.range.clone(), Some(writer.mutant(offset))))
    });
    close.push(")");
    let open = format!("(match {} {{ 0 => ", writer.choose(function));
    (open.into(), close)
}
