//! The text of each kind of probe.
//!
//! A probe keeps the original operator, in the first arm of a `match`, so that rustc infers the
//! types that it did before. Operands are bound by that `match` and not by `let`, so that their
//! temporaries live as long as they did.

use std::ops::Range;

use mantic_runtime::Op;

use super::arithmetic;
use super::schema::Schema;
use super::site_writer::{SiteWriter, runtime_path, slot_flags};
use super::splice::{Fragment, Splicer};
use crate::mutate::{ProbeKind, StoredValue, symbol};

/// The text that goes before a site, and the text that goes after it.
type Wrapping = (Fragment, Fragment);

/// Adds every probe of `schema` to the edits of `text`.
pub(super) fn write_all(text: &str, edition: u16, schema: &Schema, splicer: &mut Splicer) {
    let module = if schema.uses_inlined_probes {
        "::inlined"
    } else {
        ""
    };
    let rt = &(runtime_path(edition) + module);
    // Entry probes and steps come first, so that they run before any other probe at their offset.
    for body in &schema.found.bodies {
        splicer.insert(body.start, &format!("{rt}::visit({});", body.bucket));
    }
    for step in &schema.found.steps {
        let flags = slot_flags(step.in_const_fn);
        splicer.insert(step.at, &format!("{rt}::tick({flags});"));
    }
    for index in schema.live_sites() {
        let site = &schema.found.sites[index];
        write_site(
            &SiteWriter {
                text,
                schema,
                index,
                site,
                rt,
            },
            splicer,
        );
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
        ProbeKind::Equality => plain(&format!("({rt}::flip({slot}, "), "))"),
        ProbeKind::Logic(operators) => logic(writer, operators, splicer),
        ProbeKind::Unary { negates } => unary(writer, *negates, splicer),
        ProbeKind::Condition { has_effects } => {
            let choice = writer.choose(if *has_effects { "forced" } else { "enter" });
            let count = writer.site.mutants.len();
            let open = format!("(match {choice} {{ 0 => {rt}::condition({slot}, {count}, ");
            plain(&open, "), 1 => false, _ => true })")
        }
        ProbeKind::Arm => plain("", &format!(" if {}", is_original())),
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
            format!("return {rt}::Replaceable::mutant({value})")
        } else {
            format!("return {value}")
        })
    });
    open.push(";");
    if !returns_iterator {
        return (open, Fragment::default());
    }
    open.push(&format!("{rt}::Replaceable::original({{"));
    (open, "})".into())
}

fn comparison(
    writer: &SiteWriter<'_>,
    op: Op,
    token: &Range<usize>,
    splicer: &mut Splicer,
) -> Wrapping {
    splicer.replace(token.clone(), "), &(");
    let operands = format!("{}::Op::{op:?}, __l, __r", writer.rt);
    let choice = writer.choose_by("compare", &operands, writer.all());
    let compared = |op: Op| format!("*__l {} *__r", symbol(op));
    let original = compared(op);
    let mut close = Fragment::from(format!(
        ")) {{ (__l, __r) => match {choice} {{ 0 => {original}"
    ));
    writer.push_arms(&mut close, writer.all(), |offset| {
        Some(compared(op.alternatives()[offset]))
    });
    close.push(" })");
    ("(match (&(".into(), close)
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
